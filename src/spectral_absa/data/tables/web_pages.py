"""Tables in HTML, which many sites export under the name of a workbook."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html

from ...errors import DataError
from ..files import Source
from .header import Line
from .sheets import Sheets


def is_web_page(source: Source) -> bool:
    """Whether a text file starts as a page or a table does. A review may start with other tags."""
    opening = r"<(!doctype html|html|head|body|meta|style|table)\b"
    named = source.suffix in (".xls", ".xlsx", ".html", ".htm")
    return bool(re.match("<" if named else opening, source.start, re.IGNORECASE))


def page_tables(source: Source) -> Sheets:
    """Each innermost table, under its number."""
    page = lxml.html.document_fromstring(source.text(), lxml.html.HTMLParser(huge_tree=True))
    for element in page.iter("br", "p", "div", "li"):
        element.tail = "\n" + (element.tail or "")
    if not (tables := page.xpath("//table[not(.//table)]")):
        raise DataError.at(source.name, "this is a web page without a table; export it as CSV")
    return {f"table {n}": list(_lines(table)) for n, table in enumerate(tables, start=1)}


def _lines(table: Any) -> Iterator[Line]:
    rows = table.xpath(".//tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.xpath("td|th"):
            while column in grid[number]:
                column += 1
            for cells in grid[number : number + _span(cell, "rowspan")]:
                cells[column] = cell.text_content().strip()
            column += _span(cell, "colspan")
        width = max(grid[number], default=-1) + 1
        if any(grid[number].values()):
            yield Line(number + 1, [grid[number].get(index) for index in range(width)])


def _span(cell: Any, name: str) -> int:
    return max(1, int(cell.get(name))) if cell.get(name, "").isdecimal() else 1
