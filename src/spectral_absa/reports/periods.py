"""Days to the periods that trends are counted in."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta

import numpy as np

PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(days=day.weekday())).isoformat(),
    "month": lambda day: f"{day.year:04}-{day.month:02}",
    "quarter": lambda day: f"{day.year:04} Q{(day.month + 2) // 3}",
    "year": lambda day: f"{day.year:04}",
}
"""Each gives a day's period, under a name that sorts. A week is named after its Monday."""


def fitting_period(days: Iterable[date], most: int = 24) -> str:
    """The shortest period of which the days fall into no more than `most`."""
    distinct = set(days)
    return next((x for x, name in PERIODS.items() if len(set(map(name, distinct))) <= most), "year")


def usual_days(days: Sequence[date]) -> tuple[date, date]:
    """The first and last day but for strays, such as a blank that was stored as 1970.

    A stray lies further from the middle eight tenths than three times their span, and a year.
    """
    low, high = np.quantile([day.toordinal() for day in days], [0.1, 0.9], method="nearest")
    reach = max(3 * (high - low), 365)
    usual = [day for day in days if low - reach <= day.toordinal() <= high + reach]
    return min(usual), max(usual)
