"""The set of topics that saved results were labelled by, as far as their mentions show it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .discovery import CANDIDATES, EXAMPLES, choose_examples
from .encoder import encode, unit
from .entries import OTHER, OVERALL, SENTIMENTS, KeyPoint, Topic, general_last
from .extension import usual_remarks
from .matching import JOINS_KEY_POINT, NEAREST
from .statements import Statements


def recovered(statements: Statements, labels: Sequence[Mapping[str, Any]]) -> list[Topic]:
    """Topics and key points under the names that mentions have, with those as their examples.

    Args:
        labels: For each mention in turn, its `topic` and its `key_point`, if it has any.
    """
    members: dict[str, list[int]] = defaultdict(list)
    homes: dict[str, Counter[str]] = defaultdict(Counter)
    loose: dict[str, list[int]] = defaultdict(list)
    for row, own in zip(statements.all_rows.tolist(), labels, strict=True):
        topic, title = (str(own.get(key) or "").strip() for key in ("topic", "key_point"))
        if title and statements.polarities[row]:
            members[title].append(row)
            homes[title][topic] += 1
        elif topic:
            loose[topic].append(row)

    points: dict[str, list[KeyPoint]] = defaultdict(list)
    for title, rows in members.items():
        home = next((name for name, _ in homes[title].most_common() if name), OTHER)
        points[home].append(_key_point(statements, title, np.array(rows)))
    topics = (
        _topic(statements, name, np.unique(loose[name]).astype(int), points[name])
        for name in dict.fromkeys([*points, *loose])
    )
    return general_last(topics)


def are_firm(statements: Sequence[str], foreign: Sequence[bool]) -> np.ndarray:
    """(statements,) Which members of a key point would join it if they weren't its examples."""
    vectors = encode(statements, foreign).points
    others = vectors[:: len(vectors) // CANDIDATES + 1]
    nearest = np.sort(vectors @ others.T)[:, -NEAREST - 1 : -1]  # the last is itself
    return nearest.sum(1) >= JOINS_KEY_POINT * nearest.shape[1]


def _key_point(statements: Statements, title: str, rows: np.ndarray) -> KeyPoint:
    is_praise = statements.polarities[rows].sum() > 0
    sentiment = "positive" if is_praise else "negative"
    rows = np.unique(rows[statements.polarities[rows] == SENTIMENTS[sentiment]])
    vectors = statements.encoded[rows].points
    middle = unit(statements.counts[rows] @ vectors)
    typical = rows[np.argsort(-vectors @ middle, kind="stable")][:CANDIDATES]
    # A title that a user wrote may be far from what the statements say.
    texts = [statements.texts[row] for row in typical]
    anchor = title if title.casefold() in map(str.casefold, texts) else texts[0]
    return KeyPoint(title, sentiment, choose_examples(statements, typical, anchor, middle))


def _topic(statements: Statements, name: str, rows: np.ndarray, points: list[KeyPoint]) -> Topic:
    """`rows` are its statements that are in no key point."""
    if name == OVERALL:
        return Topic(
            name, "", usual_remarks(statements, rows[~statements.vague[rows]]), tuple(points)
        )
    if points and len(rows):
        return Topic(name, name.lower(), key_points=tuple(points))
    sample = rows[:: len(rows) // (4 * EXAMPLES) + 1]
    return Topic(name, "", tuple(statements.texts[row] for row in sample), tuple(points))
