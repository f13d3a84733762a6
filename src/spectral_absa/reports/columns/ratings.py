"""Finding the reviewers' own rating among their columns."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from ...data.tables.columns import find_column, fold
from .candidates import (
    Records,
    cells_of,
    names_duration,
    names_version,
    own_columns,
    sample_of,
    unread_notes,
)
from .marks import Marks, read_marks
from .promoters import NetPromoterScore, asks_to_recommend, net_promoter_score
from .scales import Link, exceeds, is_gradual, link, mixes_five_and_ten, tone_of, without_codes

SAMPLE = 3000
"""The rows by which a column is chosen."""
MOST_LEVELS = 200
FEW_ROWS = 30
"""Fewer can't show that a column named as a rating is none."""
CLEAR, STRONG, CERTAIN = 0.3, 0.45, 0.75
"""Rank correlations."""

_PLAIN_NAME = re.compile("(review|reviewer|user|star)?(ratings?|stars?|score)|.*overall.*")
_NAME_ENDING = re.compile("(?<!ope)ratings?$|score$")


class Ratings(NamedTuple):
    """A column of ratings, and each record's if it has one.

    Attributes:
        values: On one scale, on which higher is better.
        unread: The cells that are filled but hold no rating.
        nps: From this column or another, if one asks "Would you recommend us?" from 0 to 10.
        notes: Sentences for the reader of a report.
        is_reversed: Whether the column itself has its best marks lowest.
    """

    column: str
    values: list[float | None]
    unread: int
    nps: NetPromoterScore | None
    notes: list[str]
    is_reversed: bool = False


class _Candidate(NamedTuple):
    """A column of numbers. It `is_declared` as ratings by its name, or by cells such as "4/5"."""

    column: str
    marks: pd.Series
    sentiment: Link
    is_declared: bool

    @property
    def strength(self) -> float:
        return abs(self.sentiment.correlation) if self.sentiment.is_real else 0


def find_ratings(records: Records, column: str | None, source: str) -> Ratings | None:
    """The ratings in `column`, or else in the column that is the overall rating, if one is.

    Raises if `column` holds none, or if marks out of 5 and out of 10 can't be told apart.
    """
    candidates, tone = _rating_columns(records), tone_of(records)
    notes = []
    if column is not None:
        column = find_column(own_columns(records), column, "rating_column", source)
        if not _candidate(column, records, tone, is_named=True):
            raise ValueError(f"{source}: {column!r} holds no ratings; check `rating_column`")
    elif candidates:
        column = _overall(candidates).column
        if len(candidates) > 1 or not _is_plain(column):
            notes.append(f"Ratings are those in {column!r} (see `rating_column`).")
    else:
        return None

    cells = cells_of(records, column)
    marks, scales = read_marks(cells, is_named=True)
    marks = without_codes(marks, tone)
    if not scales and mixes_five_and_ten(marks, tone):
        marks, scales = _join_scales(marks, tone, records, f"{source}: {column!r}")
    if len(scales) > 1:
        listed = " and ".join(f"out of {scale:g}" for scale in scales)
        notes.append(f"{column!r} has ratings {listed}. All are counted out of {scales[0]:g}.")
    sentiment = link(marks, tone)
    if is_reversed := sentiment.is_real and sentiment.correlation < 0:
        best, worst = marks.min(), marks.max()
        marks = best + worst - marks
        notes.append(
            f"In {column!r} a low mark is a good one. The report turns the scale round, so that "
            f"{best:g} counts as {worst:g} and a lower rating is a worse one."
        )
    unread = [cell for cell, mark in zip(cells, marks, strict=True) if cell and math.isnan(mark)]
    notes += unread_notes(unread, column, "rating on its scale")
    values = [None if math.isnan(mark) else mark for mark in marks]
    nps = _promoter_score(records, [column, *(x.column for x in candidates)], tone)
    return Ratings(column, values, len(unread), nps, notes, is_reversed)


def rating_like_columns(records: Records) -> set[str]:
    """The columns of ratings, overall or of a part. They follow from what a review says.

    One that is named as a rating counts even if it holds only labels, such as "Good".
    """
    named = {column for column in own_columns(records) if _is_named(column)}
    return named | {candidate.column for candidate in _rating_columns(records)}


def _is_plain(column: str) -> bool:
    """Whether a name is that of a rating, and of no part in particular."""
    return bool(_PLAIN_NAME.fullmatch(fold(column.rstrip(".").rpartition(".")[2])))


def _is_named(column: str) -> bool:
    return _is_plain(column) or asks_to_recommend(column) or bool(_NAME_ENDING.search(fold(column)))


def _rating_columns(records: Records) -> list[_Candidate]:
    """Those that go with the texts or are declared, and those that go with the best of them."""
    sample = sample_of(records, SAMPLE)
    tone = tone_of(sample)
    read = (_candidate(x, sample, tone, _is_named(x)) for x in own_columns(sample))
    numeric = [candidate for candidate in read if candidate]
    sure = [x for x in numeric if _is_believed(x) or _follows(x, tone)]
    if not sure:
        return []
    overall, names = _overall(sure), {x.column for x in sure}
    higher_is_better = overall.marks * (-1 if overall.sentiment.correlation < 0 else 1)
    return [x for x in numeric if x.column in names or _follows(x, higher_is_better)]


def _candidate(column: str, records: Records, tone: pd.Series, is_named: bool) -> _Candidate | None:
    """A column of which at least half the filled cells are numbers that could be marks."""
    cells = cells_of(records, column)
    if not is_named and (names_version(column) or len(set(cells)) > MOST_LEVELS):
        return None
    numbers, scales = read_marks(cells, is_named)
    if not 0 < sum(map(bool, cells)) <= 2 * numbers.count():
        return None
    marks = without_codes(numbers, tone)
    if 4 * marks.count() < numbers.count():  # ids, years or prices
        return None
    has_stars = any(star in cell for cell in set(cells) for star in "★⭐")
    has_scale = bool(scales) and {5, 10}.issuperset(scales) and marks.nunique() > len(scales)
    return _Candidate(column, marks, link(marks, tone), is_named or has_stars or has_scale)


def _is_believed(candidate: _Candidate) -> bool:
    """Whether a column is declared as ratings, and its content doesn't speak against that.

    A "score" beyond 10 or an "age rating" that has nothing to do with the texts is none.
    """
    column, marks = candidate.column, candidate.marks
    is_usual = marks.max() <= 10 and (_is_plain(column) or not _NAME_ENDING.search(fold(column)))
    is_possible = is_usual or marks.count() < FEW_ROWS or candidate.sentiment.is_real
    return candidate.is_declared and is_possible


def _follows(candidate: _Candidate, other: pd.Series) -> bool:
    """Whether a column is on a rating scale and goes with `other`, on which higher is better.

    Counts and delays fall as sentiment rises, so more is asked of a scale on which low is good.
    """
    marks = candidate.marks
    low, high = marks.min(), marks.max()
    has_steps = ((10 * marks).round(6).dropna() % 1 == 0).all() or candidate.is_declared
    if not has_steps or high - low < 2 or not (high <= 10 or high in (20, 100)):
        return False
    correlation, is_real = link(marks, other)
    may_be_reversed = low >= 1 and high <= 7 and not names_duration(candidate.column)
    is_clear = correlation >= CLEAR or (may_be_reversed and correlation <= -STRONG)
    return is_real and is_clear and (abs(correlation) >= CERTAIN or is_gradual(marks, other))


def _overall(candidates: Sequence[_Candidate]) -> _Candidate:
    """The rating that goes best with the texts, unless one that comes close is of the whole.

    That one has a plain name, or else is the one that each of the others goes with best.
    """
    strongest = max(x.strength for x in candidates)
    close = [x for x in candidates if x.strength >= strongest / 2]

    def nearest(candidate: _Candidate) -> str:
        others = (x for x in close if x is not candidate)
        return max(others, key=lambda x: abs(link(candidate.marks, x.marks).correlation)).column

    nearests = [nearest(x) for x in close] if strongest and 2 < len(close) <= 20 else []

    def rank(candidate: _Candidate) -> tuple[bool, bool, bool, float]:
        column = candidate.column
        is_hub = bool(nearests) and nearests.count(column) == len(close) - 1
        return "overall" in fold(column), _is_plain(column), is_hub, candidate.strength

    return max(close, key=rank)


def _join_scales(marks: pd.Series, tone: pd.Series, records: Records, place: str) -> Marks:
    """Marks out of 5 and out of 10 on the commoner scale, by a column such as their website."""
    for column in own_columns(records):
        groups = marks.groupby(cells_of(records, column))
        if groups.ngroups > marks.count() / 10:
            continue
        of_five = (groups.transform("max") <= 5) & (groups.transform("nunique") > 1)
        is_top = exceeds(tone[of_five & (marks == 5)], tone[(marks > 5) & (marks <= 7)])
        if is_top and not mixes_five_and_ten(marks.mask(of_five), tone):
            halved = marks.where(of_five, marks / 2)
            is_five_commoner = 2 * marks[of_five].count() >= marks.count()
            return Marks(halved, [5, 10]) if is_five_commoner else Marks(2 * halved, [10, 5])
    raise ValueError(
        f"{place} mixes ratings out of 5 with ratings out of 10, and no column tells them apart. "
        "Write each with its scale, as in 4/5"
    )


def _promoter_score(
    records: Records, columns: Sequence[str], tone: pd.Series
) -> NetPromoterScore | None:
    for column in filter(asks_to_recommend, columns):
        marks = without_codes(read_marks(cells_of(records, column), is_named=True).values, tone)
        if score := net_promoter_score(marks, column):
            return score
    return None
