"""Records with what a report needs of their columns: a date, a rating and groups."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd

from ..data.records import OWN_KEYS
from ..data.tables.columns import find_column, fold
from ..data.tables.rows import is_blank
from ..data.terms import aspect_key, merge_plurals, opinion_key, polarity
from .census import Census
from .dates import Dates, find_dates

logger = logging.getLogger(__name__)

MOST_GROUPS = 200
BLANK = "(blank)"
NO_TOPIC = "(no topic)"
NO_KEY_POINT = "(no key point)"

_RATING_NAME = re.compile("(overall|review|reviewer|user|star)?(ratings?|stars?|score)|overall")
_RATING = re.compile(
    r"\s*(\d+(?:[.,]\d+)?)\s*(?:(?:/|out of)\s*\d+)?\s*(?:stars?)?\s*", re.IGNORECASE
)


@dataclass(frozen=True)
class ReportOptions:
    """Which columns a report uses. What is left out is found from the content.

    Attributes:
        groups: Columns to compare by. By default, all in which a few values recur.
        date_column: For the trends.
        date_order: "dmy" or "mdy", where the dates leave it open.
        rating_column: The reviewers' own stars or marks.
    """

    groups: Sequence[str] = ()
    date_column: str | None = None
    date_order: str | None = None
    rating_column: str | None = None


class Reviews:
    """Records in memory. Each view of their columns is worked out when it is first needed.

    Attributes:
        rows: All the records that were given.
        records: Those that count as reviews, as the `census` has it. A review's number is its
            place among these.
    """

    def __init__(
        self, records: Iterable[Mapping[str, Any]], options: ReportOptions, name: str
    ) -> None:
        self.rows, self.options, self.name = list(records), options, name
        self.census = Census(self.rows)
        self.records = [self.rows[number] for number in self.census.counted]

    def __len__(self) -> int:
        return len(self.records)

    def check(self) -> None:
        """Raise if the options don't fit the columns, or the dates need one."""
        _ = self.dates, self.rating_column, self.groups

    def ignore_unclear_dates(self) -> None:
        """Go on without dates, if they need an option."""
        try:
            _ = self.dates
        except ValueError as error:
            logger.warning("No trends are shown. %s", error)
            self.dates = None

    @property
    def notes(self) -> list[str]:
        """What a reader needs to know of the counts, in sentences."""
        return list(filter(None, [str(self.census)]))

    @cached_property
    def columns(self) -> list[str]:
        """The user's own."""
        names = dict.fromkeys(name for record in self.rows for name in record)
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
        return find_dates(
            self.records, self.options.date_column, self.options.date_order, self.name
        )

    @property
    def days(self) -> list[date | None]:
        """Each review's."""
        return self.dates.days if self.dates else [None] * len(self)

    @cached_property
    def rating_column(self) -> str | None:
        """The one that is named, or else the one with such a name that holds ratings."""
        if wanted := self.options.rating_column:
            column = find_column(self.columns, wanted, "rating_column", self.name)
            if not self._holds_ratings(column):
                raise ValueError(f"{self.name}: {column!r} holds no ratings; check `rating_column`")
            return column
        named = [
            x for x in self.columns if _RATING_NAME.fullmatch(fold(x)) and self._holds_ratings(x)
        ]
        if len(named) > 1:
            logger.info("Ratings are those in %r (see `rating_column`)", named[0])
        return next(iter(named), None)

    @cached_property
    def ratings(self) -> list[float | None]:
        """Each review's."""
        column = self.rating_column
        return [_rating(record.get(column)) if column else None for record in self.records]

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """For each column to compare by, each review's value."""
        named = [find_column(self.columns, x, "group", self.name) for x in self.options.groups]
        return {x: self._values(x) for x in named or filter(self._has_groups, self.columns)}

    def _values(self, column: str) -> list[str]:
        """Each review's cell in a column, as a group's name."""
        cells = (record.get(column) for record in self.records)
        return [BLANK if is_blank(cell) else str(cell).strip() for cell in cells]

    def _has_groups(self, column: str) -> bool:
        values = set(self._values(column))
        most = len(self) if "version" in fold(column) else max(2, 0.7 * len(self))
        are_few = 1 < len(values) <= min(MOST_GROUPS, most)
        is_date = self.dates is not None and column == self.dates.column
        return are_few and max(map(len, values)) <= 200 and not is_date

    def _holds_ratings(self, column: str) -> bool:
        cells = [x[column] for x in self.records if not is_blank(x.get(column))]
        return 2 * sum(_rating(cell) is not None for cell in cells) > len(cells)


def _mention_cells(mention: Mapping[str, Any]) -> tuple[Any, ...]:
    terms = aspect_key(mention), opinion_key(mention)
    subjects = mention.get("topic") or NO_TOPIC, str(mention.get("key_point") or NO_KEY_POINT)
    sentiment = mention["sentiment"]
    return *terms, *subjects, sentiment, polarity(sentiment), bool(mention.get("request"))


def _rating(cell: Any) -> float | None:
    if isinstance(cell, str) and cell.strip() and not cell.strip(" ★☆"):
        return cell.count("★")
    match = _RATING.fullmatch(str(cell))
    return float(match[1].replace(",", ".")) if match else None
