"""Training batches."""

import math
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np


class LengthBatches:
    """Batches of similar length, in an order that only the seed and the epoch decide.

    Every row comes once in an epoch, and every process gets as many batches, which differ in size
    by one at most.
    """

    def __init__(
        self, lengths: Sequence[int], batch_size: int, seed: int, rank: int = 0, processes: int = 1
    ) -> None:
        self.lengths, self.seed, self.epoch = np.asarray(lengths), seed, 0
        self.rank, self.processes = rank, processes
        self.steps = min(
            math.ceil(len(lengths) / batch_size / processes), len(lengths) // processes
        )
        if not self.steps:
            raise ValueError(f"{len(lengths)} sentences are too few for {processes} processes")

    @property
    def sampler(self) -> Self:
        """Where accelerate looks for `set_epoch`, when it skips the batches before a resume."""
        return self

    def set_epoch(self, epoch: int) -> None:
        """Choose the order of the next pass."""
        self.epoch = epoch

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[list[int]]:
        random = np.random.default_rng([self.seed, self.epoch])
        jittered = self.lengths * random.uniform(0.9, 1.1, len(self.lengths))
        batches = np.array_split(jittered.argsort(), self.steps * self.processes)
        for step in random.permutation(self.steps):
            yield batches[step * self.processes + self.rank].tolist()
