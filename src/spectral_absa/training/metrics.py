"""The benchmarks' scores, as `evaluate` metrics that work offline and as `Trainer` hooks."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import Any

import evaluate
import numpy as np
from datasets import Features, List, Value
from transformers import EvalPrediction

from ..models.inputs import IGNORE
from ..models.tagging import ABSENT, IMPLICIT_UNLABELLED

Rows = Sequence[Sequence[Sequence[int]]]
"""For each text, rows of (aspect start, aspect end, opinion start, opinion end, sentiment)."""


class LocalMetric(evaluate.Metric):
    """A metric that needs no download and writes no file."""

    feature: Any

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"keep_in_memory": True, **kwargs})

    def _info(self) -> evaluate.MetricInfo:
        features = Features(predictions=self.feature, references=self.feature)
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)


class SentimentMetric(LocalMetric):
    """Accuracy, and macro-F1 over the labels that occur. Takes one label index per aspect."""

    feature = Value("int64")

    def _compute(self, predictions: Sequence[int], references: Sequence[int]) -> dict[str, float]:
        pairs = list(zip(predictions, references, strict=True))
        accuracy = sum(found == gold for found, gold in pairs) / len(pairs)
        return {"accuracy": accuracy, "macro_f1": _macro_f1(pairs)}


class TripletMetric(LocalMetric):
    """Exact-match precision, recall and F1 over all triplets. Takes `Rows`."""

    feature = List(List(Value("int64")))

    def _compute(self, predictions: Rows, references: Rows) -> dict[str, float]:
        return _match(_items(predictions), _items(references))


class AescMetric(LocalMetric):
    """Aspect, opinion, sentiment and overall F1. Takes `Rows`, with -1 for what a row lacks.

    A gold aspect without a sentiment ("conflict") counts in the aspect F1; the overall F1 leaves it
    out, and any prediction of it. Sentiment F1 is the macro-F1 over the aspects that were found.
    """

    feature = TripletMetric.feature

    def _compute(self, predictions: Rows, references: Rows) -> dict[str, float]:
        sides = _items(predictions), _items(references)
        found, gold = ({(*row[:3], row[5]) for row in side if row[1] != ABSENT} for side in sides)
        opinions = ({(row[0], *row[3:5]) for row in side if row[3] != ABSENT} for side in sides)
        aspects = ({row[:3] for row in side} for side in (found, gold))
        conflicts = {row[:3] for row in gold if row[3] == ABSENT}
        scored = [{row for row in side if row[:3] not in conflicts} for side in (found, gold)]
        answers = {row[:3]: row[3] for row in scored[0]}
        pairs = [(answers[row[:3]], row[3]) for row in scored[1] if row[:3] in answers]
        return {
            "aspect_f1": _match(*aspects)["f1"],
            "opinion_f1": _match(*opinions)["f1"],
            "sentiment_f1": _macro_f1(pairs),
            "f1": _match(*scored)["f1"],
        }


def compute_aspect_metrics(outputs: EvalPrediction) -> dict[str, float]:
    """`compute_metrics` for a spectral classifier."""
    labels = np.asarray(outputs.label_ids)
    found = np.asarray(outputs.predictions).argmax(-1)
    real = labels != IGNORE
    return SentimentMetric().compute(predictions=found[real], references=labels[real])


def compute_triplet_metrics(outputs: EvalPrediction) -> dict[str, float]:
    """`compute_metrics` for a pair-table model."""
    return TripletMetric().compute(**_unpadded(outputs))


def compute_aesc_metrics(outputs: EvalPrediction) -> dict[str, float]:
    """`compute_metrics` for a pair-table model with `task="aesc"`."""
    return AescMetric().compute(**_unpadded(outputs))


def _unpadded(outputs: EvalPrediction) -> dict[str, Rows]:
    sides = {"predictions": outputs.predictions[0], "references": outputs.label_ids}
    explicit_only = (np.asarray(outputs.label_ids) == IMPLICIT_UNLABELLED).all(-1).any(-1)
    return {
        name: [
            [row for row in rows if row[0] != IGNORE and not (strict and row[0] == ABSENT)]
            for rows, strict in zip(np.asarray(side).tolist(), explicit_only, strict=True)
        ]
        for name, side in sides.items()
    }


def _items(texts: Rows) -> set[tuple[int, ...]]:
    return {(number, *row) for number, rows in enumerate(texts) for row in rows}


def _match(found: Set[Any], gold: Set[Any]) -> dict[str, float]:
    right = len(found & gold)
    return {
        "precision": right / max(len(found), 1),
        "recall": right / max(len(gold), 1),
        "f1": 2 * right / max(len(found) + len(gold), 1),
    }


def _macro_f1(pairs: list[tuple[int, int]]) -> float:
    seen = Counter(label for pair in pairs for label in pair)
    right = Counter(found for found, gold in pairs if found == gold)
    return sum(2 * right[label] / count for label, count in seen.items()) / max(len(seen), 1)
