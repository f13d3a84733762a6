"""What every table format is read into."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, NamedTuple

from ..files import MAX_CELL

MAX_DEPTH = 64
TOO_DEEP = f"values are nested over {MAX_DEPTH} deep; flatten them"


@dataclass(frozen=True)
class TableOptions:
    """Answers to what a file may leave open. None means: find out from the file.

    Attributes:
        column: The one with the text, or several. In JSON it may be a dotted path.
        sheet: Of a workbook, or the key of the list in a JSON object, or the file in a zip.
        header_row: The line with the column names; 0 if there is none.
        encoding: Of a text file.
        quotes: Whether quotes in delimited text enclose cells. False takes them for text.
        positive_column: A form's answer to "What did you like?".
        negative_column: Its answer to "What didn't you like?".
        question: What the texts answer. By default a header that is a question.
        question_column: Holds each row's question. By default one with that word in its name.
    """

    column: str | Sequence[str] | None = None
    sheet: str | None = None
    header_row: int | None = None
    # A stored job's identity holds this class's repr, which therefore stays as it is.
    encoding: str | None = field(default=None, repr=False)
    quotes: bool | None = field(default=None, repr=False)
    positive_column: str | None = field(default=None, repr=False)
    negative_column: str | None = field(default=None, repr=False)
    question: str | None = field(default=None, repr=False)
    question_column: str | None = field(default=None, repr=False)

    @property
    def columns(self) -> list[str]:
        """All the text columns that are named."""
        plain = [self.column] if isinstance(self.column, str) else list(self.column or ())
        return [*plain, *filter(None, [self.positive_column, self.negative_column])]

    @property
    def first_column(self) -> str | None:
        """The named column by which a header or a sheet is known."""
        return next(iter(self.columns), None)


class Row(NamedTuple):
    """`place` names the file and line. A row with an `error` keeps what could be read of it."""

    place: str
    cells: dict[str, Any]
    error: str | None = None


def plain_value(value: Any, depth: int = 0) -> Any:
    """A cell as JSON can hold it. Raises past the limits on size and nesting."""
    if isinstance(value, str):
        if len(value) > MAX_CELL:
            raise ValueError(f"a cell has over {MAX_CELL:,} characters; split it")
        return value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if depth > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {str(key): plain_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(item, depth + 1) for item in value]
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    return _from_bytes(value) if isinstance(value, bytes) else str(value)


def _from_bytes(value: bytes) -> str:
    """Some programs store text in Parquet as binary."""
    try:
        return plain_value(value.decode())
    except UnicodeDecodeError:
        return value.hex()


def is_value(cell: Any) -> bool:
    """Whether a cell is a number, a date or a time, as no column's name is."""
    if isinstance(cell, str):
        return bool(re.fullmatch(r"[-+\d\s.,:/TZ]*", cell) and re.search(r"\d", cell))
    return cell is not None


def is_blank(cell: Any) -> bool:
    """Whether a cell is missing, or only white space."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_empty(value: Any, depth: int = 0) -> bool:
    """Whether a value is blank, or an object of nothing but blanks."""
    if isinstance(value, dict) and depth < MAX_DEPTH:
        return all(is_empty(inner, depth + 1) for inner in value.values())
    return is_blank(value)


def free_name(name: str, taken: Container[str]) -> str:
    """The name under which a column is kept when it clashes with another."""
    while name in taken:
        name = f"input_{name}"
    return name
