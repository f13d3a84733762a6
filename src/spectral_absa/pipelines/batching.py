"""Which passages a model still has to run on, and their batches."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..text.inputs import Features

Prediction = dict[str, Any]
"""What a model says of one passage, in plain Python."""


class BatchLimits(NamedTuple):
    """The most that a batch may hold, padding included.

    Attributes:
        cells: Of the word graphs or the pair tables, which grow with the square of the length.
        padding: About the tokens that cost as much as starting another batch.
    """

    tokens: int = 2048
    cells: int = 32768
    padding: int = 32


def by_length(lengths: list[int], limits: BatchLimits, most_rows: int) -> Iterator[list[int]]:
    """Indexes in batches of similar length, longest first."""
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0] if batch else index]
        room = min(most_rows, limits.tokens // longest, limits.cells // longest**2)
        padding += longest - lengths[index]
        if batch and (len(batch) >= room or padding > limits.padding):
            yield batch
            batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch


class CacheLookup:
    """Of some model inputs, the `missing` ones are those that a cache lacks, each once."""

    def __init__(self, rows: list[Features], cache: Any) -> None:
        self.cache = cache
        self.keys = [hashlib.sha256(repr(row).encode()).digest() for row in rows]
        self.found = {key: cache.get(key) for key in self.keys}
        pairs = zip(self.keys, rows, strict=True)
        self.missing = {key: row for key, row in pairs if self.found[key] is None}

    def complete(self, predictions: list[Prediction]) -> Iterator[Prediction]:
        """Store a prediction for each missing input, and give one for every input."""
        for key, prediction in zip(self.missing, predictions, strict=True):
            self.found[key] = self.cache[key] = prediction
        return map(self.found.__getitem__, self.keys)
