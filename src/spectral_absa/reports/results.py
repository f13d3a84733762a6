"""Saved results back to records."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ..data.formats.labelled_tables import own_cells
from ..data.formats.mention_rows import MENTION_COLUMNS, unflatten
from ..data.records import parse_record
from ..data.tables import Row, Table
from ..errors import DataError


@dataclass
class SavedResults:
    """The records in any output of `analyze` or `classify`. Can be iterated more than once."""

    table: Table

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for _, group in groupby(self.table, key=_record_number):
            rows = list(group)
            try:
                yield self._record(rows)
            except ValueError as error:
                raise DataError.at(rows[0].place, error) from None

    def _record(self, rows: list[Row]) -> dict[str, Any]:
        if error := next((row.error for row in rows if row.error), None):
            raise ValueError(error)
        record = dict(rows[0].cells)
        if "mentions" not in record:
            if not record.keys() >= {"row", "text", *MENTION_COLUMNS}:
                raise ValueError("these are no results; run `analyze --report` on the texts")
            cells = [own_cells(row, self.table) for row in rows]
            text = str(cells[0]["text"] or "")
            theirs = list(cells[0])[1 : list(cells[0]).index("text")]  # between `row` and `text`
            record = {name: cells[0].get(name) for name in [*theirs, "error"]}
            mentions = [m for row in cells for m in unflatten(text, row)["mentions"]]
            record |= {"text": text, "mentions": mentions}
        checked = parse_record({"text": record.get("text"), "mentions": record["mentions"]})
        return record | {"mentions": checked["mentions"]}


def _record_number(row: Row) -> object:
    return row.place if "mentions" in row.cells else row.cells.get("row", row.place)
