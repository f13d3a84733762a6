"""The survey question that each text of a table answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..data.tables import Table
from ..data.tables.columns import count_words, filled_cells, fold, names_text, prose_columns
from ..data.tables.rows import is_blank

FOR_SENTIMENT = {"positive": "What did you like?", "negative": "What didn't you like?"}
"""What `positive_column` and `negative_column` stand for."""
PROMPT = 4
"""A header of so many words asks for something, even with no question mark."""
QUESTION_MARKS = frozenset("?\uff1f\u061f")


def answer_columns(table: Table) -> list[str]:
    """The columns of free text under a question, unless some column is named as the text."""
    if any(map(names_text, prose_columns(table.sample))):
        return []
    return [x for x, cells in filled_cells(table.sample).items() if _asks(x) and _are_free(cells)]


class Questions:
    """A row's own cell comes first, then the question that the user gave, and then the header.

    Args:
        sentiments: Of the columns that were named as positive or negative.

    Attributes:
        column: The one that holds each row's question, if any.
    """

    def __init__(self, table: Table, columns: Sequence[str], sentiments: Mapping[str, str]) -> None:
        given, named = table.options.question, table.options.question_column
        self.column = table.find(named, "question_column") if named and table.total else None
        if self.column in columns:
            raise ValueError(f"{self.column!r} can't hold both the texts and their questions")
        if not named and not given:
            self.column = _find_question_column(table, columns)
        self._fixed = {name: FOR_SENTIMENT[sentiment] for name, sentiment in sentiments.items()}
        self._usual = {name: given or (name if _asks(name) else None) for name in columns}

    def of(self, column: str, cells: Mapping[str, Any]) -> str | None:
        """The question that a row answers in one of its text columns."""
        own = cells.get(self.column) if self.column else None
        return self._fixed.get(column) or (self._usual[column] if is_blank(own) else str(own))


def _asks(header: str) -> bool:
    return bool(QUESTION_MARKS & set(header)) or count_words(header) >= PROMPT


def _are_free(cells: Sequence[Any]) -> bool:
    """Choices recur, and the words of names and addresses start with a capital or a digit."""
    words = [word for cell in cells for word in str(cell).split()]
    plain = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    is_varied = 3 * len(set(map(str, cells))) > len(cells)
    return is_varied and sum(map(count_words, cells)) >= 1.5 * len(cells) and 3 * plain > len(words)


def _find_question_column(table: Table, text_columns: Sequence[str]) -> str | None:
    """It is named so, and holds words rather than the questions' ids."""
    for name, cells in filled_cells(table.sample).items():
        is_named = "question" in fold(name) and not _asks(name) and name not in text_columns
        if is_named and cells and 2 * sum(_asks(str(cell)) for cell in cells) > len(cells):
            return name
    return None
