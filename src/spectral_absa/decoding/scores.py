"""The chance that a whole triplet is right, its spans included.

joint = P(sentiment) * the product of P(tag) over the terms' words and their neighbours
score = sigmoid(slope * logit(joint) + bias)
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .tagging import ScoredTriplets, term_words

EPSILON = 1e-7


def require_finite(*logits: Any) -> None:
    """Raise unless all of some arrays or tensors are finite. Decoding would make up an answer."""
    if not all((abs(x) < math.inf).all() for x in logits):
        raise ValueError(
            "the model computed a value that isn't finite: if it runs in half precision, "
            "use float32; otherwise its weights are damaged"
        )


def rescore(
    found: ScoredTriplets, confidence: Sequence[float], slope: float, bias: float
) -> ScoredTriplets:
    """Calibrate the scores of some triplets.

    Args:
        found: Triplets, each with the probability of its sentiment.
        confidence: For each word, the probability of the tag that it was given.
    """
    rescored = []
    for triplet, score in found:
        words = {word + step for word in term_words(triplet) for step in (-1, 0, 1)}
        joint = score * math.prod(confidence[word] for word in words if 0 <= word < len(confidence))
        rescored.append((triplet, (1 + math.tanh((slope * logit(joint) + bias) / 2)) / 2))
    return rescored


def calibration_key(kind: str, config: Any) -> str:
    """Where `score_calibration` keeps the fit of a kind of mention in the present style."""
    return f"{kind}:{config.style}" if config.style_index() else kind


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
