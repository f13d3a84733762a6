"""Mentions counted by key point, topic or aspect, as data frames."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..data.language import looks_foreign
from ..data.tables.rows import free_name
from ..data.terms import aspect_key, merge_plurals, opinion_key, polarity, sorted_labels
from .overview import Overview
from .periods import PERIODS
from .reviews import ReportOptions, Reviews

FEW = 10
"""Fewer mentions than this are shown as uncertain."""
NO_DATE = "(no date)"


class Tally:
    """Counts of texts, errors and mentions, which hold no record. `table` gives them by aspect."""

    def __init__(self, records: Iterable[Mapping[str, Any]] = ()) -> None:
        self.texts = self.silent = self.foreign = self.errors = 0
        self.first_error: str | None = None
        self.overview: Overview | None = None
        """What to fix first, if the run looked for key points."""
        self._mentions: Counter[tuple[str, str, str]] = Counter()
        for record in records:
            self.add(record)

    def add(self, record: Mapping[str, Any]) -> None:
        """Count one record."""
        self.texts += 1
        self.foreign += looks_foreign(record["text"])
        if record.get("error"):
            self.errors += 1
            self.first_error = self.first_error or str(record["error"])
        elif not record["mentions"]:
            self.silent += 1
        for mention in record["mentions"]:
            self._mentions[aspect_key(mention), mention["sentiment"], opinion_key(mention)] += 1

    def table(self) -> pd.DataFrame:
        """A row for each aspect, most mentioned first."""
        rows = [(*key, count) for key, count in self._mentions.items()]
        counts = pd.DataFrame(rows, columns=["aspect", "sentiment", "opinion", "count"])
        names = merge_plurals(counts.groupby("aspect", sort=False)["count"].sum().to_dict())
        counts["aspect"] = counts["aspect"].map(names)
        return _sentiment_table(counts, ["aspect"]).reset_index()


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
    options = ReportOptions([group] if group else (), date_column, date_order)
    reviews = Reviews(records, options, "records")
    mentions = [mention for record in reviews.records for mention in record["mentions"]]
    if by and mentions and not any(by in mention for mention in mentions):
        raise ValueError(
            f"the mentions have no {by.replace('_', ' ')}s; "
            "give them some with Topics.discover(records).assign(records)"
        )
    if not group:
        return breakdown(reviews, by or "aspect", period=period)
    [column] = reviews.groups
    table = breakdown(reviews, by or "aspect", column, period)
    return table.rename(columns={"group": free_name(column, table.columns[1:])})


def breakdown(
    reviews: Reviews, by: str, group: str | None = None, period: str | None = None
) -> pd.DataFrame:
    """A row for each key point, topic or aspect, within each "group" and "period" if given."""
    segments = pd.DataFrame(index=range(len(reviews)))
    if group:
        segments["group"] = reviews.groups[group]
    if period:
        segments["period"] = _periods(reviews, period)
    splits = list(segments)
    segments["size"] = segments.groupby(splits).transform("size") if splits else len(reviews)

    mentions, keys = reviews.mentions.join(segments, on="review"), [*splits, by]
    mentions["complaining_review"] = mentions["review"].where(mentions["polarity"] < 0)
    rows = mentions.groupby(keys)
    table = _sentiment_table(mentions.assign(count=1), keys)
    table["reviews"] = rows["review"].nunique()
    table["share"] = table["reviews"] / rows["size"].first()
    table["complaint_share"] = rows["complaining_review"].nunique() / rows["size"].first()
    return table.reset_index()


def _periods(reviews: Reviews, period: str) -> list[str]:
    if period not in PERIODS:
        raise ValueError(f"`period` must be one of {', '.join(PERIODS)}, not {period!r}")
    if not reviews.dates:
        raise ValueError("no column holds dates; name it as `date_column`")
    return [PERIODS[period](day) if day else NO_DATE for day in reviews.days]


def _sentiment_table(counts: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Indexed by the `keys`, from rows that have those, a sentiment, an opinion and a count."""
    by_label = counts.groupby([*keys, "sentiment"])["count"].sum().unstack(fill_value=0)
    by_label = by_label[sorted_labels(by_label.columns)]
    words = counts[counts["opinion"] != ""].groupby([*keys, "opinion"])["count"].sum()
    words = words.sort_values(ascending=False, kind="stable").reset_index("opinion")
    commonest = words.groupby(keys)["opinion"].apply(list).to_dict()

    total = by_label.sum(axis=1).astype(int).rename("mentions")
    opinions = [commonest.get(key, [])[:5] for key in by_label.index]
    rest = _net_sentiment(by_label).assign(uncertain=total < FEW, opinions=opinions)
    table = pd.concat([total, by_label, rest], axis=1)
    *splits, subject = keys
    ascending = [*(True for _ in splits), False, True]
    return table.sort_values([*splits, "mentions", subject], ascending=ascending)


def _net_sentiment(by_label: pd.DataFrame) -> pd.DataFrame:
    """(positive - negative) / mentions, and its 95% interval. NaN if no label is either.

    The interval is the normal one after adding one positive and one negative mention, which keeps
    it wide where a few mentions all agree.
    """
    signs = np.array([polarity(label) for label in by_label])
    total, balance, polar = by_label.sum(axis=1), by_label @ signs, by_label @ abs(signs)
    net, centre = balance / total, balance / (total + 2)
    margin = 1.96 * np.sqrt(((polar + 2) / (total + 2) - centre**2) / (total + 2))
    low, high = (centre - margin).clip(-1, net), (centre + margin).clip(net, 1)
    table = pd.DataFrame({"net": net, "net_low": low, "net_high": high})
    return table if signs.any() else table * np.nan
