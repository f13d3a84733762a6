"""A teacher's probabilities, written into its records for a student to learn from."""

from typing import Any

import numpy as np

from ..decoding.scores import sigmoid, softmax
from ..decoding.tagging import IMPLICIT_TAGS
from ..models.losses import PER_MILLE
from ..pipelines.aspects import AspectProcessor
from ..pipelines.batching import Prediction
from ..pipelines.processor import Document, Processor
from ..pipelines.triplets import TripletProcessor
from ..text.inputs import Arrays


class AspectTeacher(AspectProcessor):
    """Gives each mention `teacher_probabilities`, by label."""

    def postprocess(self, document: Document, predictions: list[Prediction]) -> dict[str, Any]:
        """The usual record, with the probabilities."""
        record = super().postprocess(document, predictions)
        for mention in record["mentions"]:
            scores = mention["scores"].items()
            mention["teacher_probabilities"] = {label: round(PER_MILLE * x) for label, x in scores}
        return record


class TripletTeacher(TripletProcessor):
    """Gives each record `teacher_probabilities`: by passage, of `tags`, `requests` and `sentence`.

    The table is too large to keep, so a student learns its cells from the triplets.
    """

    def decode(self, batch: Arrays) -> list[Prediction]:
        """The triplets, and the probabilities that they come from."""
        terms = softmax(batch["tag_logits"])
        implicit = np.zeros((*terms.shape[:2], len(IMPLICIT_TAGS)))
        if self.config.implicit_aspects:
            implicit = softmax(batch["implicit_logits"])
        sentences = sigmoid(batch.get("sentence_logits", np.zeros((len(terms), 0))))
        requests = sigmoid(batch.get("request_logits", np.zeros((len(terms), 0))))
        shares = map(_rounded, [np.dstack([terms, implicit]), requests, sentences])
        return [
            prediction | dict(zip(["tags", "requests", "sentence"], own, strict=True))
            for prediction, *own in zip(super().decode(batch), *shares, strict=True)
        ]

    def postprocess(self, document: Document, predictions: list[Prediction]) -> dict[str, Any]:
        """The usual record, with the probabilities."""
        probabilities = [
            {
                "tags": prediction["tags"][: len(passage.words)],
                "requests": prediction["requests"][: len(passage.words)],
                "sentence": dict(zip(self.config.labels, prediction["sentence"], strict=False)),
            }
            for (_, passage), prediction in zip(document.passages, predictions, strict=True)
        ]
        return super().postprocess(document, predictions) | {"teacher_probabilities": probabilities}


def with_soft_labels(processor: Processor) -> Processor:
    """A processor whose records hold the model's probabilities, if its task can use them."""
    teachers = {AspectProcessor: AspectTeacher, TripletProcessor: TripletTeacher}
    return teachers.get(type(processor), type(processor))(processor.tokenizer, processor.config)


def _rounded(probabilities: np.ndarray) -> list[Any]:
    return (PER_MILLE * probabilities).round().astype(int).tolist()
