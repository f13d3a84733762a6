"""The benchmarks' scores, as `evaluate` metrics that work offline and as `Trainer` hooks."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import Any

import evaluate
import numpy as np
from datasets import Features, List, Value
from transformers import EvalPrediction

from ..decoding.tagging import (
    ABSENT,
    IMPLICIT_UNLABELLED,
    IMPLIED_UNLABELLED,
    NO_SPAN,
    OPINIONS_UNLABELLED,
    UNKNOWN,
    Triplet,
)
from ..text.inputs import IGNORE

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
        return set_scores(_items(predictions), _items(references))


class AescMetric(LocalMetric):
    """Aspect, opinion, sentiment and overall F1. Takes `Rows`, with -1 for what a row lacks.

    A gold aspect without a sentiment ("conflict") counts in the aspect F1; the overall F1 leaves it
    out, and any prediction of it. Sentiment F1 is the macro-F1 over the aspects that were found.
    """

    feature = TripletMetric.feature

    def _compute(self, predictions: Rows, references: Rows) -> dict[str, float]:
        found, gold = _sentiments(predictions), _sentiments(references)
        conflicts = {aspect for aspect, sentiment in gold if sentiment == ABSENT}
        scored_found, scored_gold = (
            {x for x in side if x[0] not in conflicts} for side in (found, gold)
        )
        answers = dict(scored_found)
        pairs = [(answers[aspect], label) for aspect, label in scored_gold if aspect in answers]
        return {
            "aspect_f1": set_scores(dict(found).keys(), dict(gold).keys())["f1"],
            "opinion_f1": set_scores(_opinions(predictions), _opinions(references))["f1"],
            "sentiment_f1": _macro_f1(pairs),
            "f1": set_scores(scored_found, scored_gold)["f1"],
        }


def compute_aspect_metrics(outputs: EvalPrediction) -> dict[str, float]:
    """`compute_metrics` for a spectral classifier: `Trainer`'s outputs to accuracy and macro-F1."""
    labels = np.asarray(outputs.label_ids)
    found = np.asarray(outputs.predictions).argmax(-1)
    real = labels != IGNORE
    return SentimentMetric().compute(predictions=found[real], references=labels[real])


def compute_triplet_metrics(outputs: EvalPrediction) -> dict[str, float]:
    """`compute_metrics` for a pair-table model: `Trainer`'s outputs to precision, recall and F1."""
    return TripletMetric().compute(**_unpadded(outputs))


def compute_aesc_metrics(outputs: EvalPrediction) -> dict[str, float]:
    """`compute_metrics` for a pair-table model with `task="aesc"`: the scores of `AescMetric`."""
    return AescMetric().compute(**_unpadded(outputs))


def _unpadded(outputs: EvalPrediction) -> dict[str, Rows]:
    """The real rows, less the kinds that a sentence's source doesn't label."""
    predictions, references = [], []
    sides = (np.asarray(side).tolist() for side in (outputs.predictions[0], outputs.label_ids))
    for found, gold in zip(*sides, strict=True):
        marks = set(map(Triplet._make, gold))
        predictions.append([row for row in found if _is_scored(Triplet(*row), marks)])
        references.append([row for row in gold if _is_scored(Triplet(*row), marks)])
    return {"predictions": predictions, "references": references}


def _is_scored(row: Triplet, marks: set[Triplet]) -> bool:
    unlabelled_aspect = row.aspect == NO_SPAN and IMPLICIT_UNLABELLED in marks
    unlabelled_opinion = row.opinion == NO_SPAN and IMPLIED_UNLABELLED in marks
    if OPINIONS_UNLABELLED in marks:
        return False
    return not (row.sentiment in (IGNORE, UNKNOWN) or unlabelled_aspect or unlabelled_opinion)


def _items(texts: Rows) -> set[tuple[int, Triplet]]:
    return {(number, Triplet(*row)) for number, rows in enumerate(texts) for row in rows}


def _sentiments(texts: Rows) -> set[tuple[Any, int]]:
    return {((n, row.aspect), row.sentiment) for n, row in _items(texts) if row.aspect != NO_SPAN}


def _opinions(texts: Rows) -> set[Any]:
    return {(number, row.opinion) for number, row in _items(texts) if row.opinion != NO_SPAN}


def set_scores(found: Set[Any], gold: Set[Any]) -> dict[str, float]:
    """Precision, recall and F1 of one set against another."""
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
