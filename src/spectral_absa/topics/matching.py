"""Which key point and topic a statement clearly belongs to, if any."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from .encoder import CHUNK, Encoded, unit
from .entries import OVERALL, SENTIMENTS, KeyPoint, Topic
from .statements import VAGUE, Statements

JOINS_KEY_POINT = 0.68
"""The least mean cosine of a statement with the nearest examples of its key point."""
NEAREST = 5
JOINS_TOPIC = 0.35
"""The least cosine of a statement with its topic's name, description or nearest example."""
JOINS_TOPIC_ALONE = 0.5
"""The same where the topic has key points, which have taken the plain cases already."""
PULL = 3
"""The weight of a topic's statements against that of all its phrases together."""
FEWEST_SEEN = 50
"""Statements that it takes to pull."""
PRIOR_PHRASES = 30
"""Topics weigh the same until they have about this many examples, and then by their number."""


class Matcher:
    """Matches statements to a set. It encodes the set when a language first needs that.

    Args:
        seen: Statements that the topics adapt to, if little is known of them.
    """

    def __init__(self, topics: Sequence[Topic], seen: Statements | None = None) -> None:
        self.topics, self.seen = topics, None
        self.points = [point for topic in topics for point in topic.key_points]
        self.homes = np.repeat(np.arange(len(topics)), [len(x.key_points) for x in topics])
        self._built: dict[tuple[str, bool], Any] = {}
        is_bare = not self.points and all(len(x.phrases) < PRIOR_PHRASES for x in topics)
        if seen is not None and is_bare and len(rows := np.flatnonzero(~seen.vague)) >= FEWEST_SEEN:
            self.seen = seen.encoded[rows[:: -(-len(rows) // CHUNK)]]

    def key_points(self, statements: Statements) -> np.ndarray:
        """(statements,) The number of each one's key point, or -1.

        One that is nearer to the examples of Overall has none.
        """
        if not self.points:
            return np.full(len(statements), -1)
        vague = (x.examples for x in self.topics if x.name == OVERALL and x.examples)
        rivals = [KeyPoint(OVERALL, sentiment, own) for own in vague for sentiment in SENTIMENTS]
        numbers = self._match("key points", KeyPointMatcher, [*self.points, *rivals], statements)
        return np.where(numbers < len(self.points), numbers, -1)

    def topics_by_subject(self, statements: Statements) -> np.ndarray:
        """(statements,) The number of the topic that each one is about, or -1."""
        return self._match("topics", partial(TopicMatcher, seen=self.seen), self.topics, statements)

    def labels(self, statements: Statements) -> list[dict[str, str | None]]:
        """Each one's topic and key point by name. One that has a key point has that one's topic."""
        points, topics = self.key_points(statements), self.topics_by_subject(statements)
        topics[points >= 0] = self.homes[points[points >= 0]]
        names = [*(topic.name for topic in self.topics), None]
        titles = [*(point.title for point in self.points), None]
        return [
            {"topic": names[topic]} | ({"key_point": titles[point]} if self.points else {})
            for topic, point in zip(topics, points, strict=True)
        ]

    def _match(
        self, kind: str, build: Any, entries: Sequence[Any], statements: Statements
    ) -> np.ndarray:
        numbers = np.full(len(statements), -1)
        for foreign in set(statements.foreign.tolist()):
            if (kind, foreign) not in self._built:
                phrases = [phrase for entry in entries for phrase in entry.phrases]
                self._built[kind, foreign] = build(
                    entries, statements.encode_phrases(phrases, foreign)
                )
            rows = np.flatnonzero((statements.foreign == foreign) & statements.has_words)
            for start in range(0, len(rows), CHUNK):
                chunk = rows[start : start + CHUNK]
                numbers[chunk] = self._built[kind, foreign](statements, chunk)
        return numbers


class KeyPointMatcher:
    """Compares a statement with each key point's nearest examples.

    Only the nearest count, so a key point may be renamed or merged and still keep its statements.
    """

    def __init__(self, points: Sequence[KeyPoint], known: Encoded) -> None:
        self.known, self.parts = known.points, _parts(points)
        self.polarities = [SENTIMENTS[point.sentiment] for point in points]
        self.counts = [min(NEAREST, len(set(point.examples)) or 1) for point in points]
        self.listed = {
            (phrase.casefold(), SENTIMENTS[point.sentiment]): number
            for number, point in enumerate(points)
            for phrase in point.phrases
        }

    def __call__(self, statements: Statements, rows: np.ndarray) -> np.ndarray:
        """(rows,) The number of each one's key point, or -1. An example is in its own."""
        cosines = self.known @ statements.encoded[rows].points.T
        scores = np.array(
            [_mean_of_top(cosines[x], k) for x, k in zip(self.parts, self.counts, strict=True)]
        )
        is_possible = np.equal.outer(self.polarities, statements.polarities[rows])
        is_clear = is_possible & ~statements.vague[rows] & (scores >= JOINS_KEY_POINT)
        best = np.where(is_clear.any(0), np.where(is_clear, scores, -1).argmax(0), -1)
        keys = ((statements.texts[row].casefold(), statements.polarities[row]) for row in rows)
        return np.array([self.listed.get(key, x) for key, x in zip(keys, best, strict=True)])


class TopicMatcher:
    """A logistic regression on what is known of each topic chooses, and a cosine confirms.

    A vague statement can only go to a topic that has a vague name or example, such as Overall.

    Args:
        seen: Statements without labels, which pull each topic towards those that are near it.
    """

    def __init__(self, topics: Sequence[Topic], known: Encoded, seen: Encoded | None) -> None:
        from sklearn.linear_model import LogisticRegression  # takes a second

        self.known, parts = known.subjects, _parts(topics)
        pulled = self.known if seen is None else _pulled(self.known, parts, seen.subjects)
        self.own = [
            slice(part.start, part.start + len(topic._replace(key_points=()).phrases))
            for topic, part in zip(topics, parts, strict=True)
        ]
        self.least = np.array([JOINS_TOPIC_ALONE if x.key_points else JOINS_TOPIC for x in topics])
        self.is_overall = np.array([topic.name == OVERALL for topic in topics])
        self.takes_vague = self.is_overall | [np.mean(known.vague[x] > VAGUE) > 0.1 for x in parts]
        sizes = np.array([len(topic.phrases) for topic in topics])
        self.model: Any = None
        if len(topics) > 1:
            labels = np.repeat(np.arange(len(topics)), sizes)
            weights = np.maximum(sizes, PRIOR_PHRASES) / sizes
            self.model = LogisticRegression(C=5, max_iter=300)
            self.model.fit(pulled, labels, weights[labels])

    def __call__(self, statements: Statements, rows: np.ndarray) -> np.ndarray:
        """(rows,) The number of each one's topic, or -1."""
        subjects, is_vague = statements.encoded[rows].subjects, statements.vague[rows]
        chances = self.model.predict_proba(subjects) if self.model else np.ones((len(rows), 1))
        is_possible = self.takes_vague | ~is_vague[:, None]
        best = np.where(is_possible, chances, -1).argmax(1)
        cosines = self.known @ subjects.T
        nearest = np.array([cosines[part].max(0) for part in self.own])[best, range(len(rows))]
        is_clear = (nearest >= self.least[best]) | (is_vague & self.is_overall[best])
        return np.where(is_clear & is_possible.any(1), best, -1)


def _pulled(known: np.ndarray, parts: list[slice], seen: np.ndarray) -> np.ndarray:
    """Steps of soft k-means from the phrases, in which far statements belong to no topic."""
    moved, sizes = known, np.array([part.stop - part.start for part in parts])
    for _ in range(2):
        cosines = moved @ seen.T
        weights = np.exp(12 * (np.array([cosines[part].max(0) for part in parts]) - 0.3))
        weights /= 1 + weights.sum(0)
        means = weights @ seen / (2 + weights.sum(1, keepdims=True))
        moved = unit(known + (PULL * means / sizes[:, None]).repeat(sizes, axis=0))
    return moved


def _parts(entries: Sequence[KeyPoint | Topic]) -> list[slice]:
    """The rows of each one's phrases, among those of all."""
    bounds = np.cumsum([0, *(len(entry.phrases) for entry in entries)])
    return [slice(*pair) for pair in pairwise(bounds)]


def _mean_of_top(cosines: np.ndarray, count: int) -> np.ndarray:
    """Where the highest is too low to join, as it mostly is, that stands in for the mean."""
    scores = cosines.max(0)
    near = scores >= JOINS_KEY_POINT
    scores[near] = np.sort(cosines[:, near], axis=0)[-count:].mean(0)
    return scores
