"""Finding the date column, and reading its dates without guessing."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import islice
from typing import Any

from dateutil import parser

from ..data.records import OWN_KEYS
from ..data.tables.columns import find_column, fold
from ..data.tables.rows import is_blank

logger = logging.getLogger(__name__)

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?)(?!\d)|$)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d.])")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_DATE_NAME = re.compile("(?<!up)date|time|day$|created|posted|submitted|published|updated")
_NO_DATE_NAME = re.compile(
    "version|build|firmware|release$|duration|elapsed|spent|taken|seconds|minutes|hours|days"
    "|(play|wait|waiting|response|handle|handling|load|run|watch|up|life|resolution)time|timeto|timeon"
)
_VERSION = re.compile(r"(\d\.\d\d?|\d\d?\.\d)\.\d\d$")
"""With dots and a year of two digits, people pad the day and the month."""


@dataclass(frozen=True)
class Dates:
    """A column of dates, and the order of its days and months."""

    column: str
    day_first: bool

    def read(self, record: Mapping[str, Any]) -> date | None:
        """A record's day, if it can be read."""
        return _parse(str(record.get(self.column)), self.day_first, _is_named(self.column))


def find_dates(
    records: Iterable[Mapping[str, Any]], column: str | None, order: str | None, source: str
) -> Dates | None:
    """The column of dates and how to read it, if there is one.

    Args:
        records: Iterated twice.
        order: "dmy" or "mdy". Needed only if no date in the column settles it.
    """
    sample = list(islice(records, 1000))
    names = list(dict.fromkeys(name for row in sample for name in row if name not in OWN_KEYS))
    if column is not None:
        column = find_column(names, column, "date_column", source)
        if not _holds_dates(column, sample, share=0):
            raise ValueError(f"{source}: {column!r} holds no dates; check date_column")
    elif dated := [
        name for name in names if _may_hold_dates(name) and _holds_dates(name, sample, share=0.6)
    ]:
        column = max(dated, key=_is_named)
        if len(dated) > 1:
            logger.info("Trends follow the column %r (see `date_column`)", column)
    else:
        return None
    return Dates(column, order == "dmy" if order else _is_day_first(records, column, source))


def _is_named(column: str) -> bool:
    return bool(_DATE_NAME.search(fold(column)))


def _may_hold_dates(column: str) -> bool:
    return fold(column).endswith("date") or not _NO_DATE_NAME.search(fold(column))


def _holds_dates(column: str, sample: list[Mapping[str, Any]], share: float) -> bool:
    filled = [row for row in sample if not is_blank(row.get(column))]
    dated = sum(any(Dates(column, first).read(row) for first in (True, False)) for row in filled)
    return dated > share * len(filled)


def _is_day_first(records: Iterable[Mapping[str, Any]], column: str, source: str) -> bool:
    proof: dict[bool, str] = {}
    doubtful = None
    for record in records:
        if match := _YEAR_LAST.match(str(record.get(column)).strip()):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                proof[first > 12] = match[0]
            elif first != second and match[2] != ".":  # nobody writes the month first with dots
                doubtful = match[0]
    if len(proof) == 2 or (doubtful and not proof):
        example = " and ".join(proof.values()) or doubtful
        raise ValueError(
            f"{source}: does the day or the month come first in {column!r}, as in {example}? "
            "Give `date_order` dmy or mdy"
        )
    return next(iter(proof), True)


@lru_cache(4096)
def _parse(cell: str, day_first: bool, named: bool) -> date | None:
    """Bare numbers count only in a column that is `named` like a date."""
    cell = cell.strip()
    if _VERSION.match(cell) and not named:
        return None
    try:
        if match := _YEAR_FIRST.match(cell):
            is_day = bool(match[3]) or named or "-" in cell
            return date(int(match[1]), int(match[2]), int(match[3] or 1)) if is_day else None
        if match := _YEAR_LAST.match(cell):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            year = int(match[4]) if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
            return date(year, int(month), int(day))
        if named and re.fullmatch(r"\d+(\.\d+)?", cell):
            return _from_number(float(cell))
        if len(cell) < 50 and _MONTH.search(cell):
            found = parser.parse(cell, default=datetime(1, 1, 1), ignoretz=True).date()
            return found if found.year > 1900 else None
    except (ValueError, OverflowError):
        pass
    return None


def _from_number(number: float) -> date | None:
    if 20_000 < number < 80_000:  # Excel's days
        return date(1899, 12, 30) + timedelta(days=number)
    if 19_000_000 < number < 21_000_000:
        return datetime.strptime(str(int(number)), "%Y%m%d").date()
    seconds = number / 1000 if number > 1e11 else number
    return date(1970, 1, 1) + timedelta(seconds=seconds) if 3e8 < seconds < 5e9 else None
