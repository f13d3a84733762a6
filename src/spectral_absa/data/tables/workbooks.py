"""Excel workbooks, new (.xlsx) and old (.xls)."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any, BinaryIO

import openpyxl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import DataError, first_line
from ..files import Source, check_unpacked_size
from .far_cells import close_up, is_sparse, sheet_parts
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
        with source.path.open("rb") as file:
            stream, gaps, numbers = (
                _prepare(file, source) if source.magic == ZIP else (file, {}, [])
            )
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as book:
                tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
                sheets = {
                    tab.name: list(_lines(book.get_sheet_by_name(tab.name), gaps, numbers))
                    for tab in tabs
                }
    except DataError:
        raise
    except Exception as error:  # a damaged workbook fails in any of several libraries' ways
        cause = f"can't be read as a workbook ({first_line(error)}); save it anew as .xlsx or .csv"
        raise DataError.at(source.name, cause) from None
    hidden = [tab.name for tab in tabs if tab.visible != SheetVisibleEnum.Visible]
    return sheet_rows(sheets, source, options, hidden)


def _prepare(file: BinaryIO, source: Source) -> tuple[BinaryIO, Gaps, list[int]]:
    """What calamine is to read, what it will miss, and the rows' numbers if they have changed."""
    numbers: list[int] = []
    with zipfile.ZipFile(file) as archive:
        check_unpacked_size(source, sum(member.file_size for member in archive.infolist()))
        has_gaps = has_far_cells = False
        for sheet in map(archive.read, sheet_parts(archive)):
            has_gaps |= bool(_ERROR_OR_BARE_FORMULA.search(sheet))
            has_far_cells |= is_sparse(sheet)
        if has_far_cells:
            file, numbers = close_up(archive)
    return file, _gaps(file) if has_gaps else {}, numbers


def _lines(sheet: CalamineSheet, gaps: Gaps, numbers: Sequence[int]) -> Iterator[Line]:
    grid = _grid(sheet)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if top < len(grid) and left < len(grid[top]):
            is_title = top == bottom and sum(cell is not None for cell in grid[top]) == 1
            width = len(grid[top][left : right + 1])
            for cells in [] if is_title else grid[top : bottom + 1]:
                cells += [None] * (left - len(cells))
                cells[left : left + width] = [grid[top][left]] * width
    last_gap = max((number for name, number in gaps if name == sheet.name), default=0)
    grid += [[] for _ in range(len(grid), last_gap)]
    for number, cells in enumerate(grid, start=1):
        missing = gaps.get((sheet.name, number), {})
        for column, code in missing.items():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = code
        shown = numbers[number - 1] if number <= len(numbers) else number
        line = Line(shown, cells, _NO_VALUE if None in missing.values() else None)
        if line.width or line.error:
            yield line


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    """From the cell A1 on. An empty row has no cells."""
    if sheet.end is None:
        return []
    width = sheet.end[1] + 1
    return [
        [] if row.count("") == len(row) else [*[None] * (width - len(row)), *map(_value, row)]
        for row in sheet.iter_rows()
    ]


def _value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell


def _gaps(stream: BinaryIO) -> Gaps:
    """What calamine gives as blank. Finding it takes openpyxl, which is slow."""
    gaps: Gaps = {}
    for (name, written), (_, stored) in zip(
        _cells(stream, False), _cells(stream, True), strict=True
    ):
        is_bare = written.data_type == "f" and stored.value is None and stored.data_type == "n"
        if is_bare or stored.data_type == "e":
            gaps.setdefault((name, written.row), {})[written.column - 1] = stored.value
    return gaps


def _cells(stream: BinaryIO, stored_values: bool) -> Iterator[tuple[str, Any]]:
    stream.seek(0)
    with warnings.catch_warnings(action="ignore"):  # about styles, which we don't read
        book = openpyxl.load_workbook(
            BytesIO(stream.read()), read_only=True, data_only=stored_values
        )
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state a size that would cut the sheet short
        yield from ((sheet.title, cell) for row in sheet.iter_rows() for cell in row)
