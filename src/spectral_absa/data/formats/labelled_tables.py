"""Labels in any table: whole records, one mention in each row, or Label Studio's tasks."""

import logging
from collections.abc import Iterator
from typing import Any

from ...errors import DataError
from ..records import Record, collect_records, parse_record
from ..tables import Row, Table
from ..tables.columns import listing
from .label_studio import is_task, parse_task
from .mention_rows import MENTION_COLUMNS, label_columns, unflatten, unguard

logger = logging.getLogger(__name__)


def table_records(table: Table) -> list[Record]:
    rows = list(table)
    whole = [row.cells for row in rows if not row.error]
    if any(map(is_task, whole)):
        return collect_records(_task_entries(rows, table.source.name))
    if not whole or any("mentions" in cells for cells in whole):
        return collect_records((row.place, _or_fault(row, row.cells)) for row in rows)
    if not {"aspect", "sentiment"} <= label_columns(whole[0]).keys():
        cause = "labels need 'mentions', or the columns 'aspect' and 'sentiment'"
        raise DataError.at(rows[0].place, f"{cause}; found {listing(whole[0])}")
    entries = ((row.place, _or_fault(row, read_mention_row(row, table))) for row in rows)
    return _merge(collect_records(entries))


def read_mention_row(row: Row, table: Table) -> dict[str, Any]:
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


def _task_entries(rows: list[Row], name: str) -> Iterator[tuple[str, Any]]:
    skipped = 0
    for row in rows:
        try:
            raw = None if row.error else parse_task(row.cells, row.place)
        except ValueError as error:
            row, raw = row._replace(error=str(error)), None
        if raw is None and not row.error:
            skipped += 1
        else:
            yield row.place, _or_fault(row, raw)
    if skipped:
        logger.warning("%s: left out %d tasks that have no annotation", name, skipped)


def _merge(rows: list[Record]) -> list[Record]:
    """Join the rows of each text, wherever they stand."""
    merged: dict[str, dict[str, Any]] = {}
    for row in rows:
        record = merged.setdefault(row["text"], {**row, "mentions": [], "opinions": []})
        record["mentions"] += [m for m in row["mentions"] if m not in record["mentions"]]
        record["opinions"] += [o for o in row["opinions"] if o not in record["opinions"]]
    return list(map(parse_record, merged.values()))
