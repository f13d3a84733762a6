"""CSV and Excel, with a row for each mention. Text never becomes a formula."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell import WriteOnlyCell

from ..column_types import ColumnTypes, restore
from ..formats.mention_rows import MENTION_COLUMNS, escape_formula, flatten
from ..formats.result_columns import user_column
from ..formats.result_rows import CONTINUED
from ..records import OWN_KEYS
from ..sentences import sentence_span
from ..tables.rows import plain_value
from ..tables.sheets import RESULTS_SHEET
from .json_files import Records, as_text
from .layout import LONG_TEXT, Layout

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767
EXCEL_DIGITS = 15
EXCEL_FIRST_YEAR = 1900
SENTENCE_REACH = 150
"""A sentence is cut this many characters to either side, so that one with no end stays short."""
_TYPED = date | time | timedelta | Decimal
_NEEDS_ESCAPE = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"


class Grid(NamedTuple):
    """A sheet's content."""

    header: list[str]
    rows: Iterable[list[Any]]


def write_csv(records: Records, path: Path, separator: str = ",") -> None:
    """Write a row for each mention."""
    header, rows = _mention_grid(records, Layout(records, None))
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
        writer = csv.writer(file, delimiter=separator)
        writer.writerows(map(_csv_cell, row) for row in chain([header], rows))


def write_excel(records: Records, path: Path, types: ColumnTypes | None = None) -> None:
    """Write a row for each mention. `types` are those of the input's columns."""
    layout = Layout(records, types)
    header, rows = _mention_grid(records, layout)
    widest = max((len(_within_limits(row, header)) for row in rows), default=0)
    overflow = [f"overflow {number + 1}" for number in range(widest - len(header))]
    grid = Grid([*header, *overflow], _mention_grid(records, layout).rows)
    write_workbook({RESULTS_SHEET: grid}, path)


def write_workbook(grids: Mapping[str, Grid], path: Path) -> None:
    """What passes Excel's limits goes on: a long cell in further columns, rows on another sheet."""
    book = openpyxl.Workbook(write_only=True)
    try:
        for name, grid in grids.items():
            _add_sheets(book, name, grid)
        book.save(path)
    except BaseException:
        for sheet in book.worksheets:  # or each fails once more, aloud, as it is collected
            with suppress(Exception):
                sheet.close()
        raise


def refuse_too_wide(columns: int) -> None:
    """Raise if a sheet can't hold this many columns."""
    if columns > EXCEL_COLUMNS:
        raise ValueError(
            f"Excel holds {EXCEL_COLUMNS:,} columns, and this takes {columns:,}; "
            "write .csv, .jsonl or .parquet"
        )


def _add_sheets(book: Any, name: str, grid: Grid) -> None:
    refuse_too_wide(len(grid.header))
    rows, number = iter(grid.rows), 1
    while (first := list(islice(rows, 1))) or number == 1:
        sheet = book.create_sheet(f"{name} {number}" if number > 1 else name)
        sheet.freeze_panes = "A2"
        for row in chain([grid.header], first, islice(rows, EXCEL_ROWS - 2)):
            sheet.append([_excel_cell(sheet, value) for value in _within_limits(row, grid.header)])
        number += 1


def _within_limits(row: list[Any], header: list[str]) -> list[Any]:
    values, rest = [_excel_value(value) for value in row], []
    for index, value in enumerate(values):
        if isinstance(value, str) and len(value) > EXCEL_CHARACTERS // 2:
            values[index], *more = _excel_pieces(value)
            rest += [x for piece in more for x in (header[index] + CONTINUED, piece)]
    return values + rest


def _excel_cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, float) and math.isfinite(value):
        cell = WriteOnlyCell(sheet, 0)
        cell._value = repr(float(value))  # openpyxl would write 16 digits, and a float takes 17
        return cell
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, "")
    # Past the setter, which takes "=..." for a formula and cuts the escaped text short.
    cell._value = re.sub(_NEEDS_ESCAPE, lambda m: f"_x{ord(m[0]):04X}_", value)
    return cell


def _mention_grid(records: Records, layout: Layout) -> Grid:
    """`row` numbers the records, to tell which rows belong together."""
    ours = [*MENTION_COLUMNS, *(f"score_{label}" for label in layout.labels), *layout.fields]
    ours += ["sentence"] if layout.has_long_text else []
    kept = [name for name in layout.columns if name not in OWN_KEYS]
    names = [user_column(name, {"row", *ours}) for name in kept]

    def rows() -> Iterator[list[Any]]:
        for number, record in enumerate(records, start=1):
            given = [restore(record.get(x), layout.columns[x]) for x in (*kept, "text")]
            is_long = len(record["text"]) > LONG_TEXT
            for cells in flatten(record):
                if is_long:
                    start = cells.get("aspect_start", cells.get("opinion_start"))
                    cells["sentence"] = None if start is None else _sentence(record["text"], start)
                yield [number, *given, *map(cells.get, ours), record.get("error")]
                if is_long:
                    given = [None if len(str(cell)) > LONG_TEXT // 5 else cell for cell in given]

    return Grid(["row", *names, "text", *ours, "error"], rows())


def _sentence(text: str, position: int) -> str:
    start, end = sentence_span(text, position, position + 1)
    return text[max(start, position - SENTENCE_REACH) : min(end, position + SENTENCE_REACH)].strip()


def _csv_cell(value: Any) -> Any:
    value = plain_value(value) if isinstance(value, _TYPED) else value
    is_number = isinstance(value, int | float)
    return value if value is None or is_number else escape_formula(as_text(value))


def _excel_value(value: Any) -> Any:
    """A value that Excel would change is written as text."""
    if isinstance(value, int):
        return value if abs(value) < 10**EXCEL_DIGITS else str(value)
    if isinstance(value, Decimal):
        return _excel_decimal(value)
    is_too_early = isinstance(value, date) and value.year < EXCEL_FIRST_YEAR
    if is_too_early or getattr(value, "tzinfo", None):
        return plain_value(value)
    return value if value is None or isinstance(value, float | _TYPED) else as_text(value)


def _excel_decimal(number: Decimal) -> Decimal | str:
    """A database pads a price with zeros, which a number can do without."""
    written = f"{number:f}"
    needed = written.rstrip("0") if "." in written else written
    return number if len(re.sub(r"\D", "", needed).lstrip("0")) <= EXCEL_DIGITS else written


def _excel_pieces(text: str) -> list[str]:
    size = EXCEL_CHARACTERS // (1 if max(text) <= "\uffff" else 2)  # Excel counts UTF-16 units
    return [text[start : start + size] for start in range(0, len(text), size)]
