"""Where one segment of the reviews complains more or less than the rest, by more than chance."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np
import scipy  # loads its parts when they are used

ALPHA = 0.03
"""The chance of a false finding of each of the three kinds, so under a tenth in all."""
FEWEST = 10
"""Reviews on each side of a comparison."""

Tested = TypeVar("Tested")


class Subject(NamedTuple):
    """What complaints are about: a "key_point", a "topic" or an "aspect", and its name."""

    by: str
    name: str


class Segment(NamedTuple):
    """Some reviews, and all those among which they are compared, as masks.

    `name` and `rest` say in words which are inside and which are not: "From 2025 on", "before".
    """

    name: str
    rest: str
    inside: np.ndarray
    among: np.ndarray


class Contrast(NamedTuple):
    """The complaints about a subject within a segment, and in the rest."""

    subject: Subject
    segment: Segment
    complaints: int
    size: int
    other_complaints: int
    other_size: int
    p: float

    @property
    def is_higher(self) -> bool:
        """Whether the segment complains more than the rest."""
        return self.complaints * self.other_size > self.other_complaints * self.size


def significant_contrasts(
    segments: Iterable[Segment], complaints: Mapping[Subject, Collection[int]]
) -> list[Contrast]:
    """Those that pass Fisher's exact test, with the smaller tail doubled. Surest first."""
    members = [np.fromiter(numbers, int) for numbers in complaints.values()]
    contrasts = []
    for segment in segments:
        size, total = int(segment.inside.sum()), int(segment.among.sum())
        if not FEWEST <= size <= total - FEWEST:
            continue
        counts = np.array([segment.inside[numbers].sum() for numbers in members])
        totals = np.array([segment.among[numbers].sum() for numbers in members])
        chance = scipy.stats.hypergeom(total, totals, size)
        tails = np.minimum(chance.cdf(counts), chance.sf(counts - 1))
        contrasts += [
            Contrast(subject, segment, int(count), size, int(in_all - count), total - size, 2 * p)
            for subject, count, in_all, p in zip(complaints, counts, totals, tails, strict=True)
        ]
    found = after_bonferroni(contrasts, [contrast.p for contrast in contrasts])
    return sorted(found, key=lambda contrast: (contrast.p, not contrast.is_higher))


def after_bonferroni(tests: Sequence[Tested], p_values: Sequence[float]) -> list[Tested]:
    """The significant tests. The chance that any of them is false stays under `ALPHA`."""
    if not tests:
        return []
    from statsmodels.stats.multitest import multipletests

    return list(compress(tests, multipletests(p_values, ALPHA, "bonferroni")[0]))
