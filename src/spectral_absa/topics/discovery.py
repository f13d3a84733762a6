"""Key points out of statements that say the same."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .clustering import centre, cluster
from .encoder import unit
from .entries import SENTIMENTS, KeyPoint
from .product import without_product
from .statements import Statements
from .titles import choose_title

SAME_GROUP = 0.53
"""The least mean cosine between the statements of two groups that are joined."""
SAME_EXAMPLES = 0.62
"""The mean cosine with an earlier key point from which a group is only more of that."""
SAME_POINT = 0.8
"""The cosine between two groups' centres from which they make the same point."""
MOSTLY_VAGUE = -1.0
"""A group whose mean logit of vagueness is higher makes no key point."""
SAYS_TITLE = 0.52
"""The least cosine of an example with its title."""
EXAMPLES = 15
SECOND_POINT, FEWEST_IN_A_SECOND = 0.6, 12
"""Statements under this mean cosine with the examples are grouped anew, if they are so many."""
GLANCE = 8
"""The most typical statements of a group, which tell its subject and its vagueness."""
CANDIDATES = 200
"""The most typical statements of a group, among which its title is chosen."""
MOST_KEY_POINTS = {"negative": 300, "positive": 100}
"""In one discovery."""


class Found(NamedTuple):
    """A group of statements that say the same.

    Attributes:
        point: It as a key point.
        rows: Its statements.
        subject: The vector of what it is about, the product's own name aside.
    """

    point: KeyPoint
    rows: np.ndarray
    subject: np.ndarray


def fewest_reviews(statements: Statements) -> int:
    """That a key point needs. Among few reviews, two that agree are news."""
    return 2 if len(np.unique(statements.reviews)) < 250 else 3


def find_key_points(
    statements: Statements,
    free: np.ndarray,
    known: Sequence[KeyPoint],
    product: re.Pattern[str] | None,
) -> Iterator[Found]:
    """The groups in the statements, complaints first and then the largest.

    A group is left out if it says the same as a known title, or as a larger group.

    Args:
        free: (statements,) Which may be used.
        product: Finds the words for what is reviewed.
    """
    titles = {point.title for point in known}
    for sentiment, sign in SENTIMENTS.items():
        own = [point.title for point in known if point.sentiment == sentiment]
        earlier = statements.encode_phrases(own).points
        rows = np.flatnonzero(free & ~statements.vague & (statements.polarities == sign))
        waiting = _groups(statements, rows, fewest_reviews(statements))
        while waiting and len(earlier) < len(own) + MOST_KEY_POINTS[sentiment]:
            waiting.sort(key=lambda group: statements.counts[group].sum())
            found = _as_key_point(statements, group := waiting.pop(), sentiment, earlier, product)
            if found and found.point.title not in titles:
                titles.add(found.point.title)
                mean = statements.encode_phrases(
                    found.point.examples, statements.foreign[group].all()
                ).points.mean(0)
                earlier = np.vstack([earlier, mean])
                # A wide group may hold a second point, which its title doesn't cover.
                rest = group[statements.encoded[group].points @ mean < SECOND_POINT]
                others = (
                    _groups(statements, rest, FEWEST_IN_A_SECOND) if len(rest) < len(group) else []
                )
                waiting += others
                yield found._replace(rows=np.setdiff1d(group, np.concatenate([[], *others])))


def _as_key_point(
    statements: Statements,
    group: np.ndarray,
    sentiment: str,
    earlier: np.ndarray,
    product: re.Pattern[str] | None,
) -> Found | None:
    vectors = statements.encoded[group].points
    middle = unit(statements.counts[group] @ vectors)
    typical = group[np.argsort(-vectors @ middle, kind="stable")][:CANDIDATES]
    if (earlier @ statements.encoded[typical[:EXAMPLES]].points.mean(0) >= SAME_EXAMPLES).any():
        return None
    bare = without_product(statements, typical[:GLANCE], product)
    if bare.vague.mean() > MOSTLY_VAGUE or not (title := choose_title(statements, typical, middle)):
        return None
    point = KeyPoint(title, sentiment, choose_examples(statements, typical, title, middle))
    return Found(point, group, centre(bare.subjects))


def _groups(statements: Statements, rows: np.ndarray, fewest: int) -> list[np.ndarray]:
    """Those with at least this many mentions. Groups that the blocks have cut are joined again."""
    vectors = statements.encoded.vectors
    groups = [rows[group] for group in cluster(vectors[rows], SAME_GROUP)]
    middles = np.array([centre(vectors[group]) for group in groups], np.float16)
    groups = [np.concatenate([groups[i] for i in same]) for same in cluster(middles, SAME_POINT)]
    return [group for group in groups if statements.counts[group].sum() >= fewest]


def choose_examples(
    statements: Statements, rows: np.ndarray, title: str, middle: np.ndarray
) -> tuple[str, ...]:
    """The statements that are nearest to the title and the middle.

    The title is one of them, so that a new title changes nothing else.
    """
    vectors = statements.encoded[rows].points
    to_title = (
        vectors @ statements.encode_phrases([title], statements.foreign[rows].all()).points[0]
    )
    distinct = {title.casefold(): title}
    for index in np.argsort(-to_title - vectors @ middle, kind="stable"):
        if to_title[index] >= SAYS_TITLE:
            distinct.setdefault((text := statements.texts[rows[index]]).casefold(), text)
    return tuple(distinct.values())[:EXAMPLES]
