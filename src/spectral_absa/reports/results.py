"""Saved results back to records."""

import math
from collections import defaultdict
from os import PathLike
from typing import Any

from ..data.files import open_source
from ..data.formats.labelled_tables import unescaped_cells, with_long_texts
from ..data.formats.mention_rows import MENTION_COLUMNS, unflatten
from ..data.records import parse_record
from ..data.tables import Row, Table, TableOptions
from ..data.tables.rows import is_blank
from ..errors import DataError


def read_results(
    path: str | PathLike[str], options: TableOptions | None = None
) -> list[dict[str, Any]]:
    """Read what `analyze` or `classify` wrote.

    Args:
        path: In any output format. A spreadsheet may have been sorted, or given new rows.
        options: The sheet or the encoding, where the file leaves them open.

    Returns:
        The records, with their own columns and without scores.
    """
    options, records = options or TableOptions(), []
    with open_source(path, options.encoding) as source:
        table = Table(source, options)
        is_nested = "mentions" in table.columns
        for rows in ([row] for row in table) if is_nested else _rows_by_review(table):
            try:
                records.append(_record(rows, table))
            except ValueError as error:
                raise DataError.at(rows[0].place, error) from None
    return records


def _rows_by_review(table: Table) -> list[list[Row]]:
    """Wherever sorting has put them. A new row with no number goes by its text."""
    rows = with_long_texts(list(table), "text")
    numbered = [row for row in rows if not is_blank(row.cells.get("row"))]
    numbers = {str(row.cells.get("text")): row.cells["row"] for row in reversed(numbered)}
    reviews = defaultdict(list)
    for row in rows:
        text, number = str(row.cells.get("text")), row.cells.get("row")
        reviews[str(numbers.get(text, "") if is_blank(number) else number), text].append(row)
    in_order = sorted(reviews, key=lambda key: int(key[0]) if key[0].isdecimal() else math.inf)
    return [reviews[key] for key in in_order]


def _record(rows: list[Row], table: Table) -> dict[str, Any]:
    if error := next((row.error for row in rows if row.error), None):
        raise ValueError(error)
    record = dict(rows[0].cells)
    if "mentions" not in record:
        if not record.keys() >= {"row", "text", *MENTION_COLUMNS}:
            raise ValueError("these are no results; analyze the texts, with `report`")
        cells = [unescaped_cells(row, table) for row in rows]
        text = str(cells[0]["text"] or "")
        theirs = list(cells[0])[1 : list(cells[0]).index("text")]  # between `row` and `text`
        record = {name: cells[0].get(name) for name in [*theirs, "error"]}
        mentions = [m for row in cells for m in unflatten(text, row)["mentions"]]
        record |= {"text": text, "mentions": mentions}
    checked = parse_record({"text": record.get("text"), "mentions": record["mentions"]})
    return record | {"mentions": checked["mentions"]}
