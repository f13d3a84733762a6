"""What every table format is read into."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, NamedTuple

from ..files import MAX_CELL

MAX_DEPTH = 64


@dataclass(frozen=True)
class TableOptions:
    """Answers to what a file may leave open. None means: find out from the file.

    Attributes:
        column: The one with the text.
        sheet: Of a workbook, or the key of the list in a JSON object.
        header_row: The line with the column names; 0 if there is none.
    """

    column: str | None = None
    sheet: str | None = None
    header_row: int | None = None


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
        raise ValueError(f"values are nested over {MAX_DEPTH} deep; flatten them")
    if isinstance(value, Mapping):
        return {str(key): plain_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(item, depth + 1) for item in value]
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def free_name(name: str, taken: Container[str]) -> str:
    """The name under which a column is kept when it clashes with another."""
    while name in taken:
        name = f"input_{name}"
    return name
