"""Which columns hold dates, and which of them dates the review and not a reply or a download."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pandas as pd

from ...data.tables.columns import count_words, fold
from .candidates import Records, cells_of, names_duration, names_version, own_columns, sample_of
from .day_order import in_order, infer_days
from .days import ANY_DAY, count_back, read_days

SAMPLE, GLANCE = 500, 20
"""The rows by which a column is chosen, and the cells by which most are ruled out."""
DATED = 0.6
"""The share of a column's filled cells that must be dates."""
OLDEST = date(1995, 1, 1)
"""Dates that are mostly older are those of birth."""

_DATE_NAME = re.compile("(?<!up)date|time|day$|created|posted|submitted|published|updated")
_REVIEW_NAME = re.compile("review|created|posted|submitted|published|^date$")
_REPLY_NAME = re.compile("repl[yi]|respon|answer")
_DOWNLOAD_NAME = re.compile("scrap|crawl|download|export")
_ONE_SMALL_NUMBER = re.compile(r"\D{0,20}\d\d?\D{0,20}")


class DateColumns(NamedTuple):
    """The column that dates the reviews, one that dates their download, and how many there are."""

    review: str | None
    download: str | None
    total: int


class _Candidate(NamedTuple):
    """A sample's days as ordinals, by row. Where it `is_relative`, only their gaps are true."""

    column: str
    days: pd.Series
    is_relative: bool

    @property
    def span(self) -> float:
        return self.days.max() - self.days.min()

    def lead_over(self, other: "_Candidate") -> float:
        """The days by which it usually comes before the other; 0 if that can't be told."""
        gaps = (other.days - self.days).dropna()
        return 0 if self.is_relative or other.is_relative or gaps.empty else gaps.median()


def date_columns(records: Records) -> DateColumns:
    """Judged by a sample of the records."""
    sample = sample_of(records, SAMPLE)
    candidates = [x for column in own_columns(sample) if (x := _candidate(column, sample))]
    downloads = [x.column for x in candidates if _is_download(x, candidates)]
    choices = [x for x in candidates if x.column not in downloads] or candidates
    review = max(choices, key=lambda x: _rank(x, choices)).column if choices else None
    return DateColumns(review, next(iter(downloads), None), len(candidates))


def names_date(column: str) -> bool:
    """Whether a column's name says that it holds dates."""
    return bool(_DATE_NAME.search(fold(column)))


def holds_dates(cells: Sequence[str]) -> bool:
    """Whether half the distinct cells of a column that a user named are dates, at a glance."""
    glance = _glance(list(dict.fromkeys(cells)))
    days = zip(_guess_days(glance, is_named=True), glance, strict=True)
    return 0 < len(glance) <= 2 * sum(bool(day or count_back(x, ANY_DAY)) for day, x in days)


def _glance(cells: Sequence[str]) -> list[str]:
    filled = list(filter(None, cells))
    return filled[:: 1 + len(filled) // GLANCE]


def _candidate(column: str, sample: Records) -> _Candidate | None:
    """A column of which most filled cells are dates. Only one that looks so is read."""
    if (names_version(column) or names_duration(column)) and not fold(column).endswith("date"):
        return None
    cells, is_named = cells_of(sample, column), names_date(column)
    glance = _glance(cells)
    if not is_named and 3 * sum(any(map(str.isdigit, x)) for x in glance) <= len(glance):
        return None
    counts = [x for x in glance if _ONE_SMALL_NUMBER.fullmatch(x) and 1 < count_words(x) <= 5]
    may_count_back = "date" in fold(column) or 4 * len(counts) > len(glance)
    dated = sum(map(bool, _guess_days(glance, is_named)))
    relative = sum(bool(count_back(x, ANY_DAY)) for x in glance) if may_count_back else 0
    if 2 * (dated + relative) <= DATED * len(glance):
        return None
    days = _guess_days(cells, is_named)
    if relative:
        days = [day or count_back(cell, ANY_DAY) for day, cell in zip(days, cells, strict=True)]
    ordinals = pd.Series({row: day.toordinal() for row, day in enumerate(days) if day})
    if len(ordinals) <= DATED * sum(map(bool, cells)) or ordinals.median() < OLDEST.toordinal():
        return None
    return _Candidate(column, ordinals, is_relative=relative > dated)


def _guess_days(cells: Sequence[str], is_named: bool) -> list[date | None]:
    """Day first where the order is open, which is near enough to compare columns."""
    readings = read_days(cells, is_named)
    try:
        days = infer_days(cells, readings, place="")
    except ValueError:
        days = in_order(readings, "dmy")
    return [day or own.dmy for day, own in zip(days, readings, strict=True)]


def _is_download(candidate: _Candidate, candidates: Sequence[_Candidate]) -> bool:
    """A download fills every row within a few days, after the reviews."""
    is_brief_and_last = any(
        len(candidate.days) >= len(other.days)
        and candidate.span < min(14, other.span / 3)
        and other.lead_over(candidate) >= 0
        for other in candidates
    )
    is_named = bool(_DOWNLOAD_NAME.search(fold(candidate.column)))
    return not candidate.is_relative and (is_named or is_brief_and_last)


def _rank(candidate: _Candidate, candidates: Sequence[_Candidate]) -> tuple[float, ...]:
    """What speaks for a column as the review's, the weightiest first.

    A reply comes after its review, and not to all. An account was opened long before.
    """
    name, days = fold(candidate.column), candidate.days
    filled = len(days) / max(len(x.days) for x in candidates)
    is_long_before = any(candidate.lead_over(x) > 365 for x in candidates if x.days.nunique() > 10)
    has_exact_twin = candidate.is_relative and any(
        not x.is_relative and len(x.days) >= len(days) and (x.days - days).std() < days.std() / 2
        for x in candidates
    )
    has_only_months = all(date.fromordinal(day).day == 1 for day in days)
    return (
        not _REPLY_NAME.search(name),
        not is_long_before and not has_exact_twin,
        filled > 0.5 and bool(_REVIEW_NAME.search(name)),
        filled > 0.9,
        not candidate.is_relative and not has_only_months,
        min(candidate.lead_over(x) for x in candidates),
        names_date(name),
    )
