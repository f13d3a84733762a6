"""Raw text and aspects in, a sentiment for each aspect out."""

from collections.abc import Iterable, Mapping
from typing import Any

from torch import Tensor

from .inputs import aspect_inputs
from .pipeline_base import Job, PassagePipeline, text_of
from .spans import locate_aspect, make_span
from .text import Offsets


class AspectSentimentPipeline(PassagePipeline):
    """Takes `{"text": ..., "aspects": ["pizza", {"start": 28, "end": 34}]}`.

    Or a text, with `aspects=[...]` in the call. A string stands for each of its occurrences as
    whole words, in any letter case. A record with `mentions` in place of `aspects` has the aspects
    of those classified.
    """

    def preprocess(self, item: Any, **kwargs: Any) -> Job:
        """Find an input's aspects, and make a model input of each sentence that has some."""
        text = text_of(item)
        if kwargs.get("aspects") is not None:
            item = {"aspects": kwargs["aspects"]}
        spans = sorted(
            {span for aspect in _aspects_of(item) for span in locate_aspect(text, aspect)}
        )
        inputs = aspect_inputs(text, spans, self.tokenizer, self.model.config)
        return Job(text, [(row, [spans[i] for i in indexes]) for row, indexes in inputs])

    def _forward(self, batch: dict[str, Tensor], **kwargs: Any) -> dict[str, Tensor]:
        logits = (batch if "logits" in batch else self.model(**batch, return_dict=True))["logits"]
        temperature = getattr(self.model.config, "score_temperature", 1)  # older code has none
        return {"probabilities": (logits.float() / temperature).softmax(-1)}

    def _most_tokens(self) -> int:
        """A runtime gives each thread whole batches, and small ones share the work out evenly."""
        return super()._most_tokens() // (4 if self.runtime else 1)

    def postprocess(self, job: Job, **kwargs: Any) -> dict[str, Any]:
        """The record of a finished job."""
        answers: dict[Offsets, list[float]] = {}
        for (_, spans), output in zip(job.inputs, job.outputs, strict=True):
            answers.update(zip(spans, output["probabilities"], strict=False))  # the rest is padding
        mentions = []
        for span in sorted(answers):
            scores = dict(zip(self.model.config.labels, answers[span], strict=True))
            sentiment = max(scores, key=scores.__getitem__)
            mentions.append(
                {
                    "aspect": make_span(job.text, *span),
                    "opinion": None,
                    "sentiment": sentiment,
                    "score": scores[sentiment],
                    "scores": scores,
                }
            )
        return {"text": job.text, "mentions": mentions}


def _aspects_of(item: Any) -> list[Any]:
    fields = item if isinstance(item, Mapping) else {}
    aspects, mentions = fields.get("aspects"), fields.get("mentions")
    if isinstance(aspects, str | Mapping):
        return [aspects]
    if isinstance(aspects, Iterable):
        return list(aspects)
    if isinstance(mentions, list) and all(isinstance(mention, Mapping) for mention in mentions):
        return [mention["aspect"] for mention in mentions if mention.get("aspect") is not None]
    raise ValueError(
        'no aspects to classify: give {"text": ..., "aspects": [...]}, '
        "or let the 'triplets' model find them"
    )
