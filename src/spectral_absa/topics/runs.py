"""The topics and key points that a run gives its records, by what the user asked for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..data.views import derived
from .entries import OVERALL
from .sets import Topics, TopicsSource
from .statements import Statements

Records = Sequence[Mapping[str, Any]]

FEWEST_MENTIONS = 12
"""Fewer are an overview already, so nothing is discovered in them unasked."""


def with_topics(records: Records, topics: TopicsSource) -> Records:
    """The records with topics: with "auto" discovered ones, and with "none" none."""
    if topics == "none":
        return _changed(records, records, lambda mention, _: _without_topic(mention))
    if topics == "auto":
        statements = Statements(records)
        return Topics([OVERALL]).extend(statements).assign(statements)
    return Topics.of(topics).assign(records)


def with_key_points(records: Records, topics: TopicsSource | None) -> Records:
    """As `with_topics`, and with discovered key points where the topics have none.

    Those never change a mention's topic.

    Args:
        topics: None keeps the mentions' own topics and key points, and discovers what they lack.
    """
    keys = {key for record in records for mention in record["mentions"] for key in mention}
    is_few = sum(len(record["mentions"]) for record in records) < FEWEST_MENTIONS
    if topics is None:
        if is_few or "key_point" in keys:
            return records
        found = with_topics(records, "auto")
        return _changed(records, found, _with_key_point) if "topic" in keys else found
    if topics in ("none", "auto") or is_few or (given := Topics.of(topics)).key_points:
        return with_topics(records, topics)

    statements = Statements(records, given.encoder)
    found = Topics([OVERALL], given.encoder).extend(statements).assign(statements)
    return _changed(given.assign(statements), found, _with_key_point)


def _changed(records: Records, others: Records, change: Callable[[Any, Any], Any]) -> Records:
    """Copies of the records, with each mention made from itself and its like among the others."""

    def copy(number: int) -> dict[str, Any]:
        record, other = records[number], others[number]
        return {**record, "mentions": list(map(change, record["mentions"], other["mentions"]))}

    return derived(records, copy)


def _with_key_point(mention: Any, found: Any) -> Any:
    return {**mention, "key_point": found.get("key_point")}


def _without_topic(mention: Any) -> Any:
    return {key: value for key, value in mention.items() if key != "key_point"} | {"topic": None}
