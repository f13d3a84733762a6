"""Is every complaint heard? Scores by text, which ask nothing of the spans."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any


def hearing_scores(found: Sequence[Any], gold: Sequence[Any]) -> dict[str, float]:
    """The shares of texts with a complaint or praise that get one, and of those with only praise
    that get a complaint. A share of no texts is left out.
    """
    texts = [
        (_sentiments(record), _sentiments(answer))
        for record, answer in zip(gold, found, strict=True)
    ]
    results = {
        "complaints_heard": ["negative" in heard for said, heard in texts if "negative" in said],
        "praise_heard": ["positive" in heard for said, heard in texts if "positive" in said],
        "false_complaints": ["negative" in heard for said, heard in texts if said == {"positive"}],
    }
    return {name: fmean(hits) for name, hits in results.items() if hits}


def _sentiments(record: Any) -> set[str]:
    return {mention["sentiment"].casefold() for mention in record["mentions"]}
