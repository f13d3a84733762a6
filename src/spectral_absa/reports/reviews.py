"""Records with what a report needs of their columns: a date, a rating and groups."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date
from functools import cache, cached_property
from itertools import compress
from sys import intern
from typing import Any

import numpy as np
import pandas as pd

from ..data.records import OWN_KEYS, UPDATE, is_request, update_number
from ..data.spellings import label_key
from ..data.tables.columns import find_column, fold
from ..data.tables.rows import is_blank
from ..data.terms import aspect_key, merge_plurals, opinion_key, polarity
from ..data.views import View, derived, listed
from .census import NON_ANSWER, REPEAT, Census
from .columns.dates import Dates, find_dates
from .columns.ratings import Ratings, find_ratings, rating_like_columns

logger = logging.getLogger(__name__)

MOST_GROUPS = 200
BLANK = "(blank)"
NO_TOPIC = "(no topic)"
NO_KEY_POINT = "(no key point)"


@dataclass(frozen=True)
class ReportOptions:
    """Which columns a report uses. What is left out is found from the content.

    Attributes:
        groups: Columns to compare by. By default, all in which a few values recur.
        date_column: For the trends.
        date_order: "dmy", "mdy" or "ymd", where the dates leave it open.
        rating_column: The reviewers' own stars or marks.
        export_date: The day from which dates such as "3 weeks ago" count back.
    """

    groups: Sequence[str] = ()
    date_column: str | None = None
    date_order: str | None = None
    rating_column: str | None = None
    export_date: date | None = None


class Reviews:
    """Records, which may stay on disk. What their columns show is worked out when first needed.

    Attributes:
        rows: All the records that were given.
        records: Those that count as reviews, as the `census` has it. A review's number is its
            place among these.
        updates: (reviews,) The number of the update that added each, or 0.
    """

    def __init__(
        self, records: Iterable[Mapping[str, Any]], options: ReportOptions, name: str
    ) -> None:
        self.rows, self.options, self.name = listed(records), options, name
        self.census = Census(self.rows)
        rows, counted = self.rows, self.census.counted.tolist()
        self.records = derived(rows, lambda review: rows[counted[review]], len(counted))
        self._row_cells = list(map(_outline, rows)) if isinstance(rows, View) else rows
        self._cells = [self._row_cells[number] for number in counted]
        self.updates = np.array([update_number(record) for record in self._cells], int)

    def __len__(self) -> int:
        return len(self.records)

    def check(self) -> None:
        """Raise if the options don't fit the columns, or the dates need one."""
        _ = self.dates, self.rating, self.groups

    def ignore_unclear_columns(self) -> None:
        """Go on without dates or ratings that are ambiguous."""
        for column, use in ("dates", "trends"), ("rating", "ratings"):
            try:
                getattr(self, column)
            except ValueError as error:
                logger.warning("No %s are shown. %s", use, error)
                setattr(self, column, None)

    @property
    def notes(self) -> list[str]:
        """What a reader needs to know of the counts, in sentences."""
        notes = [note for found in (self.dates, self.rating) if found for note in found.notes]
        nps = self.rating and self.rating.nps
        return [*filter(None, [str(self.census), self.latest_update, nps and str(nps)]), *notes]

    @property
    def latest_update(self) -> str:
        """How many reviews it added, in words. Empty where there was none."""
        added = int((self.updates == self.updates.max(initial=0)).sum())
        if added == len(self):
            return ""
        return f"The latest update added {added:,} of these {len(self):,} reviews."

    @cached_property
    def columns(self) -> list[str]:
        """The user's own."""
        names = dict.fromkeys(name for record in self._row_cells for name in record)
        return [name for name in names if name not in OWN_KEYS]

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """A row for each, with its `review`, its own `number` within that, and its `respondent`."""
        rows = [
            (review, number, *_mention_cells(mention))
            for review, record in enumerate(self.records)
            for number, mention in enumerate(record["mentions"])
        ]
        columns = ["aspect", "opinion", "topic", "key_point", "sentiment", "polarity", "request"]
        mentions = pd.DataFrame(rows, columns=["review", "number", *columns])
        mentions["aspect"] = mentions["aspect"].map(merge_plurals(Counter(mentions["aspect"])))
        mentions = mentions.astype({"aspect": str, "review": int})  # even if there are none
        return mentions.assign(respondent=self.census.respondents[mentions["review"]])

    def by_subject(self, by: str, sign: int) -> dict[str, set[int]]:
        """For each "key_point", "topic" or "aspect", the reviews that fault (-1) or praise it."""
        mentions = self.mentions[self.mentions["polarity"] == sign]
        return mentions.groupby(by)["review"].agg(set).to_dict()

    @cached_property
    def dates(self) -> Dates | None:
        """The column of dates, if there is one."""
        column, order = self.options.date_column, self.options.date_order
        return find_dates(self._distinct, column, order, self.name, self.options.export_date)

    @cached_property
    def rating(self) -> Ratings | None:
        """The column of ratings, if there is one."""
        return find_ratings(self._distinct, self.options.rating_column, self.name)

    @cached_property
    def days(self) -> list[date | None]:
        """Each review's."""
        return self._of_reviews(self.dates.days) if self.dates else [None] * len(self)

    @cached_property
    def ratings(self) -> list[float | None]:
        """Each review's."""
        return self._of_reviews(self.rating.values) if self.rating else [None] * len(self)

    @property
    def ratings_of_non_answers(self) -> list[float | None]:
        """Those of people who were asked and had nothing to say."""
        return self._of_reviews(self.rating.values, NON_ANSWER) if self.rating else []

    @cached_property
    def outcomes(self) -> set[str]:
        """The columns of marks, which follow from what a review says."""
        return rating_like_columns(self._distinct) | {self.rating.column if self.rating else ""}

    @cached_property
    def _distinct(self) -> list[Mapping[str, Any]]:
        """All rows but the repeats. Stars without a text are a rating too."""
        rows = compress(self._row_cells, self.census.reasons != REPEAT)
        # An update's number is neither a rating nor a date.
        return [{key: x[key] for key in x if key != UPDATE} if UPDATE in x else x for x in rows]

    def _of_reviews(self, values: Sequence[Any], reason: str = "") -> list[Any]:
        """From a value for each distinct row, those of the reviews or of rows that are left out."""
        reasons = self.census.reasons
        return list(compress(values, reasons[reasons != REPEAT] == reason))

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """For each column to compare by, each review's value. Names come before ids."""
        named = [find_column(self.columns, x, "group", self.name) for x in self.options.groups]
        columns = named or sorted(filter(self._has_groups, self.columns), key=_is_id)
        return {x: self._values(x) for x in columns}

    def _values(self, column: str) -> list[str]:
        """Each review's cell in a column, as a group's name: in its commonest spelling."""
        cells = (record.get(column) for record in self._cells)
        values = [BLANK if is_blank(cell) else str(cell).strip() for cell in cells]
        keys = {value: label_key(value) for value, _ in reversed(Counter(values).most_common())}
        names = {key: value for value, key in keys.items()}
        return [names[keys[value]] for value in values]

    def _has_groups(self, column: str) -> bool:
        if column == UPDATE:
            return False
        if len({str(record.get(column)) for record in self._cells}) > 5 * MOST_GROUPS:
            return False
        values = set(self._values(column))
        most = len(self) if "version" in fold(column) else max(2, 0.7 * len(self))
        are_few = 1 < len(values) <= min(MOST_GROUPS, most)
        is_date = self.dates is not None and column == self.dates.column
        return are_few and max(map(len, values)) <= 200 and not is_date


def as_flags(note: str) -> str:
    """A note with each of `ReportOptions` that it names as the command's flag."""
    for option in fields(ReportOptions):
        note = note.replace(f"`{option.name}`", f"--{option.name.replace('_', '-')}")
    return note


def _outline(record: Mapping[str, Any]) -> dict[str, Any]:
    """All that the search for dates, ratings and groups reads, again and again."""
    cells = {intern(name): cell for name, cell in record.items() if name not in OWN_KEYS}
    mentions = [_with_only(mention["sentiment"]) for mention in record["mentions"]]
    return cells | {"text": bool(record["text"]), "mentions": mentions}


@cache
def _with_only(sentiment: str) -> Mapping[str, str]:
    return {"sentiment": sentiment}


def _is_id(column: str) -> bool:
    return fold(column).endswith("id")


def _mention_cells(mention: Mapping[str, Any]) -> tuple[Any, ...]:
    terms = aspect_key(mention), opinion_key(mention)
    subjects = mention.get("topic") or NO_TOPIC, str(mention.get("key_point") or NO_KEY_POINT)
    sentiment = mention["sentiment"]
    return *terms, *subjects, sentiment, polarity(sentiment), is_request(mention)
