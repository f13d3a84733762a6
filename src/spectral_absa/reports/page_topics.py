"""The topics that the page's reader corrects and saves. No encoder is needed to make them."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ..topics import Topics
from ..topics.clauses import clauses_of
from ..topics.corrections import statement_fingerprint
from ..topics.discovery import CANDIDATES, EXAMPLES
from ..topics.entries import OTHER, OVERALL, KeyPoint, Topic
from ..topics.extension import MOST_VAGUE_EXAMPLES
from ..topics.files import COUNTED, COUNTED_NOTE, DISCOVERED, DISCOVERED_NOTE, HEADER
from .quotes import compare_wording
from .reviews import NO_KEY_POINT, NO_TOPIC, Reviews


def with_statements(reviews: Reviews) -> pd.DataFrame:
    """The mentions, each with its `statement` and the `fingerprint` of that."""
    texts = [clause for record in reviews.records for clause in clauses_of(record)]
    fingerprints = list(map(statement_fingerprint, texts, reviews.mentions["polarity"]))
    return reviews.mentions.assign(statement=texts, fingerprint=fingerprints)


def topics_file(mentions: pd.DataFrame, given: Topics | None) -> dict[str, Any]:
    """The set that was given, and whatever else the mentions have, with examples from among them.

    Args:
        mentions: As `with_statements` gives them.
    """
    topics = {topic.name: topic for topic in given or ()}
    points = {x.title: (x, topic.name) for topic in given or () for x in topic.key_points}
    discovered = list(given.discovered if given else ())
    for title, own in mentions.groupby("key_point"):
        if title != NO_KEY_POINT and title not in points:
            homes = Counter(own["topic"][own["topic"] != NO_TOPIC]).most_common(1)
            points[title] = _key_point(title, own), homes[0][0] if homes else OTHER
            discovered.append(points[title][0])
    homes_in_use = {home for _, home in points.values()}
    for name in sorted({*mentions["topic"], *homes_in_use} - {NO_TOPIC, *topics}):
        is_loose = (mentions["topic"] == name) & (mentions["key_point"] == NO_KEY_POINT)
        topics[name] = _topic(name, mentions["statement"][is_loose], name in homes_in_use)
    return {
        "topic": [_entry(x, description=x.description) for x in topics.values()],
        "key_point": [_entry(x, sentiment=x.sentiment, topic=home) for x, home in points.values()],
        "discovered": [{"name": x.title, "sentiment": x.sentiment} for x in discovered],
        "tables": {"discovered": DISCOVERED, "counted": COUNTED},
        "comments": {"header": HEADER, "discovered": DISCOVERED_NOTE, "counted": COUNTED_NOTE},
    }


def _entry(entry: Topic | KeyPoint, **fields: str) -> dict[str, Any]:
    return {"name": entry[0], "examples": entry.examples, "excluded": entry.excluded, **fields}


def _key_point(title: str, mentions: pd.DataFrame) -> KeyPoint:
    sentiment = "positive" if mentions["polarity"].sum() > 0 else "negative"
    return KeyPoint(title, sentiment, _typical(mentions["statement"], title))


def _topic(name: str, statements: pd.Series, has_key_points: bool) -> Topic:
    """`statements` are those that are in none of its key points."""
    if name == OVERALL:
        counts = Counter(sorted(filter(None, statements), key=len))
        return Topic(name, examples=tuple(x for x, _ in counts.most_common(MOST_VAGUE_EXAMPLES)))
    return Topic(name, examples=() if has_key_points else _typical(statements, name))


def _typical(statements: pd.Series, name: str) -> tuple[str, ...]:
    """Those whose wording is most like the name's and the others'."""
    distinct = {text.casefold(): text for text in statements if text}
    sample = list(distinct.values())[:: len(distinct) // CANDIDATES + 1]
    if len(sample) <= EXAMPLES:
        return tuple(sample)
    scores, _ = compare_wording(sample, name)
    return tuple(sample[index] for index in np.argsort(-scores, kind="stable")[:EXAMPLES])
