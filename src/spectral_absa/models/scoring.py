"""The chance that a whole triplet is right, its spans included.

joint = P(sentiment) * the product of P(tag) over the terms' words and their neighbours
score = sigmoid(slope * logit(joint) + bias)
"""

import math
from collections.abc import Sequence

import numpy as np

from .triplet_rows import Found, term_words

EPSILON = 1e-7


def rescore(found: Found, sureness: Sequence[float], slope: float, bias: float) -> Found:
    """
    Args:
        found: Triplets, each with the probability of its sentiment.
        sureness: For each word, the probability of the tag that it was given.
    """
    rescored = []
    for triplet, score in found:
        words = {word + step for word in term_words(triplet) for step in (-1, 0, 1)}
        joint = score * math.prod(sureness[word] for word in words if 0 <= word < len(sureness))
        rescored.append((triplet, (1 + math.tanh((slope * logit(joint) + bias) / 2)) / 2))
    return rescored


def logit(probability: float) -> float:
    """log(p / (1 - p)), finite also at 0 and 1."""
    return math.log(max(probability, EPSILON) / max(1 - probability, EPSILON))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis. That is short, so it is summed a column at a time, which is quicker."""
    columns = np.ascontiguousarray(np.moveaxis(logits, -1, 0))
    powers = np.exp(columns - columns.max(0))
    return np.moveaxis(powers / powers.sum(0), 0, -1)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Without overflow."""
    return (1 + np.tanh(logits / 2)) / 2
