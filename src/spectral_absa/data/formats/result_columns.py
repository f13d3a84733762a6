"""Whose each column of our spreadsheets is, wherever it has been moved."""

import re
from collections import Counter
from collections.abc import Container
from typing import Any

from ...pipelines.config import SENTIMENTS
from ..spellings import label_key
from ..tables import Row
from ..tables.rows import is_blank
from .mention_rows import MENTION_COLUMNS

FIXED_COLUMNS = ("row", "text", *MENTION_COLUMNS, "error")
"""Every sheet has these."""
FLAG_COLUMNS = ("opinion_implied", "request")
OPTIONAL_COLUMNS = (*FLAG_COLUMNS, "topic", "more_topics", "key_point", "column", "sentence")
"""A sheet without one of these may have a user's column of that name."""
SLIPS = 0.1
"""A review's column may differ between the rows of this share of the reviews that have several."""

Review = list[Row]


def user_column(key: str, ours: Container[str]) -> str:
    """The column for a user's key, which gets the prefix `input_` if it could be taken for ours."""
    stem = re.sub("^(input_)+", "", key)
    # A record's `input_text` or `input_error` got its prefix when the input was read, and keeps it.
    return f"input_{key}" if stem in ours and stem not in ("text", "error") else key


class ResultColumns:
    """A column that isn't fixed is told by its cells, and where they don't tell by name and place.

    Attributes:
        fields: Those that hold further keys of the mentions.
        own: The user's, each with the key that it has in a record.
    """

    def __init__(self, reviews: list[Review]) -> None:
        rows = [row.cells for review in reviews for row in review]
        self._names = list(dict.fromkeys(name for cells in rows for name in cells))
        self._several = [review for review in reviews if len(review) > 1]
        self._bare = [x for x in rows if all(is_blank(x.get(name)) for name in MENTION_COLUMNS)]
        labels = {*SENTIMENTS, *(label_key(str(cells.get("sentiment"))) for cells in rows)}
        self._scores = {f"score_{label}" for label in labels}
        self._written_as_theirs, self._written_as_ours = self._places()

        free = [name for name in self._names if name not in FIXED_COLUMNS]
        theirs = list(filter(self._is_of_reviews, free))
        ours = {*FIXED_COLUMNS, *free} - {*theirs}
        self.own = {name: _user_key(name, ours) for name in theirs}
        self.fields = [
            name
            for name in free
            if name in ours or self._may_be_of_mentions(name)
            if name != "sentence" and not name.startswith("score_")
        ]

    def own_cells(self, review: Review) -> dict[str, Any]:
        """A review's values in the user's columns, and its `error` if it has one."""
        cells = {key: _commonest(review, column) for column, key in self.own.items()}
        return cells if is_blank(error := _commonest(review, "error")) else cells | {"error": error}

    def _places(self) -> tuple[list[str], list[str]]:
        """We write the user's columns before `text`, and the mentions' before `error`."""
        names, block = self._names, ["text", *MENTION_COLUMNS]
        start = names.index("text") if "text" in names else 0
        if names[start : start + len(block)] != block:
            return [], []
        end = names.index("error") if "error" in names else 0
        return names[:start], names[start + len(block) : end]

    def _is_of_reviews(self, name: str) -> bool:
        differing = self._differing(name)
        if differing > max(1, SLIPS * len(self._several)):
            return False
        if f"input_{name}" in self._names and self._has_our_name(name):
            return False
        if self._fills_bare_rows(name) or not self._has_our_name(name):
            return True
        goes_with_key_points = name in ("topic", "key_point") and "key_point" in self._names
        return name in self._written_as_theirs and not differing and not goes_with_key_points

    def _may_be_of_mentions(self, name: str) -> bool:
        """Such a column is kept for both, so that none of its cells is lost."""
        if self._has_our_name(name) or self._fills_bare_rows(name):
            return False
        return name in self._written_as_ours or self._differing(name) > 0

    def _has_our_name(self, name: str) -> bool:
        is_score = name.startswith("score_") and name in self._written_as_ours
        return is_score or name in OPTIONAL_COLUMNS or name.casefold() in self._scores

    def _differing(self, name: str) -> int:
        """The number of reviews whose rows disagree in a column."""
        return sum(len(_counts(review, name)) > 1 for review in self._several)

    def _fills_bare_rows(self, name: str) -> bool:
        """Whether most of the rows with no mention have a value in a column."""
        return 2 * sum(not is_blank(cells.get(name)) for cells in self._bare) > len(self._bare)


def _user_key(column: str, ours: Container[str]) -> str:
    key = column.removeprefix("input_")
    return key if user_column(key, ours) == column else column


def _counts(review: Review, column: str) -> Counter[str]:
    """Of the values that a review's rows have in a column. Filling in one row is enough."""
    cells = (row.cells.get(column) for row in review)
    return Counter(str(cell).strip() for cell in cells if not is_blank(cell))


def _commonest(review: Review, column: str) -> Any:
    counts = _counts(review, column)
    cells = (row.cells.get(column) for row in review)
    return max(cells, key=lambda cell: 0 if is_blank(cell) else counts[str(cell).strip()])
