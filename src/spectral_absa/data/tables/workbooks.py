"""Excel workbooks, new (.xlsx) and old (.xls)."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import DataError, first_line
from ..files import Source, check_unpacked_size
from .header import Line
from .rows import Row, TableOptions
from .sheets import sheet_rows

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ERROR_OR_BARE_FORMULA = re.compile(
    rb't="e"|(?:f>|<(?:\w+:)?f [^>]*/>)\s*<(?!(?:\w+:)?v[^/>]*>[^<])'
)
_NO_VALUE = "a formula has no stored value; open the workbook in Excel and save it"

Gaps = dict[tuple[str, int], dict[int, str | None]]
"""By sheet and row, the columns that hold an error's code, or None for a formula with no value."""


def workbook_rows(source: Source, options: TableOptions) -> Iterator[Row]:
    """The rows of the sheet with the texts."""
    try:
        gaps = _gaps(source) if source.magic == ZIP else {}
        with source.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
            sheets = {x.name: list(_lines(book.get_sheet_by_name(x.name), gaps)) for x in tabs}
    except DataError:
        raise
    except Exception as error:  # a damaged workbook fails in any of several libraries' ways
        cause = f"can't be read as a workbook ({first_line(error)}); save it anew as .xlsx or .csv"
        raise DataError.at(source.name, cause) from None
    hidden = [tab.name for tab in tabs if tab.visible != SheetVisibleEnum.Visible]
    return sheet_rows(sheets, source, options, hidden)


def _lines(sheet: CalamineSheet, gaps: Gaps) -> Iterator[Line]:
    grid = [list(map(_value, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if top < len(grid) and left < len(grid[top]):
            is_title = top == bottom and sum(cell is not None for cell in grid[top]) == 1
            for cells in [] if is_title else grid[top : bottom + 1]:
                cells[left : right + 1] = [grid[top][left]] * len(cells[left : right + 1])
    last_gap = max((number for name, number in gaps if name == sheet.name), default=0)
    grid += [[] for _ in range(len(grid), last_gap)]
    for number, cells in enumerate(grid, start=1):
        missing = gaps.get((sheet.name, number), {})
        for column, code in missing.items():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = code
        line = Line(number, cells, _NO_VALUE if None in missing.values() else None)
        if line.width or line.error:
            yield line


def _value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell


def _gaps(source: Source) -> Gaps:
    """What calamine gives as blank. Finding it takes openpyxl, which is slow, so look first."""
    with zipfile.ZipFile(source.path) as archive:
        check_unpacked_size(source, sum(member.file_size for member in archive.infolist()))
        parts = (name for name in archive.namelist() if re.search(r"worksheets/.*\.xml$", name))
        if not any(_ERROR_OR_BARE_FORMULA.search(archive.read(part)) for part in parts):
            return {}
    gaps: Gaps = {}
    for (name, written), (_, stored) in zip(
        _cells(source, False), _cells(source, True), strict=True
    ):
        is_bare = written.data_type == "f" and stored.value is None and stored.data_type == "n"
        if is_bare or stored.data_type == "e":
            gaps.setdefault((name, written.row), {})[written.column - 1] = stored.value
    return gaps


def _cells(source: Source, stored_values: bool) -> Iterator[tuple[str, Any]]:
    with source.path.open("rb") as stream:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we don't read
            book = openpyxl.load_workbook(stream, read_only=True, data_only=stored_values)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state a size that would cut the sheet short
            yield from ((sheet.title, cell) for row in sheet.iter_rows() for cell in row)
