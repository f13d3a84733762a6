"""Texts to vectors, by the bundled statement encoders.

One reads English, and the other any language. Their vectors lie in one space.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from huggingface_hub import try_to_load_from_cache

from ..errors import ModelError
from ..hub.bundled import FOLDER
from ..runtimes.hardware import limit_threads
from .onnx_encoder import StatementEncoder

BUNDLES = {
    False: FOLDER / "statements/english.safetensors",
    True: FOLDER / "statements/multilingual.safetensors",
}
"""By whether a text is foreign."""
CHUNK = 4096


@dataclass(frozen=True)
class Encoded:
    """Some texts as the encoder reads them, a row for each.

    Attributes:
        vectors: (texts, size) In half precision, which keeps 100,000 reviews small.
        traits: (texts, 3) The logits of `network.TRAITS`.
        projection: (size, size) From `points` to `subjects`.
    """

    vectors: np.ndarray
    traits: np.ndarray
    projection: np.ndarray

    @classmethod
    def blank(cls, count: int, foreign: bool) -> "Encoded":
        """Room for so many texts, in the space of a bundled encoder."""
        projection = open_encoder(foreign).projection
        vectors = np.empty((count, len(projection)), np.float16)
        return cls(vectors, np.empty((count, 3), np.float32), projection)

    def __getitem__(self, rows: Any) -> "Encoded":
        return Encoded(self.vectors[rows], self.traits[rows], self.projection)

    def __add__(self, other: "Encoded") -> "Encoded":
        vectors = np.concatenate([self.vectors, other.vectors])
        return Encoded(vectors, np.concatenate([self.traits, other.traits]), self.projection)

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def points(self) -> np.ndarray:
        """Unit vectors, near where two texts make the same point."""
        return self.vectors.astype(np.float32)

    @property
    def subjects(self) -> np.ndarray:
        """Unit vectors, near where two texts have the same topic."""
        return unit(self.points @ self.projection)

    @property
    def vague(self) -> np.ndarray:
        """The logit that a text says nothing specific."""
        return self.traits[:, 0]

    @property
    def named(self) -> np.ndarray:
        """The logit that it names a person or a brand."""
        return self.traits[:, 1]

    @property
    def title(self) -> np.ndarray:
        """The logit that it reads as a title."""
        return self.traits[:, 2]


def encode(
    texts: Sequence[str], foreign: Sequence[bool] | bool = False, custom: str | None = None
) -> Encoded:
    """Encode texts.

    Args:
        foreign: For each text, or for all, whether it needs the multilingual encoder.
        custom: A sentence-transformers model that gives the vectors in place of the bundled ones.
    """
    is_foreign = np.broadcast_to(foreign, len(texts))
    encoded = Encoded.blank(len(texts), bool(len(texts) and is_foreign.all()))
    vectors, traits = encoded.vectors, encoded.traits
    for kind in set(is_foreign.tolist()):
        encoder, rows = open_encoder(kind), np.flatnonzero(is_foreign == kind)
        for chunk in np.array_split(rows, -(-len(rows) // CHUNK)):
            for own, found in encoder.run([texts[row] for row in chunk]):
                vectors[chunk[own]], traits[chunk[own]] = unit(found["vectors"]), found["traits"]
    if custom:  # which gives no texts no width
        vectors = open_custom(custom).encode(["", *texts], normalize_embeddings=True)[1:]
        return Encoded(vectors, traits, np.eye(vectors.shape[1], dtype=np.float32))
    return encoded


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors at length 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@cache
def open_encoder(foreign: bool = False) -> StatementEncoder:
    """A bundled encoder. Its first use downloads the public one that it was tuned from."""
    return StatementEncoder(BUNDLES[foreign])


@cache
def open_custom(name: str) -> Any:
    """A sentence-transformers model, downloaded on first use and read from the cache after."""
    from sentence_transformers import SentenceTransformer  # takes seconds

    limit_threads()
    repository = name if "/" in name else f"sentence-transformers/{name}"
    with suppress(Exception):  # it is a folder, or its download was cut short
        # Unless the cache knows of its modules, the library would make up a mean pooling.
        if try_to_load_from_cache(repository, "modules.json") is not None:
            return SentenceTransformer(name, device="cpu", local_files_only=True)
    try:
        return SentenceTransformer(name, device="cpu")
    except Exception as error:  # the Hub's client passes on the errors of its HTTP library
        raise ModelError(
            f"topics need the sentence encoder {name}, which can't be loaded "
            f"({type(error).__name__}); connect to the network once, and it works offline after"
        ) from error
