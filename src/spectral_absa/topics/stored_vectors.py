"""Statements' vectors in a file beside the results, so that a later run needn't encode them.

They lie there, and not in the cache, since they tell about as much as the texts do.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from hashlib import blake2b
from os import PathLike
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from ..cache import fingerprint
from ..data.files import write_atomically
from .encoder import BUNDLES, Encoded, encode

FEWEST = 2000
"""Statements. Fewer are encoded in a second or two."""

_files: ContextVar[Sequence[Path]] = ContextVar("files", default=())


@contextmanager
def vectors_beside(
    results: str | PathLike[str] | None, earlier: str | PathLike[str] | None = None
) -> Iterator[None]:
    """Meanwhile, keep statements' vectors beside `results`, and reuse those beside `earlier`."""
    names = [] if results in (None, "-") else [results, earlier]
    token = _files.set([Path(f"{Path(name)}.vectors") for name in names if name])
    try:
        yield
    finally:
        _files.reset(token)


def encode_once(texts: Sequence[str], foreign: Sequence[bool], custom: str | None) -> Encoded:
    """As `encode`, through the files of `vectors_beside`. A custom encoder's aren't stored."""
    if custom or len(texts) < FEWEST or not (files := _files.get()):
        return encode(texts, foreign, custom)
    keys = np.array(list(map(_key, texts, foreign)), np.uint64)
    found = Encoded.blank(len(texts), all(foreign))
    is_new = np.ones(len(texts), bool)
    for file in dict.fromkeys(files):  # an update may replace the earlier results
        with suppress(OSError, SafetensorError, KeyError, IndexError, ValueError):
            is_new[_fill(found, keys, load_file(file))] = False
    if rows := np.flatnonzero(is_new).tolist():
        fresh = encode([texts[row] for row in rows], [foreign[row] for row in rows])
        found.vectors[rows], found.traits[rows] = fresh.vectors, fresh.traits
    if rows or not files[0].exists():
        with suppress(OSError, SafetensorError), write_atomically(files[0]) as draft:
            save_file({"keys": keys, "vectors": found.vectors, "traits": found.traits}, draft)
    return found


def _fill(found: Encoded, keys: np.ndarray, stored: dict[str, np.ndarray]) -> np.ndarray:
    """Copy the stored vectors of these keys into their rows, and return the rows."""
    places = {key: place for place, key in enumerate(stored["keys"].tolist())}
    own = np.array([places.get(key, -1) for key in keys.tolist()])
    rows = np.flatnonzero(own >= 0)
    found.vectors[rows], found.traits[rows] = (stored[x][own[rows]] for x in ("vectors", "traits"))
    return rows


def _key(text: str, foreign: bool) -> int:
    content = text.encode(errors="surrogatepass")
    return int.from_bytes(blake2b(content, digest_size=8, key=_version(foreign)).digest())


@cache
def _version(foreign: bool) -> bytes:
    return fingerprint([BUNDLES[foreign]]).encode()
