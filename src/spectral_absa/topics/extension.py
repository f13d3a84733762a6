"""Adding to a set of topics what some statements bring, and nothing that a user took out."""

from collections.abc import Sequence

import numpy as np

from .discovery import Found, fewest_reviews, find_key_points
from .entries import OTHER, OVERALL, KeyPoint, Topic, general_last
from .grouping import find_bare_topics, find_topics
from .matching import Matcher
from .product import find_overall_remarks, product_pattern
from .statements import Statements

MOST_VAGUE_EXAMPLES = 100


def extended(
    matcher: Matcher, discovered: Sequence[KeyPoint], statements: Statements, most: int
) -> list[Topic]:
    """The matcher's topics with further key points, and up to `most` new topics for the rest.

    Args:
        discovered: The key points that were ever found, which are not to be found again.
    """
    product = product_pattern(statements)
    free, remarks = matcher.key_points(statements) < 0, find_overall_remarks(statements, product)
    free[remarks] = False
    found = list(find_key_points(statements, free, [*matcher.points, *discovered], product))

    additions, homeless = _placed(_large_enough(found, matcher, statements), matcher, statements)
    additions += find_topics(statements, homeless, most)
    if matcher.topics == (Topic(OVERALL),):
        additions = additions or find_bare_topics(statements, most)
        additions.append(Topic(OVERALL, examples=usual_remarks(statements, remarks)))

    topics = {topic.name: topic for topic in matcher.topics}
    names = {name.casefold(): name for name in topics}
    for new in additions:
        old = topics.get(names.get(new.name.casefold(), new.name), Topic(*new[:2]))
        topics[old.name] = old._replace(
            examples=old.examples + new.examples, key_points=old.key_points + new.key_points
        )
    return general_last(topics.values())


def usual_remarks(statements: Statements, rows: np.ndarray) -> tuple[str, ...]:
    """Examples for the topic Overall: the commonest of these statements, and then the shortest."""
    rows = rows[np.argsort([len(statements.texts[x]) for x in rows], kind="stable")]
    usual = rows[np.argsort(-statements.counts[rows], kind="stable")]
    return tuple(dict.fromkeys(statements.texts[row] for row in usual[:MOST_VAGUE_EXAMPLES]))


def _large_enough(found: list[Found], matcher: Matcher, statements: Statements) -> list[Found]:
    """Each statement goes to its nearest key point, which may leave a small one with too few."""
    points = (*matcher.points, *(new.point for new in found))
    numbers = Matcher([Topic("All", key_points=points)]).key_points(statements)
    sizes = statements.count_reviews(numbers, len(points))[len(matcher.points) :]
    fewest = fewest_reviews(statements)
    return [new for new, size in zip(found, sizes, strict=True) if size >= fewest]


def _placed(
    found: list[Found], matcher: Matcher, statements: Statements
) -> tuple[list[Topic], list[Found]]:
    """The key points whose statements mostly have one topic, under its name, and the rest."""
    numbers, placed, homeless = matcher.topics_by_subject(statements), [], []
    names = [OTHER, *(topic.name for topic in matcher.topics)]
    for new in found:
        name = names[int(np.bincount(numbers[new.rows] + 1, statements.counts[new.rows]).argmax())]
        if name not in (OVERALL, OTHER):
            placed.append(Topic(name, key_points=(new.point,)))
        else:
            homeless.append(new)
    return placed, homeless
