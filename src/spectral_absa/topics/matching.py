"""Which topic a phrase belongs to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .encoder import embed

LEAST_SIMILARITY = 0.25
"""A phrase with no cosine this high to anything known of any topic has none."""
PRIOR_PHRASES = 30
"""Topics weigh the same until they have about this many examples, and then by their number."""


class Matcher:
    """A logistic regression on the vectors of what is known of each topic."""

    def __init__(self, phrases: dict[str | None, list[str]], encoder: str) -> None:
        from sklearn.linear_model import LogisticRegression  # takes a second

        self.names, self.encoder = list(phrases), encoder
        sizes = np.array([len(own) for own in phrases.values()])
        labels = np.repeat(np.arange(len(sizes)), sizes)
        self.known = embed([phrase for own in phrases.values() for phrase in own], encoder)
        self.model: Any = None
        if len(sizes) > 1:
            weights = np.maximum(sizes, PRIOR_PHRASES) / sizes
            self.model = LogisticRegression(C=10, max_iter=300).fit(
                self.known, labels, weights[labels]
            )

    def __call__(self, phrases: Sequence[str]) -> list[str | None]:
        """Each phrase's topic, or None."""
        if not phrases:
            return []
        vectors = embed(phrases, self.encoder)
        best = self.model.predict(vectors) if self.model else [0] * len(phrases)
        near = (vectors @ self.known.T).max(1) >= LEAST_SIMILARITY
        return [
            self.names[index] if is_near else None
            for index, is_near in zip(best, near, strict=True)
        ]
