"""Whether a column's dates start with the day, the month or the year."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import compress

import pandas as pd

from .days import Readings

LONG_RUN = 50
"""Dates that show their order, for each switch of the order within a column."""
MANY_YEARS = 5
"""A file that would span more, if read with the year last, has the year first."""

_NO_DOTS = re.compile(r"\d[-/] ?\d\d?[-/]")


def in_order(readings: Sequence[Readings], order: str) -> list[date | None]:
    """Each day in a given order: "dmy", "mdy" or "ymd"."""
    if order not in Readings._fields:
        raise ValueError(f"`date_order` is dmy, mdy or ymd, not {order!r}")
    return [getattr(own, order) for own in readings]


def infer_days(cells: Sequence[str], readings: Sequence[Readings], place: str) -> list[date | None]:
    """Dates such as 28/02/2022 show the order of day and month for those that leave it open.

    A column that was joined from several exports may have both orders. An open date then follows
    the dates around it, if the orders come in long runs, and is otherwise left unread.
    """
    if _has_year_first(dict(zip(cells, readings, strict=True)), place):
        readings = [Readings(x.ymd, x.ymd) if x.ymd else x for x in readings]
    is_open = [bool(dmy and mdy and dmy != mdy) for dmy, mdy, _ in readings]
    day_first = [bool(dmy) if bool(dmy) != bool(mdy) else None for dmy, mdy, _ in readings]
    shown = pd.Series(day_first, dtype="boolean")
    if not shown.count():
        # Nobody writes the month first with dots.
        if example := next((x for x in compress(cells, is_open) if _NO_DOTS.search(x)), None):
            raise ValueError(
                f"{place} leaves open whether the day or the month comes first, as in {example}. "
                "Give `date_order` dmy or mdy"
            )
        return in_order(readings, "dmy")
    before, after = shown.ffill().bfill(), shown.bfill().ffill()
    switches = (before != before.shift()).sum()
    is_known = ((before == after) & (LONG_RUN * switches <= shown.count())).tolist()
    is_day_first = before.tolist()
    days = [dmy or mdy for dmy, mdy, _ in readings]
    for row in compress(range(len(cells)), is_open):
        dmy, mdy, _ = readings[row]
        days[row] = (dmy if is_day_first[row] else mdy) if is_known[row] else None
    return days


def _has_year_first(readings: dict[str, Readings], place: str) -> bool:
    """In dates such as 24/05/17, the year is the end that varies less."""
    short = {cell: x for cell, x in readings.items() if x.ymd != (x.dmy or x.mdy)}
    if_first = [x.ymd.year for x in short.values() if x.ymd]
    if_last = [day.year for x in short.values() if (day := x.dmy or x.mdy)]
    if not if_first or len(if_first) < 0.9 * len(if_last):
        return False
    if len(if_last) < 0.9 * len(if_first):
        return True
    span_if_first, span_if_last = max(if_first) - min(if_first), max(if_last) - min(if_last)
    if span_if_last <= max(span_if_first, 1):
        return False
    if span_if_last <= MANY_YEARS:
        raise ValueError(
            f"{place} leaves open whether the year comes first or last, as in {next(iter(short))}. "
            "Give `date_order` ymd, dmy or mdy"
        )
    return True
