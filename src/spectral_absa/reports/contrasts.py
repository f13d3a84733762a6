"""Where one segment of the reviews complains more or less than the rest, by more than chance."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import scipy  # loads its parts when they are used

ALPHA = 0.03
"""The chance of a false finding of each of the three kinds, so under a tenth in all."""
FEWEST = 10
"""Reviews on each side of a comparison."""


class Subject(NamedTuple):
    """What complaints are about: a "key_point", a "topic" or an "aspect", and its name."""

    by: str
    name: str


class Segment(NamedTuple):
    """Some reviews, and all those among which they are compared, as masks.

    `name` and `rest` say in words which are inside and which are not: "From 2025 on", "before".
    A group has the `column` that it is a value of.
    """

    name: str
    rest: str
    inside: np.ndarray
    among: np.ndarray
    column: str = ""


class Contrast(NamedTuple):
    """The complaints about a subject within a segment, and in the rest.

    `limit` is the largest p-value that is significant among all the contrasts tested.
    """

    subject: Subject
    segment: Segment
    complaints: int
    size: int
    other_complaints: int
    other_size: int
    p: float
    limit: float = ALPHA

    @property
    def is_higher(self) -> bool:
        """Whether the segment complains more than the rest."""
        return self.complaints * self.other_size > self.other_complaints * self.size


def significant_contrasts(
    segments: Iterable[Segment], complaints: Mapping[Subject, Collection[int]]
) -> list[Contrast]:
    """Those that pass Fisher's exact test, two-tailed, at Bonferroni's bound. Surest first."""
    return significant(all_contrasts(segments, complaints))


def all_contrasts(
    segments: Iterable[Segment], complaints: Mapping[Subject, Collection[int]], fewest: int = FEWEST
) -> list[Contrast]:
    """One for each subject in each segment that has the `fewest` reviews on either side."""
    members = [np.fromiter(numbers, int) for numbers in complaints.values()]
    contrasts = []
    for segment in segments:
        size, total = int(segment.inside.sum()), int(segment.among.sum())
        if not fewest <= size <= total - fewest:
            continue
        counts = np.array([segment.inside[numbers].sum() for numbers in members])
        totals = np.array([segment.among[numbers].sum() for numbers in members])
        chance = scipy.stats.hypergeom(total, totals, size)
        tails = np.minimum(chance.cdf(counts), chance.sf(counts - 1))
        contrasts += [
            Contrast(subject, segment, int(count), size, int(in_all - count), total - size, 2 * p)
            for subject, count, in_all, p in zip(complaints, counts, totals, tails, strict=True)
        ]
    return contrasts


def significant(contrasts: list[Contrast]) -> list[Contrast]:
    """Those within Bonferroni's bound for so many, surest first."""
    limit = ALPHA / max(1, len(contrasts))
    found = [contrast._replace(limit=limit) for contrast in contrasts if contrast.p <= limit]
    return sorted(found, key=lambda contrast: (contrast.p, not contrast.is_higher))
