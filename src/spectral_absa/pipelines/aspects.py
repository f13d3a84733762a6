"""Raw text and aspects in, a sentiment for each aspect out."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..decoding.scores import softmax
from ..text.inputs import Arrays, aspect_inputs
from ..text.own_words import without_copies
from ..text.sentences import Offsets
from ..text.spans import find_aspect, locate_aspect, make_span
from .batching import Prediction
from .processor import Document, Processor, text_of


class AspectProcessor(Processor):
    """For the spectral classifier."""

    finds_aspects = False

    def preprocess(self, item: Any, aspects: Any) -> Document:
        """Find an input's aspects, and make a model input of each sentence that has some."""
        text, asked = text_of(item), _aspects_of(item if aspects is None else {"aspects": aspects})
        own = without_copies(text, self.config.text_rules)
        spans = sorted({span for aspect in asked for span in _locate_once(aspect, text, own)})
        are_all_own = all(own[start:end] == text[start:end] for start, end in spans)
        inputs = aspect_inputs(own if are_all_own else text, spans, self.tokenizer, self.config)
        return Document(text, [(row, [spans[i] for i in indexes]) for row, indexes in inputs])

    def decode(self, batch: Arrays) -> list[Prediction]:
        """The calibrated probabilities of each aspect's labels."""
        probabilities = softmax(batch["logits"] / self.config.score_temperature)
        return [{"probabilities": row} for row in probabilities.tolist()]

    def postprocess(self, document: Document, predictions: list[Prediction]) -> dict[str, Any]:
        """A mention for each aspect, with the `scores` of all labels."""
        answers: dict[Offsets, list[float]] = {}
        for (_, spans), prediction in zip(document.passages, predictions, strict=True):
            answers.update(zip(spans, prediction["probabilities"], strict=False))  # the rest pads
        mentions = []
        for span in sorted(answers):
            scores = dict(zip(self.config.labels, answers[span], strict=True))
            sentiment = max(scores, key=scores.__getitem__)
            mentions.append(
                {
                    "aspect": make_span(document.text, *span),
                    "opinion": None,
                    "sentiment": sentiment,
                    "score": scores[sentiment],
                    "scores": scores,
                }
            )
        return {"text": document.text, "mentions": mentions}


def _locate_once(aspect: Any, text: str, own: str) -> list[Offsets]:
    """A term counts only in the writer's `own` words. Offsets are answered wherever they point."""
    in_text = locate_aspect(text, aspect)
    if own == text or not isinstance(aspect, str):
        return in_text
    return locate_aspect(own, aspect) if find_aspect(own, aspect) else []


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
