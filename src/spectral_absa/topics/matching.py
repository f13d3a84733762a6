"""Which topic a mention belongs to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .encoder import embed
from .phrases import Wording

LEAST_SIMILARITY = 0.25
"""A mention with no cosine this high to anything known of any topic has none."""
PRIOR_PHRASES = 30
"""Topics weigh the same until they have about this many examples, and then by their number."""


class Matcher:
    """A logistic regression on the vectors of what is known of each topic.

    Args:
        in_context: Read a mention's whole sentence too, which takes many examples to pay.
    """

    def __init__(
        self, phrases: dict[str | None, list[str]], encoder: str, in_context: bool = False
    ) -> None:
        from sklearn.linear_model import LogisticRegression  # takes a second

        self.names, self.encoder, self.in_context = list(phrases), encoder, in_context
        sizes = np.array([len(own) for own in phrases.values()])
        labels = np.repeat(np.arange(len(sizes)), sizes)
        self.known = embed([phrase for own in phrases.values() for phrase in own], encoder)
        self.model: Any = None
        if len(sizes) > 1:
            weights = np.maximum(sizes, PRIOR_PHRASES) / sizes
            self.model = LogisticRegression(C=5, max_iter=300).fit(
                self.known, labels, weights[labels]
            )

    def __call__(self, mentions: Sequence[Wording]) -> list[str | None]:
        """Each mention's topic, or None."""
        if not mentions:
            return []
        parts = [x if self.in_context else (x.phrase, x.subject) for x in mentions]
        vectors = embed([words for part in parts for words in part], self.encoder)
        vectors = vectors.reshape(len(parts), len(parts[0]), -1).sum(1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        best = self.model.predict(vectors) if self.model else [0] * len(mentions)
        near = (vectors @ self.known.T).max(1) >= LEAST_SIMILARITY
        return [
            self.names[index] if is_near else None
            for index, is_near in zip(best, near, strict=True)
        ]
