"""Choosing terms as wholes, rather than each word's tag by itself.

Where a model is unsure of a long opinion, each word's best tag cuts it into shreds. Here the tags'
probabilities are read as a Markov chain: a term starts at a B, and goes on from a word to the next
with the chance P(the next is I) / P(this one is B or I). That gives every span a probability.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .scores import EPSILON
from .tagging import tag_term


class Tagged(NamedTuple):
    """A sentence's tags, and a number for each word. Over a term these multiply to its chance."""

    tags: list[int]
    confidence: list[float]


def tag_sentences(words: np.ndarray, lengths: Sequence[int], threshold: float) -> list[Tagged]:
    """Tag the terms that reach `threshold`, likeliest first, so that none overlap.

    Args:
        words: (batch, words, tags) Probabilities.
        threshold: With 0 each word takes its best tag.
    """
    if not threshold:
        rows = zip(words.argmax(-1).tolist(), words.max(-1).tolist(), lengths, strict=True)
        return [Tagged(tags[:n], confidence[:n]) for tags, confidence, n in rows]
    words = words * (np.arange(words.shape[1]) < np.array(lengths)[:, None])[..., None]
    terms = [
        (*term, begin)
        for begin in range(1, words.shape[2], 2)
        for term in _likely_spans(words[..., begin], words[..., begin + 1], threshold)
    ]
    sentences = [Tagged([0] * n, [1.0] * n) for n in lengths]
    for row, probability, first, end, begin in sorted(terms, reverse=True):
        tags, confidence = sentences[row]
        if tag_term(tags, begin, first, end):
            confidence[first:end] = [probability ** (1 / (end - first))] * (end - first)
    return sentences


def _likely_spans(
    begins: np.ndarray, insides: np.ndarray, threshold: float
) -> Iterator[tuple[int, float, int, int]]:
    """The sentence, probability, first word and end of each. All spans of a length go at once."""
    within, edge = begins + insides, np.zeros((len(begins), 1))
    carried = np.minimum(insides, np.hstack([edge, within])[:, :-1])
    goes_on = np.hstack([carried, edge])[:, 1:] / np.maximum(within, EPSILON)
    running, length = within - carried, 1  # an I with nothing before it starts one too
    while (running >= threshold).any():
        onward = running * goes_on[:, length - 1 :]
        for row, first in np.argwhere(running - onward >= threshold).tolist():
            yield row, float(running[row, first] - onward[row, first]), first, first + length
        running, length = onward[:, :-1], length + 1
