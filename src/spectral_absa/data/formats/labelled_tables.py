"""Labels in any table: whole records, one mention in each row, or Label Studio's tasks."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import DataError
from ...text.spans import text_order
from ..label_checks import conflicts, typos
from ..records import Checked, Entry, Record, placed_records
from ..tables import Row, Table
from ..tables.columns import listing
from .label_studio import is_task, parse_task
from .mention_rows import MENTION_COLUMNS, label_columns, unflatten, unguard

logger = logging.getLogger(__name__)


def table_records(table: Table) -> list[Record]:
    """The labelled records in a table, checked for slips as well."""
    rows = list(table)
    whole = [row.cells for row in rows if not row.error]
    if any(map(is_task, whole)):
        return _without_slips(_task_entries(rows, table))
    if not whole or any("mentions" in cells for cells in whole):
        return _without_slips((row.place, _or_fault(row, row.cells)) for row in rows)
    if not {"aspect", "sentiment"} <= label_columns(whole[0]).keys():
        cause = "labels need 'mentions', or the columns 'aspect' and 'sentiment'"
        raise DataError.at(rows[0].place, f"{cause}; found {listing(whole[0])}")
    rows = with_long_texts(rows, table.text_column)
    entries = ((row.place, _or_fault(row, read_mention_row(row, table))) for row in rows)
    return _merge(_without_slips(entries, rows_share_texts=True))


def with_long_texts(rows: list[Row], column: str) -> list[Row]:
    """Our spreadsheets give a long text in one of its rows only. Put it into the others."""
    if not rows or not rows[0].cells.keys() >= {"row", "sentence", *MENTION_COLUMNS}:
        return rows
    whole = {row.cells["row"]: row.cells for row in rows if row.cells.get(column)}

    def filled(row: Row) -> Row:
        if row.cells.get(column) or not (cells := whole.get(row.cells["row"])):
            return row
        theirs = list(cells)[: list(cells).index(column) + 1]
        return row._replace(cells=row.cells | {name: cells[name] for name in theirs})

    return list(map(filled, rows))


def _without_slips(entries: Iterable[Entry], rows_share_texts: bool = False) -> Checked:
    placed = placed_records(entries)
    texts = [placed] if rows_share_texts else [[record] for record in placed]
    if faults := [*typos(placed), *(fault for rows in texts for fault in conflicts(rows))]:
        raise DataError.of(faults)
    return Checked(record for _, record in placed)


def read_mention_row(row: Row, table: Table) -> dict[str, Any]:
    """The raw record of a row with one mention."""
    cells = own_cells(row, table)
    text = cells.get(table.text_column)
    record = unflatten("" if text is None else str(text), cells)
    return record | {"error": cells.get("error")} if "row" in cells else record


def own_cells(row: Row, table: Table) -> dict[str, Any]:
    """A row's cells, without the guards against formulas if it is from one of our CSV files."""
    guarded = not table.is_workbook and row.cells.keys() >= {"row", *MENTION_COLUMNS}
    return {name: unguard(cell) for name, cell in row.cells.items()} if guarded else row.cells


def _or_fault(row: Row, raw: Any) -> Any:
    def fail() -> None:
        raise ValueError(row.error)

    return fail if row.error else raw


def _task_entries(rows: list[Row], table: Table) -> Iterator[Entry]:
    skipped = 0
    for row in rows:
        try:
            raw = (
                None if row.error else parse_task(row.cells, row.place, table.options.first_column)
            )
        except ValueError as error:
            row, raw = row._replace(error=str(error)), None
        if raw is None and not row.error:
            skipped += 1
        else:
            yield row.place, _or_fault(row, raw)
    if skipped:
        logger.warning("%s: left out %d tasks that have no annotation", table.source.name, skipped)


def _merge(rows: list[Record]) -> list[Record]:
    """Join the rows of each text, wherever they stand."""
    merged: dict[str, Any] = {}
    for row in rows:
        record = merged.setdefault(row["text"], {**row, "mentions": [], "opinions": []})
        record["mentions"] += [m for m in row["mentions"] if m not in record["mentions"]]
        record["opinions"] += [o for o in row["opinions"] if o not in record["opinions"]]
    for record in merged.values():
        record["mentions"].sort(key=text_order)
    return Checked(merged.values())
