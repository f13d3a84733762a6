"""A triplet's score: sigmoid(slope * logit(joint) + bias).

It is the chance that the text says this of this. There `joint` is P(the triplet's sentiment) *
P(the sentence carries that sentiment). With `exact_scores` it is the chance that the spans are
right too, and the second factor is the product of P(tag) over the terms' words and those beside.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .tagging import Triplet, term_words

EPSILON = 1e-7


def require_finite(*logits: Any) -> None:
    """Raise unless all of some arrays or tensors are finite. Decoding would make up an answer."""
    if not all((abs(x) < math.inf).all() for x in logits):
        raise ValueError(
            "the model computed a value that isn't finite: if it runs in half precision, "
            "use float32; otherwise its weights are damaged"
        )


def calibrated(joint: float, slope: float, bias: float) -> float:
    """Platt scaling."""
    return (1 + math.tanh((slope * logit(joint) + bias) / 2)) / 2


def span_probability(triplet: Triplet, confidence: Sequence[float]) -> float:
    """That a triplet's terms are these very words, given the probability of each word's tag."""
    words = {word + step for word in term_words(triplet) for step in (-1, 0, 1)}
    return math.prod(confidence[word] for word in words if 0 <= word < len(confidence))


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
