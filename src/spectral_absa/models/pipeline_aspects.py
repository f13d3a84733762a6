"""The spectral classifier as a transformers pipeline."""

from typing import Any

from torch import Tensor

from .aspect_reader import AspectReader
from .pipeline_base import PassagePipeline


class AspectSentimentPipeline(AspectReader, PassagePipeline):
    """Takes `{"text": ..., "aspects": ["pizza", {"start": 28, "end": 34}]}`.

    Or a text, with `aspects=[...]` in the call. A string stands for each of its occurrences as
    whole words, in any letter case. A record with `mentions` in place of `aspects` has the aspects
    of those classified.
    """

    def _forward(self, batch: dict[str, Tensor], **kwargs: Any) -> dict[str, Tensor]:
        output = batch if "logits" in batch else self.model(**batch, return_dict=True)
        return {"logits": output["logits"]}
