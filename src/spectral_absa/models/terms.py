"""Choosing terms as wholes, rather than each word's tag by itself.

Where a model is unsure of a long opinion, each word's best tag cuts it into shreds. Here the tags'
probabilities are read as a Markov chain: a term starts at a B, and goes on from a word to the next
with the chance P(the next is I) / P(this one is B or I). That gives every span a probability.
"""

from collections.abc import Iterator, Sequence

from .scoring import EPSILON
from .tagging import tag_term

Probabilities = Sequence[Sequence[float]]
"""For each word: O, then B and I of each kind of term."""


def likeliest_tags(words: Probabilities, threshold: float) -> tuple[list[int], list[float]]:
    """Tag the terms that reach `threshold`, likeliest first, so that none overlap.

    Returns:
        The tags, and a number for each word. Over a term these multiply to its probability.
    """
    tags, sureness = [0] * len(words), [1.0] * len(words)
    terms = [
        (*term, begin)
        for begin in range(1, max(map(len, words), default=0), 2)
        for term in likely_terms(words, begin, threshold)
    ]
    for probability, first, end, begin in sorted(terms, reverse=True):
        if tag_term(tags, begin, first, end):
            sureness[first:end] = [probability ** (1 / (end - first))] * (end - first)
    return tags, sureness


def likely_terms(
    words: Probabilities, begin: int, threshold: float
) -> Iterator[tuple[float, int, int]]:
    """The probability, first word and end of each term of one kind that reaches `threshold`."""
    before = [0.0, *(word[begin] + word[begin + 1] for word in words)]
    carried = [min(word[begin + 1], before[i]) for i, word in enumerate(words)] + [0.0]
    for first in range(len(words)):
        running = before[first + 1] - carried[first]  # an I with nothing before it starts one too
        for end in range(first + 1, len(words) + 1):
            if not running >= threshold:
                break
            goes_on = carried[end] / max(before[end], EPSILON)
            if (probability := running * (1 - goes_on)) >= threshold:
                yield probability, first, end
            running *= goes_on
