"""Finding the date column, and reading its dates without guessing."""

import logging
import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

import pandas as pd
from dateutil import parser

from ..data.records import OWN_KEYS
from ..data.tables.columns import find_column, fold
from ..data.tables.rows import is_blank

logger = logging.getLogger(__name__)

LONG_RUN = 50
"""Dates that show their order, for each switch of the order within a column."""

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


class Dates(NamedTuple):
    """A column of dates, and each record's day if it can be read."""

    column: str
    days: list[date | None]


def find_dates(
    records: Sequence[Mapping[str, Any]], column: str | None, order: str | None, source: str
) -> Dates | None:
    """The column of dates, if there is one. `order`, "dmy" or "mdy", says what no date shows."""
    sample = records[:1000]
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
    cells, is_named = [str(record.get(column)).strip() for record in records], _is_named(column)
    if not order:
        return Dates(column, _infer_days(cells, column, source))
    return Dates(column, [_parse(cell, order == "dmy", is_named) for cell in cells])


def _is_named(column: str) -> bool:
    return bool(_DATE_NAME.search(fold(column)))


def _may_hold_dates(column: str) -> bool:
    return fold(column).endswith("date") or not _NO_DATE_NAME.search(fold(column))


def _holds_dates(column: str, sample: Sequence[Mapping[str, Any]], share: float) -> bool:
    cells = [str(row[column]).strip() for row in sample if not is_blank(row.get(column))]
    is_named = _is_named(column)
    dated = [x for x in cells if _parse(x, True, is_named) or _parse(x, False, is_named)]
    return len(dated) > share * len(cells)


def _infer_days(cells: list[str], column: str, source: str) -> list[date | None]:
    """Dates such as 28/02/2022 show the order of day and month for those that leave it open.

    A column that was joined from several exports may have both orders. An open date then follows
    the dates around it, if the orders come in long runs, and is otherwise left unread.
    """
    is_named = _is_named(column)
    readings = [(_parse(x, True, is_named), _parse(x, False, is_named)) for x in cells]
    is_open = [bool(dmy and mdy and dmy != mdy) for dmy, mdy in readings]
    day_first = [bool(dmy) if bool(dmy) != bool(mdy) else None for dmy, mdy in readings]
    shown = pd.Series(day_first, dtype="boolean")
    if not shown.count():
        # Nobody writes the month first with dots.
        if example := next((x for x in compress(cells, is_open) if "." not in x[:3]), None):
            raise ValueError(
                f"{source}: does the day or the month come first in {column!r}, as in {example}? "
                "Give `date_order` dmy or mdy"
            )
        return [dmy for dmy, _ in readings]
    before, after = shown.ffill().bfill(), shown.bfill().ffill()
    switches = (before != before.shift()).sum()
    is_known = (before == after) & (LONG_RUN * switches <= shown.count())
    days = [dmy or mdy for dmy, mdy in readings]
    for row in compress(range(len(cells)), is_open):
        days[row] = readings[row][0 if before[row] else 1] if is_known[row] else None
    if switches:
        unread = sum(day is None for day in compress(days, is_open))
        logger.info("%r mixes day-first and month-first dates; %d can't be told", column, unread)
    return days


@lru_cache(4096)
def _parse(cell: str, day_first: bool, named: bool) -> date | None:
    """Bare numbers count only in a column that is `named` like a date."""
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
