"""Topics: the few names that together lie nearest to the key points."""

from collections.abc import Sequence

import numpy as np

from .clustering import centre, cluster
from .discovery import EXAMPLES, SAME_GROUP, Found
from .encoder import unit
from .entries import OTHER, KeyPoint, Topic
from .naming import Names
from .statements import Statements

SHARED = 0.7
"""How much of the mean subject is taken off, so that what the whole file is about counts less."""
RELATED = 0.2
"""The least mean cosine, after that, between two groups of related subjects that are joined."""
MOSTLY = 0.8
"""The share of a topic that must lie in such a group, for it to be joined with another there."""
SMALL = 0.1
"""Related topics are joined while they have at most this share of the key points' statements."""
FITS = 0.35
"""The least cosine of a key point's own subject with its topic's name."""
SYNONYMS = 0.85
"""The cosine between two names from which only one of them is taken."""
LEAST_GAIN = 0.002
"""In the mean cosine of the key points with their names, that a further topic must bring."""


def find_topics(statements: Statements, found: Sequence[Found], most: int) -> list[Topic]:
    """Topics with these key points, and Other for those that fit none."""
    if not found:
        return []
    subjects, groups = np.array([x.subject for x in found]), [x.rows for x in found]
    points: dict[str | None, list[KeyPoint]] = {}
    for new, name in zip(found, _name_each(statements, groups, subjects, most - 1), strict=True):
        points.setdefault(name, []).append(new.point)
    return [_topic(name)._replace(key_points=tuple(own)) for name, own in points.items()]


def find_bare_topics(statements: Statements, most: int) -> list[Topic]:
    """Topics without key points, for statements of which no two say the same or take a side."""
    rows = np.flatnonzero(~statements.vague)
    groups = [rows[group] for group in cluster(statements.encoded[rows].subjects, SAME_GROUP)]
    if not (groups := [group for group in groups if statements.counts[group].sum() > 1]):
        return []
    subjects = np.array([centre(statements.encoded[group].subjects) for group in groups])
    examples: dict[str | None, list[str]] = {}
    for group, name in zip(groups, _name_each(statements, groups, subjects, most), strict=True):
        examples.setdefault(name, []).extend(statements.texts[row] for row in group)
    return [_topic(x)._replace(examples=tuple(own[:EXAMPLES])) for x, own in examples.items() if x]


def _topic(name: str | None) -> Topic:
    """By its description it keeps its statements if it is renamed."""
    return Topic(name.capitalize(), name) if name else Topic(OTHER)


def _name_each(
    statements: Statements, groups: list[np.ndarray], subjects: np.ndarray, most: int
) -> list[str | None]:
    names = Names(statements)
    sizes = np.array([statements.counts[group].sum() for group in groups])
    shares, cosines = sizes / sizes.sum(), subjects @ names.vectors.T
    scores, given = cosines + names.bonus(groups), np.full(len(groups), None)
    if chosen := _cover(scores, shares, names.vectors, most):
        nearest = scores[:, chosen].argmax(1)
        fits = cosines[range(len(groups)), np.array(chosen)[nearest]] >= FITS
        topics = [np.flatnonzero(fits & (nearest == number)) for number in set(nearest[fits])]
        for topic in _join_related(topics, subjects, shares):
            [bonus] = names.bonus([np.concatenate([groups[number] for number in topic])])
            middle = unit(np.sqrt(shares[topic]) @ subjects[topic])
            name = np.argmax(names.vectors @ middle + 2 * bonus)
            given[topic[cosines[topic, name] >= FITS]] = names.texts[name]
    return list(given)


def _join_related(
    topics: list[np.ndarray], subjects: np.ndarray, shares: np.ndarray
) -> list[np.ndarray]:
    """Small topics become one if most of each is in one group of related subjects.

    So screens, films and the entertainment system are one topic, and legroom and width stay two.
    """
    shared = SHARED * len(subjects) / (len(subjects) + 5)  # a few subjects say little of the whole
    family = np.empty(len(subjects), int)
    for number, group in enumerate(cluster(unit(subjects - shared * shares @ subjects), RELATED)):
        family[group] = number
    joined: list[np.ndarray] = []
    first: dict[int, int] = {}
    for topic in sorted(topics, key=lambda own: shares[own].sum()):
        parts = np.bincount(family[topic], shares[topic])
        is_within = parts.max() >= MOSTLY * parts.sum()
        place = first.setdefault(int(parts.argmax()), len(joined)) if is_within else len(joined)
        if place < len(joined) and shares[[*joined[place], *topic]].sum() <= SMALL:
            joined[place] = np.concatenate([joined[place], topic])
        else:
            joined.append(topic)
    return joined


def _cover(scores: np.ndarray, weights: np.ndarray, vectors: np.ndarray, most: int) -> list[int]:
    """Greedy facility location: each name in turn is the one that raises the scores the most."""
    chosen: list[int] = []
    best, is_free = np.full(len(weights), FITS), np.ones(len(vectors), bool)
    while len(chosen) < most:
        gains = is_free * (weights @ np.maximum(scores - best[:, None], 0))
        if gains.max(initial=0) < LEAST_GAIN:
            break
        chosen.append(name := int(gains.argmax()))
        best = np.maximum(best, scores[:, name])
        is_free &= vectors @ vectors[name] < SYNONYMS
    return chosen
