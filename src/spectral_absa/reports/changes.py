"""What the latest update's reviews complain of, against those before: new, grown or gone."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from .confounds import Confounds
from .contrasts import Contrast, Segment, Subject, all_contrasts, significant
from .reviews import Reviews

FEWEST_REVIEWS = 3
"""That a complaint needs to be tested, and in the update to be worth watching."""
WATCHED = 0.05
"""The p-value, with no allowance for the other comparisons, up to which a rise is."""
MOST_WATCHED = 3

NEW, GREW, FELL, GONE, WATCH = "new", "grew", "fell", "went away", "to watch"


class Change(NamedTuple):
    """`word` is NEW, GREW, FELL or GONE if it is more than chance, and else WATCH."""

    word: str
    contrast: Contrast


def find_changes(
    reviews: Reviews, complaints: Mapping[Subject, Collection[int]], confounds: Confounds
) -> list[Change]:
    """The sure changes, surest first, and then a few rises of key points that may be chance.

    The latest reviews are compared with all before, which shows a slow change, and with the
    update before, which shows the end of a short trouble. By that an old change isn't told again.
    """
    if len(turns := np.unique(updates := reviews.updates)) < 2:
        return []
    is_latest, name = updates == turns[-1], "In the latest update"
    segments = [Segment(name, "before", is_latest, updates >= 0)]
    if len(turns) > 2:
        segments.append(Segment(name, "in the one before", is_latest, updates >= turns[-2]))
    tested = {x: own for x, own in complaints.items() if len(own) >= FEWEST_REVIEWS}
    contrasts = all_contrasts(segments, tested, fewest=1)
    with_all = {x.subject: x for x in contrasts if x.segment is segments[0]}
    with_last = {x.subject: x for x in contrasts if x.segment is segments[-1]}

    sure: dict[Subject, Change] = {}
    for contrast in significant(contrasts):
        subject = contrast.subject
        if subject in sure or _direction(contrast) != _direction(with_last[subject]):
            continue
        if not confounds.explain(contrast):
            sure[subject] = Change(_word(contrast, with_all[subject]), contrast)
    rises = (x for x in with_all.values() if x.subject not in sure and x.is_higher)
    watched = _watched((x for x in rises if with_last[x.subject].is_higher), confounds)
    return [*sure.values(), *(Change(WATCH, contrast) for contrast in watched)]


def _direction(contrast: Contrast) -> int:
    inside, rest = (
        contrast.complaints / contrast.size,
        contrast.other_complaints / contrast.other_size,
    )
    return (inside > rest) - (inside < rest)


def _word(contrast: Contrast, with_all: Contrast) -> str:
    if contrast.is_higher:
        return GREW if with_all.other_complaints else NEW
    return FELL if contrast.complaints else GONE


def _watched(rises: Iterable[Contrast], confounds: Confounds) -> list[Contrast]:
    """A problem's first few reviews can't be told from chance, and mustn't be hidden for that."""
    points = (x for x in rises if x.subject.by == "key_point" and x.complaints >= FEWEST_REVIEWS)
    odd = (x for x in points if x.p <= WATCHED or not x.other_complaints)
    pairs = [(x, confounds.among_the_firm(x)) for x in odd]
    pairs.sort(key=lambda pair: (pair[1].p, pair[0].p))
    return [x for x, firm in pairs if firm.is_higher and firm.complaints > 1][:MOST_WATCHED]
