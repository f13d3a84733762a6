"""Earlier results, and what a new export adds to them."""

import logging
from collections.abc import Iterable
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa

from ..data.column_types import ColumnTypes, restore
from ..data.overlap import find_originals
from ..data.records import OWN_KEYS, UPDATE, update_number
from ..data.tables.columns import listing
from ..data.tables.sheets import RESULTS_SHEET
from ..reports.results import read_results

logger = logging.getLogger(__name__)

Record = dict[str, Any]


class Update:
    """The earlier rows in their order, followed by the export's new ones.

    Args:
        rows: The export's records before analysis.

    Attributes:
        records: All of them. Those that are `pending` have no mentions yet.
        pending: For each row of the export that is to be analysed, its place among the records.
    """

    def __init__(self, earlier: str | PathLike[str], rows: Iterable[Record]) -> None:
        self.records, rows = read_results(earlier, scores=True), list(rows)
        self.pending: dict[int, int] = {}
        size = len(self.records)
        turn = 1 + max(map(update_number, self.records), default=0)
        for number, place in enumerate(find_originals(self.records, rows)):
            row = rows[number]
            if place is None:
                self.pending[number] = len(self.records)
                self.records.append(row | {UPDATE: turn})
                continue
            old = self.records[place]
            if old.get("error") or _words(old) != _words(row):
                self.pending[number] = place
                self.records[place] = {x: old[x] for x in old if x not in OWN_KEYS} | row
            else:
                old |= {x: row[x] for x in row if x not in old and x not in OWN_KEYS}
        added = len(self.records) - size
        logger.info(
            f"Of {len(rows):,} rows, {added:,} are new, {len(self.pending) - added:,} edited or "
            f"failed before, and {len(rows) - len(self.pending):,} in %s already.",
            earlier,
        )

    @property
    def is_earlier(self) -> list[bool]:
        """For each record, whether its mentions are those of the earlier results."""
        analysed = set(self.pending.values())
        return [place not in analysed for place in range(len(self.records))]

    def has(self, label: str) -> bool:
        """Whether any mention has a "topic", or a "key_point"."""
        return any(mention.get(label) for x in self.records for mention in x["mentions"])

    def add(self, analysed: Iterable[Record]) -> None:
        """Take the pending rows' records, in the export's order."""
        for place, record in zip(self.pending.values(), analysed, strict=True):
            self.records[place] |= record

    def fitting(self, types: ColumnTypes) -> ColumnTypes:
        """Those of the export's column types that the earlier cells have too."""
        return {name: kind for name, kind in types.items() if self._has_type(name, kind)}

    def _has_type(self, column: str, kind: pa.DataType) -> bool:
        """Text must be spelled as that of a typed cell, or 01/02 might be read the wrong way."""
        cells = [record.get(column) for record in self.records]
        try:
            values = pa.array([restore(cell, kind) for cell in cells], kind).to_pylist()
        except (ValueError, TypeError, ArithmeticError):
            return False
        pairs = zip(cells, values, strict=True)
        return all(str(x)[:4] == cell[:4] for cell, x in pairs if isinstance(cell, str))


def refuse_losing_sheets(earlier: Path, output: Path) -> None:
    """Raise if the output would replace a workbook to which sheets were added."""
    if (
        output.suffix.lower() == ".xlsx"
        and output.exists()
        and earlier.exists()
        and output.samefile(earlier)
    ):
        with closing(openpyxl.load_workbook(output, read_only=True)) as book:
            others = [x for x in book.sheetnames if x.rstrip(" 0123456789") != RESULTS_SHEET]
            if others and len(book.sheetnames) > 1:
                raise ValueError(f"{output} would lose {listing(others)}; give another `output`")


def _words(record: Record) -> list[str]:
    return record["text"].casefold().split()
