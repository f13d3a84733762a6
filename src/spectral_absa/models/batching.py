"""From jobs to batches: passages that still need an answer are grouped by length."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from .inputs import Features

Answer = dict[str, list[Any]]
"""What the model says of one passage."""

MAX_TOKENS = 2048
MAX_CELLS = 32768
"""A batch's budgets, padding included. Graphs and tables grow with the square of the length."""
CPU_PADDING, GPU_PADDING = 32, 512
"""The most padding in a batch: about the tokens that cost as much as starting another."""


class Budget(NamedTuple):
    """The most that a batch may hold."""

    rows: int
    tokens: float
    cells: float
    padding: int


@dataclass
class Job:
    """One text on its way through a pipeline."""

    text: Any
    inputs: list[tuple[Features, Any]]
    """Each passage's model input, and what `postprocess` needs to know about it."""
    outputs: list[Answer] = field(default_factory=list)
    error: str | None = None
    wanted: list[tuple[int, int]] | None = None
    """The characters that the answer should be about, if not all."""


class Work:
    """The `rows` that some jobs need answers to, less those that a cache has or that recur."""

    def __init__(self, jobs: list[Job], cache: Any) -> None:
        self.jobs, self.cache = jobs, cache
        self.rows = [row for job in jobs for row, _ in job.inputs]
        if cache is not None:
            self.keys = [hashlib.sha256(repr(row).encode()).digest() for row in self.rows]
            self.known = {key: cache.get(key) for key in self.keys}
            pairs = zip(self.keys, self.rows, strict=True)
            self.new = {key: row for key, row in pairs if self.known[key] is None}
            self.rows = [*self.new.values()]

    def settle(self, answers: list[Answer]) -> None:
        """Take an answer for each of `rows`, and give every job its outputs."""
        if self.cache is not None:
            for key, answer in zip(self.new, answers, strict=True):
                self.known[key] = self.cache[key] = answer
            answers = [self.known[key] for key in self.keys]
        remaining = iter(answers)
        for job in self.jobs:
            job.outputs = list(islice(remaining, len(job.inputs)))


def by_length(lengths: list[int], budget: Budget) -> Iterator[list[int]]:
    """Indexes in batches of similar length, longest first, within the budget."""
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0] if batch else index]
        room = min(budget.rows, budget.tokens // longest, budget.cells // longest**2)
        padding += longest - lengths[index]
        if batch and (len(batch) >= room or padding > budget.padding):
            yield batch
            batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch
