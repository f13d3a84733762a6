"""Complaints, praise and requests by text, which asks nothing of the spans."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..data.records import has_requests
from ..tasks.metrics import set_scores


def recall_scores(found: Sequence[Any], gold: Sequence[Any]) -> dict[str, float]:
    """The shares of texts with a complaint or praise that get one, and of those with only praise
    that get a complaint. A share of no texts is left out.
    """
    texts = [
        (_sentiments(record), _sentiments(answer))
        for record, answer in zip(gold, found, strict=True)
    ]
    results = {
        "complaints_heard": [
            "negative" in given for labels, given in texts if "negative" in labels
        ],
        "praise_heard": ["positive" in given for labels, given in texts if "positive" in labels],
        "false_complaints": [
            "negative" in given for labels, given in texts if labels == {"positive"}
        ],
    }
    return {name: fmean(hits) for name, hits in results.items() if hits}


def request_scores(found: Sequence[Any], gold: Sequence[Any]) -> dict[str, float]:
    """Precision, recall and F1 of "this text has a request"."""
    sides = ({i for i, x in enumerate(side) if has_requests([x])} for side in (found, gold))
    return {f"request_{name}": score for name, score in set_scores(*sides).items()}


def _sentiments(record: Any) -> set[str]:
    return {mention["sentiment"].casefold() for mention in record["mentions"]}
