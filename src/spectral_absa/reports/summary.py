"""Mentions counted by key point, topic or aspect, as data frames."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..data.tables.rows import free_name
from ..data.terms import opinion_key, polarity
from .periods import PERIODS
from .reviews import ReportOptions, Reviews
from .tally import FEW, Tally, net_sentiment

Splits = Mapping[str, Sequence[str | None]]
"""For each further column of a table, each review's value."""

NO_DATE = "(no date)"


@dataclass
class Cell:
    """The mentions behind one row of a table."""

    sentiments: Counter[str] = field(default_factory=Counter)
    opinions: Counter[str] = field(default_factory=Counter)
    reviews: set[int] = field(default_factory=set)
    complaining: set[int] = field(default_factory=set)


def summarize(
    records: Iterable[Mapping[str, Any]],
    by: str | None = None,
    group: str | None = None,
    period: str | None = None,
    *,
    date_column: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """Count mentions: a row for each aspect, topic or key point, most mentioned first.

    Args:
        records: That were analysed already.
        by: "aspect", or "topic" or "key_point" for records that have those.
        group: A column, for each of whose values there are rows.
        period: Likewise for each "day", "week", "month", "quarter" or "year".
        date_column: By default it is found from the content.
        date_order: "dmy" or "mdy", where the dates leave it open.

    Returns:
        The mentions, their number by label, net sentiment from -1 to 1 with its 95% interval, and
        the usual opinions. With any of `by`, `group` and `period`, also the `reviews` that raise
        it, their `share` of all in that group and period, and the `complaint_share`.
    """
    if by is None and group is None and period is None:
        return Tally(records).table()
    if by not in (None, "aspect", "topic", "key_point"):
        raise ValueError(f"`by` must be 'aspect', 'topic' or 'key_point', not {by!r}")
    reviews = Reviews(
        records, ReportOptions([group] if group else (), date_column, date_order), "records"
    )
    mentions = [mention for record in reviews.records for mention in record["mentions"]]
    if by and mentions and not any(by in mention for mention in mentions):
        raise ValueError(
            f"the mentions have no {by.replace('_', ' ')}s; "
            "give them some with Topics.discover(records).assign(records)"
        )
    splits = (reviews.groups if group else {}) | (period_split(reviews, period) if period else {})
    return breakdown(reviews, by or "aspect", splits)


def period_split(reviews: Reviews, period: str) -> dict[str, list[str]]:
    """Each review's period."""
    if period not in PERIODS:
        raise ValueError(f"`period` must be one of {', '.join(PERIODS)}, not {period!r}")
    if not reviews.dates:
        raise ValueError("no column holds dates; name it as `date_column`")
    return {"period": [PERIODS[period](day) if day else NO_DATE for day in reviews.days]}


def breakdown(reviews: Reviews, by: str, splits: Splits) -> pd.DataFrame:
    """A row for each key point, topic or aspect, within each combination of the `splits`."""
    parts = list(zip(*splits.values(), strict=True)) or [()] * len(reviews)
    cells: dict[tuple[Any, ...], Cell] = defaultdict(Cell)
    for number, (record, part) in enumerate(zip(reviews.records, parts, strict=True)):
        for mention in record["mentions"]:
            cell = cells[(*part, reviews.subject(mention, by))]
            cell.sentiments[mention["sentiment"]] += 1
            cell.opinions.update(filter(None, [opinion_key(mention)]))
            cell.reviews.add(number)
            cell.complaining.update([number] if polarity(mention["sentiment"]) < 0 else [])

    found = {label for cell in cells.values() for label in cell.sentiments}
    labels, sizes = sorted(found, key=lambda label: (-polarity(label), label)), Counter(parts)

    def row(key: tuple[Any, ...]) -> list[Any]:
        cell, size = cells[key], sizes[key[:-1]]
        mentions = cell.sentiments.total()
        net = net_sentiment(cell.sentiments) if any(map(polarity, labels)) else [math.nan] * 3
        usual = sorted(cell.opinions, key=lambda word: (-cell.opinions[word], word))[:5]
        shares = len(cell.reviews), len(cell.reviews) / size, len(cell.complaining) / size
        return [
            *key,
            mentions,
            *(cell.sentiments[x] for x in labels),
            *net,
            mentions < FEW,
            usual,
            *shares,
        ]

    order = sorted(cells, key=lambda key: (key[:-1], -cells[key].sentiments.total(), key[-1]))
    ours = [by, "mentions", *labels, "net", "net_low", "net_high", "uncertain", "opinions"]
    ours += ["reviews", "share", "complaint_share"]
    return pd.DataFrame(map(row, order), columns=[*(free_name(x, ours) for x in splits), *ours])
