"""CSV and Excel, with a row for each mention. Text never becomes a formula."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell

from ..formats.mention_rows import MENTION_COLUMNS, flatten, guard
from ..records import OWN_KEYS
from ..tables.rows import free_name
from .json_files import Records, as_text

EXCEL_ROWS = 1_048_576
EXCEL_CHARACTERS = 32_767
_NEEDS_ESCAPE = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"


def write_csv(records: Records, path: Path, separator: str = ",") -> None:
    header, rows = _mention_table(records)
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(guard(as_text(name)) for name in header)
        writer.writerows(map(_csv_cell, row) for row in rows)


def write_excel(records: Records, path: Path) -> None:
    """What passes Excel's limits goes on: a long cell in further columns, rows on another sheet."""
    header, rows = _mention_table(records)
    book = openpyxl.Workbook(write_only=True)

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, "")
        # Past the setter, which takes "=..." for a formula and cuts the escaped text short.
        made._value = re.sub(_NEEDS_ESCAPE, lambda m: f"_x{ord(m[0]):04X}_", value)
        return made

    def append(values: list[Any]) -> None:
        values = [_excel_value(value) for value in values]
        rest = []
        for index, value in enumerate(values):
            if isinstance(value, str) and len(value) > EXCEL_CHARACTERS // 2:
                values[index], *more = _excel_pieces(value)
                rest += [x for piece in more for x in (f"{header[index]}, continued:", piece)]
        sheet.append([cell(value) for value in values + rest])

    row = next(rows, None)
    while not book.worksheets or row:
        count = len(book.worksheets)
        sheet = book.create_sheet(f"mentions {count + 1}" if count else "mentions")
        sheet.freeze_panes = "A2"
        append(header)
        for _ in range(EXCEL_ROWS - 1):
            if row is None:
                break
            append(row)
            row = next(rows, None)
    book.save(path)


def _mention_table(records: Records) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and the rows. `row` numbers the records, to tell which rows belong together."""
    given: dict[str, None] = {}
    ours = dict.fromkeys(MENTION_COLUMNS)
    for record in records:
        given |= dict.fromkeys(record)
        ours |= {f"score_{x}": None for m in record["mentions"] for x in m.get("scores") or ()}
    kept = [name for name in given if name not in OWN_KEYS]
    taken = {"row", *ours}
    names = [free_name(name, {*taken, *kept}) if name in taken else name for name in kept]
    rows = (
        [number, *map(record.get, [*kept, "text"]), *map(cells.get, ours), record.get("error")]
        for number, record in enumerate(records, start=1)
        for cells in flatten(record)
    )
    return ["row", *names, "text", *ours, "error"], rows


def _csv_cell(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float) else guard(as_text(value))


def _excel_value(value: Any) -> Any:
    exact = isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)
    return value if value is None or exact else as_text(value)


def _excel_pieces(text: str) -> list[str]:
    size = EXCEL_CHARACTERS // (1 if max(text) <= "\uffff" else 2)  # Excel counts UTF-16 units
    return [text[start : start + size] for start in range(0, len(text), size)]
