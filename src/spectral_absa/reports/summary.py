"""Mentions counted by key point, topic or aspect, as data frames."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ..data.tables.rows import free_name
from ..data.terms import aspect_key, merge_plurals, opinion_key, polarity, sorted_labels
from .census import Census
from .overview import Overview
from .periods import PERIODS
from .reviews import ReportOptions, Reviews

FEW = 10
"""Fewer mentions than this are shown as uncertain."""
NO_DATE = "(no date)"


class Tally:
    """Counts of texts, errors and mentions, which hold no record. `table` gives them by aspect.

    Args:
        records: They are read more than once.
    """

    def __init__(self, records: Iterable[Mapping[str, Any]]) -> None:
        self.census = Census(records)
        self.texts = self.silent = self.errors = 0
        self.first_error: str | None = None
        self.overview: Overview | None = None
        """What to fix first, if the run looked for key points."""
        self._kinds: dict[tuple[str, str, str], int] = {}
        self._mentions, self._respondents = array("i"), array("i")
        respondents = iter(self.census.respondents.tolist())
        for record, reason in zip(records, self.census.reasons, strict=True):
            self._add_row(record)
            if not reason:
                self._add_review(record, next(respondents))

    def _add_row(self, record: Mapping[str, Any]) -> None:
        self.texts += 1
        if record.get("error"):
            self.errors += 1
            self.first_error = self.first_error or str(record["error"])
        elif not record["mentions"]:
            self.silent += 1

    def _add_review(self, record: Mapping[str, Any], respondent: int) -> None:
        for mention in record["mentions"]:
            kind = aspect_key(mention), mention["sentiment"], opinion_key(mention)
            self._mentions.append(self._kinds.setdefault(kind, len(self._kinds)))
            self._respondents.append(respondent)

    def table(self) -> pd.DataFrame:
        """A row for each aspect, most mentioned first. A review that is there again counts once."""
        kinds = pd.DataFrame(list(self._kinds), columns=["aspect", "sentiment", "opinion"])
        mentions = kinds.iloc[self._mentions.tolist()].assign(respondent=self._respondents.tolist())
        mentions["aspect"] = mentions["aspect"].map(merge_plurals(Counter(mentions["aspect"])))
        return _sentiment_table(mentions, ["aspect"]).reset_index()


def summarize(
    records: Iterable[Mapping[str, Any]],
    by: str | None = None,
    group: str | None = None,
    period: str | None = None,
    *,
    date_column: str | None = None,
    date_order: str | None = None,
    export_date: date | None = None,
) -> pd.DataFrame:
    """Count mentions: a row for each aspect, topic or key point, most mentioned first.

    Args:
        records: That were analysed already. Repeats, and rows with no text or no answer, are
            left out.
        by: "aspect", or "topic" or "key_point" for records that have those.
        group: A column, for each of whose values there are rows.
        period: Likewise for each "day", "week", "month", "quarter" or "year".
        date_column: By default it is found from the content.
        date_order: "dmy", "mdy" or "ymd", where the dates leave it open.
        export_date: The day from which dates such as "3 weeks ago" count back.

    Returns:
        The mentions, their number by label, net sentiment from -1 to 1 with its 95% interval, and
        the usual opinions. With any of `by`, `group` and `period`, also the `reviews` that raise
        it, their `share` of all in that group and period, and the `complaint_share`.
    """
    if by is None and group is None and period is None:
        return Tally(list(records)).table()
    if by not in (None, "aspect", "topic", "key_point"):
        raise ValueError(f"`by` must be 'aspect', 'topic' or 'key_point', not {by!r}")
    options = ReportOptions([group] if group else (), date_column, date_order, None, export_date)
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
    table = _sentiment_table(mentions, keys)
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


def _sentiment_table(mentions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Indexed by the `keys`, from rows with those, a sentiment, an opinion and a respondent."""
    by_label = mentions.groupby([*keys, "sentiment"]).size().unstack(fill_value=0)
    by_label = by_label[sorted_labels(by_label.columns)]
    words = mentions[mentions["opinion"] != ""].groupby([*keys, "opinion"]).size()
    words = words.sort_values(ascending=False, kind="stable").reset_index("opinion")
    commonest = words.groupby(keys)["opinion"].apply(list).to_dict()

    total = by_label.sum(axis=1).astype(int).rename("mentions")
    opinions = [commonest.get(key, [])[:5] for key in by_label.index]
    table = pd.concat([total, by_label, _net_sentiment(mentions, keys)], axis=1)
    table = table.assign(uncertain=total < FEW, opinions=opinions)
    *splits, subject = keys
    ascending = [*(True for _ in splits), False, True]
    return table.sort_values([*splits, "mentions", subject], ascending=ascending)


def _net_sentiment(mentions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """(positive - negative) / mentions, and its 95% interval. NaN if no label is either.

    What one person says goes together, so the interval is that of a ratio in a cluster sample.
    One wholly pleased and one wholly displeased person are added, each with as many mentions as
    the writer of an average one. They keep it wide where a few mentions all agree.
    """
    signs = {label: polarity(label) for label in mentions["sentiment"].unique()}
    signed = mentions.assign(sign=mentions["sentiment"].map(signs).astype(float))
    people = signed.groupby([*keys, "respondent"])["sign"]
    b, m = people.sum(), people.size()
    sums = pd.DataFrame({"b": b, "m": m, "bb": b * b, "bm": b * m, "mm": m * m}).groupby(keys).sum()
    net, added = sums.b / sums.m, sums.mm / sums.m
    centre = sums.b / (total := sums.m + 2 * added)
    squares = sums.bb - 2 * centre * sums.bm + centre**2 * sums.mm + 2 * added**2 * (1 + centre**2)
    margin = 1.96 * np.sqrt(squares) / total
    low, high = (centre - margin).clip(-1, net), (centre + margin).clip(net, 1)
    table = pd.DataFrame({"net": net, "net_low": low, "net_high": high})
    return table if any(signs.values()) else table * np.nan
