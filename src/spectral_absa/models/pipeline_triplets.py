"""The pair-table model as a transformers pipeline."""

from typing import Any

from torch import Tensor

from .pipeline_base import PassagePipeline
from .table_decoding import LOGITS
from .triplet_reader import TripletReader


class TripletExtractionPipeline(TripletReader, PassagePipeline):
    """Takes a text, or a record with `text`, and finds what it says about what.

    With `aspects=[...]` in the call, it gives only what is said about those.
    """

    def _forward(self, batch: dict[str, Tensor], **kwargs: Any) -> dict[str, Tensor]:
        if "tag_logits" not in batch:
            batch = self.model(**batch, output_triplets=False, return_dict=True)
        return {name: batch[name] for name in (*LOGITS, "triplets", "scores") if name in batch}
