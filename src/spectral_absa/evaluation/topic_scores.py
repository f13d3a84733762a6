"""Scores of topics, against a data set's categories."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..tasks.metrics import set_scores
from ..topics import Topics
from ..topics.entries import topics_of


def topic_scores(topics: Topics, found: Sequence[Any], gold: Sequence[Any]) -> dict[str, float]:
    """F1 of each text's set of topics, alone and with sentiments, and accuracy on gold mentions."""
    if not (expected := _labels(gold)):
        raise ValueError("the data has no topics to score; leave `topics` out")
    given = _labels(found)
    without_sentiment = ({(text, topic) for text, topic, _ in side} for side in (given, expected))
    return {
        "topic_accuracy": topic_accuracy(topics, gold),
        "topic_f1": set_scores(*without_sentiment)["f1"],
        "topic_sentiment_f1": set_scores(given, expected)["f1"],
    }


def topic_accuracy(topics: Topics, gold: Sequence[Any]) -> float:
    """The share of the gold mentions with a topic that are matched to it."""
    return fmean(
        str(matched["topic"]).casefold() in map(str.casefold, topics_of(mention))
        for answer, record in zip(topics.assign(gold), gold, strict=True)
        for matched, mention in zip(answer["mentions"], record["mentions"], strict=True)
        if mention.get("topic")
    )


def _labels(records: Sequence[Any]) -> set[tuple[int, str, str]]:
    return {
        (number, topic.casefold(), mention["sentiment"].casefold())
        for number, record in enumerate(records)
        for mention in record["mentions"]
        for topic in topics_of(mention)
    }
