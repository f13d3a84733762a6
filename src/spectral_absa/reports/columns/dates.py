"""Each review's day, read without guessing."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from ...data.tables.columns import find_column
from .candidates import Records, cells_of, own_columns, unread_notes
from .date_columns import date_columns, holds_dates, names_date
from .day_order import in_order, infer_days
from .days import ANY_DAY, count_back, read_days

FEW = 0.1
"""A share of dates such as "yesterday" that a trend can do without."""


class Dates(NamedTuple):
    """A column of dates, and each record's day if it can be read.

    Attributes:
        unread: The cells that are filled but give no day.
        notes: Sentences for the reader of a report.
    """

    column: str
    days: list[date | None]
    unread: int
    notes: list[str]


def find_dates(
    records: Records,
    column: str | None,
    order: str | None,
    source: str,
    exported: date | None = None,
) -> Dates | None:
    """The dates in `column`, or else in the column that dates the reviews, if one does.

    Raises if `column` holds none, or if the dates need one of these:

    Args:
        order: "dmy", "mdy" or "ymd", where no date shows it.
        exported: The day from which "3 weeks ago" counts back, where no column gives it.
    """
    found = date_columns(records)
    notes = []
    if column is not None:
        column, is_named = find_column(own_columns(records), column, "date_column", source), True
        if not holds_dates(cells_of(records, column)):
            raise ValueError(f"{source}: {column!r} holds no dates; check `date_column`")
    elif found.review is not None:
        column, is_named = found.review, names_date(found.review)
        if found.total > 1:
            notes.append(f"Trends follow the column {column!r} (see `date_column`).")
    else:
        return None

    cells, place = cells_of(records, column), f"{source}: {column!r}"
    readings = read_days(cells, is_named)
    days = in_order(readings, order) if order else infer_days(cells, readings, place)
    if not order and any(x.dmy and not day for x, day in zip(readings, days, strict=True)):
        notes.append(f"{column!r} mixes day-first and month-first dates, so some can't be told.")

    undated = (row for row, own in enumerate(readings) if not any(own))
    if relative := [row for row in undated if count_back(cells[row], ANY_DAY)]:
        starts = [exported] * len(cells) if exported else _days_in(records, found.download, order)
        for row in relative:
            days[row] = count_back(cells[row], start) if (start := starts[row]) else None
        cause = f"has dates such as {cells[relative[0]]!r}, which count back from the export"
        if any(starts):
            notes.append(f"{column!r} {cause} on {max(filter(None, starts))}. They are rough.")
        elif len(relative) > FEW * sum(map(bool, cells)):
            raise ValueError(f"{place} {cause}. Give its day as `export_date`")
        else:
            notes.append(f"{column!r} {cause}. To read them, give its day as `export_date`.")

    unread = [cell for cell, day in zip(cells, days, strict=True) if cell and not day]
    return Dates(column, days, len(unread), notes + unread_notes(unread, column, "date"))


def _days_in(records: Records, column: str | None, order: str | None) -> Sequence[date | None]:
    """Each record's day in another column, if there is one and it leaves no doubt."""
    if column is not None:
        cells = cells_of(records, column)
        readings = read_days(cells, is_named=True)
        with suppress(ValueError):
            return in_order(readings, order) if order else infer_days(cells, readings, place="")
    return [None] * len(records)
