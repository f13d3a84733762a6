"""Excel workbooks, new (.xlsx) and old (.xls)."""

import sys
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import openpyxl
import xlrd
from openpyxl.utils.escape import unescape

from ...errors import DataError, first_line
from ..files import Source, check_unpacked_size
from .columns import find_column, listing, names_text
from .header import Line, name_rows
from .rows import Row, TableOptions

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
Sheets = dict[str, Callable[[], Iterable[Iterable[Any]]]]


def workbook_rows(source: Source, options: TableOptions) -> Iterator[Row]:
    try:
        with (_open_xlsx if source.head(4) == ZIP else _open_xls)(source) as sheets:
            name = _choose_sheet(sheets, source, options)
            yield from name_rows(_lines(sheets[name]()), source, options, sheet=True)
    except DataError:
        raise
    except Exception as error:  # a damaged workbook fails in any of several libraries' ways
        cause = f"can't be read as a workbook ({first_line(error)}); save it anew as .xlsx or .csv"
        raise DataError.at(source.name, cause) from None


def _choose_sheet(sheets: Sheets, source: Source, options: TableOptions) -> str:
    if options.sheet is not None:
        return find_column(sheets, options.sheet, "--sheet", source.name, kind="sheet")
    heads = {name: list(islice(_lines(cells()), 20)) for name, cells in sheets.items()}
    filled = [name for name, head in heads.items() if head]
    named = [
        name
        for name in filled
        if any(names_text(cell, options.column) for line in heads[name][:-1] for cell in line.cells)
    ]
    choices = named or filled or list(sheets)[:1]
    if len(choices) > 1:
        cause = f"which sheet holds the texts? Give --sheet one of {listing(choices)}"
        raise DataError.at(source.name, cause)
    if len(filled) > 1:
        source.note(f"reading the sheet {choices[0]!r} (see --sheet)")
    return choices[0]


def _lines(rows: Iterable[Iterable[Any]]) -> Iterator[Line]:
    lines = (Line(number, list(cells)) for number, cells in enumerate(rows, start=1))
    return (line for line in lines if line.width)


@contextmanager
def _open_xlsx(source: Source) -> Iterator[Sheets]:
    def cells(sheet: Any) -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # some programs state a size that would cut the sheet short
        for row in sheet.iter_rows(values_only=True):
            yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]

    with zipfile.ZipFile(source.path) as archive:
        check_unpacked_size(source, sum(member.file_size for member in archive.infolist()))
    with source.path.open("rb") as stream:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we don't read
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        yield {sheet.title: partial(cells, sheet) for sheet in book.worksheets}


@contextmanager
def _open_xls(source: Source) -> Iterator[Sheets]:
    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_NUMBER and cell.value.is_integer():
            return int(cell.value)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return None if cell.value == "" else cell.value

    def cells(sheet: Any) -> Iterator[Iterable[Any]]:
        return (map(value, row) for row in sheet.get_rows())

    with xlrd.open_workbook(str(source.path), logfile=sys.stderr) as book:
        yield {sheet.name: partial(cells, sheet) for sheet in book.sheets()}
