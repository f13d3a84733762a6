"""Where one part of the reviews complains more or less than the rest, by more than chance."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # loads its parts when they are used

FEWEST = 10
"""Reviews on each side of a comparison."""


class Subject(NamedTuple):
    """What complaints are about: a "key_point", a "topic" or an "aspect", and its name."""

    by: str
    name: str


class Part(NamedTuple):
    """Some reviews, and all those among which they are compared, as masks."""

    name: str
    inside: np.ndarray
    among: np.ndarray


class Contrast(NamedTuple):
    """The complaints about a subject within a part, and in the rest."""

    subject: Subject
    part: Part
    complaints: int
    size: int
    other_complaints: int
    other_size: int
    p: float

    @property
    def is_higher(self) -> bool:
        """Whether the part complains more than the rest."""
        return self.complaints * self.other_size > self.other_complaints * self.size


def significant(
    parts: Sequence[Part], complaints: Mapping[Subject, Collection[int]], alpha: float
) -> list[Contrast]:
    """The contrasts that pass Fisher's exact test, surest first.

    Bonferroni's bound keeps the chance of any false one, among all that are tried, under `alpha`.
    """
    parts = [x for x in parts if FEWEST <= x.inside.sum() <= x.among.sum() - FEWEST]
    members = {subject: np.fromiter(numbers, int) for subject, numbers in complaints.items()}
    contrasts = []
    for part in parts:
        size, total = int(part.inside.sum()), int(part.among.sum())
        counts = np.array([part.inside[numbers].sum() for numbers in members.values()])
        totals = np.array([part.among[numbers].sum() for numbers in members.values()])
        shape = total, totals, size
        tails = np.minimum(
            scipy.stats.hypergeom.cdf(counts, *shape), scipy.stats.hypergeom.sf(counts - 1, *shape)
        )
        contrasts += [
            Contrast(subject, part, int(count), size, int(in_all - count), total - size, 2 * tail)
            for subject, count, in_all, tail in zip(members, counts, totals, tails, strict=True)
            if 2 * tail * len(parts) * len(members) < alpha
        ]
    return sorted(contrasts, key=lambda contrast: (contrast.p, not contrast.is_higher))
