"""Raw text and aspects in, a sentiment for each aspect out."""

from collections.abc import Iterable, Mapping
from typing import Any

from .batching import Answer, Job
from .inputs import Arrays, aspect_inputs
from .reader import Reader, text_of
from .scoring import softmax
from .spans import locate_aspect, make_span
from .text import Offsets


class AspectReader(Reader):
    """A spectral classifier's way from an input to its record."""

    finds_aspects = False

    def preprocess(self, item: Any, **kwargs: Any) -> Job:
        """Find an input's aspects, and make a model input of each sentence that has some."""
        text = text_of(item)
        if kwargs.get("aspects") is not None:
            item = {"aspects": kwargs["aspects"]}
        spans = sorted(
            {span for aspect in _aspects_of(item) for span in locate_aspect(text, aspect)}
        )
        inputs = aspect_inputs(text, spans, self.tokenizer, self.config)
        return Job(text, [(row, [spans[i] for i in indexes]) for row, indexes in inputs])

    def interpret(self, batch: Arrays) -> Answer:
        """The calibrated probabilities of each aspect's labels."""
        temperature = getattr(self.config, "score_temperature", 1)  # older code has none
        return {"probabilities": softmax(batch["logits"] / temperature).tolist()}

    def postprocess(self, job: Job, **kwargs: Any) -> dict[str, Any]:
        """The record of a finished job."""
        answers: dict[Offsets, list[float]] = {}
        for (_, spans), output in zip(job.inputs, job.outputs, strict=True):
            answers.update(zip(spans, output["probabilities"], strict=False))  # the rest is padding
        mentions = []
        for span in sorted(answers):
            scores = dict(zip(self.config.labels, answers[span], strict=True))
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
