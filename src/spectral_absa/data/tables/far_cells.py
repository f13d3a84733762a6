"""A workbook in which a cell lies far from the rest, made small enough to read.

calamine holds a sheet as the rectangle around its cells, so that one in Excel's last corner would
take 500 GB. Such a workbook is read from a copy that lacks the rows and columns in between.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from io import BytesIO
from zipfile import ZipFile

from openpyxl.utils import column_index_from_string, get_column_letter

SMALL_AREA = 1_000_000
"""Cells of a rectangle that is cheap to hold, however empty."""
MOST_EMPTY = 20
"""In a larger one, the cells for each that is in the file."""
LARGEST_EMPTY_AREA = 30_000_000
"""About 1 GB."""

_COLUMN = re.compile(rb"""\sr=["']([A-Z]+)\d""")
_ROW = re.compile(rb"""<(?:\w+:)?row\s(?:[^>]*?\s)?r=["'](\d+)""")
_CELLS_ROW = re.compile(rb"""\sr=["'][A-Z]*(\d+)""")
_PLACE = re.compile(
    rb"""(<(?:\w+:)?(?:c|row|mergeCell|dimension)\s(?:[^>]*?\s)?r(?:ef)?=["'])"""
    rb"([A-Z]*)(\d+)(?::([A-Z]+)(\d+))?"
)


def sheet_parts(archive: ZipFile) -> list[str]:
    """The members of a workbook that hold cells."""
    return [name for name in archive.namelist() if re.search(r"worksheets/[^/]*\.xml$", name)]


def is_sparse(sheet: bytes, least_area: int = SMALL_AREA) -> bool:
    """Whether a sheet's XML describes a large rectangle that is nearly empty."""
    columns = _COLUMN.findall(sheet)
    width = max((column_index_from_string(x.decode()) for x in set(columns)), default=0)
    height = max(map(int, _ROW.findall(sheet) or _CELLS_ROW.findall(sheet)), default=0)
    return width * height > max(least_area, MOST_EMPTY * len(columns))


def close_up(archive: ZipFile) -> tuple[BytesIO, list[int]]:
    """A copy without the unused rows and columns, and the number that each of its rows had."""
    sheets = {name: archive.read(name) for name in sheet_parts(archive)}
    rows = sorted({int(row) for sheet in sheets.values() for row in set(_CELLS_ROW.findall(sheet))})
    with ZipFile(copy := BytesIO(), "w") as target:
        for name in archive.namelist():
            content = _renumbered(sheets[name], rows) if name in sheets else archive.read(name)
            if name in sheets and is_sparse(content, LARGEST_EMPTY_AREA):
                raise ValueError("its cells are scattered over too many rows and columns")
            target.writestr(name, content)
    copy.seek(0)
    return copy, rows


def _renumbered(sheet: bytes, rows: Sequence[int]) -> bytes:
    columns = sorted(column_index_from_string(x.decode()) for x in set(_COLUMN.findall(sheet)))

    def place(letters: bytes, digits: bytes, is_end: bool) -> bytes:
        """A range starts at the next row or column that is left, and ends at the one before."""
        row = max(1, bisect_left(rows, int(digits) + is_end) + (not is_end))
        if not letters:
            return b"%d" % row
        column = bisect_left(columns, column_index_from_string(letters.decode()) + is_end)
        return f"{get_column_letter(max(1, column + (not is_end)))}{row}".encode()

    def moved(match: re.Match[bytes]) -> bytes:
        end = b":" + place(match[4], match[5], True) if match[4] else b""
        return match[1] + place(match[2], match[3], False) + end

    return _PLACE.sub(moved, sheet)
