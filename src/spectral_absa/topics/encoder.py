"""Phrases to vectors, by a small sentence encoder."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..errors import ModelError

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
"""Takes the place of `ENCODER` for other languages."""
REVISIONS = {
    ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def embed(phrases: Sequence[str], encoder: str = ENCODER) -> np.ndarray:
    """(phrases, size) Vectors of length 1. A phrase that recurs is encoded once."""
    distinct, places = np.unique(np.array(phrases, dtype=object), return_inverse=True)
    vectors = open_encoder(encoder).encode(
        distinct.tolist(), batch_size=128, normalize_embeddings=True, show_progress_bar=False
    )
    return vectors[places]


@cache
def open_encoder(name: str) -> Any:
    """A sentence-transformers model, downloaded on first use."""
    from sentence_transformers import SentenceTransformer  # takes seconds

    try:
        return SentenceTransformer(name, revision=REVISIONS.get(name), device="cpu")
    except Exception as error:  # the Hub's client passes on the errors of its HTTP library
        raise ModelError(
            f"topics need the sentence encoder {name}, which can't be loaded "
            f"({type(error).__name__}); connect to the network once, and it works offline after"
        ) from error
