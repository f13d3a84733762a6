"""Labels in any table: whole records, one mention in each row, or Label Studio's tasks."""

import logging
from collections.abc import Iterable
from functools import partial
from typing import Any

from ...errors import DataError
from ...text.spans import text_order
from ..label_checks import conflicts, typos
from ..records import Checked, Entry, Parser, Record, collect_records, placed_records
from ..tables import Row, Table
from ..tables.columns import find_text_column, listing
from ..tables.rows import is_blank
from .label_studio import is_task, is_unannotated, parse_task
from .mention_rows import MENTION_COLUMNS, label_columns, unescape_formula, unflatten

logger = logging.getLogger(__name__)


def table_records(table: Table) -> list[Record]:
    """The labelled records in a table, checked for slips as well."""
    rows, name = list(table), table.source.name
    whole = [row.cells for row in rows if not row.error]
    if any(map(is_task, whole)):
        tasks = [row for row in rows if not is_unannotated(row.cells)]
        if skipped := len(rows) - len(tasks):
            logger.warning("%s: left out %d tasks that have no annotation", name, skipped)
        entries = ((task.place, task, task.error) for task in tasks)
        return _without_slips(entries, partial(parse_task, column=table.options.first_column))
    if not whole or any("mentions" in cells for cells in whole):
        return _without_slips(rows)
    if not _has_mention_columns(whole[0]):
        cause = "labels need 'mentions', or the columns 'aspect' and 'sentiment'"
        raise DataError.at(rows[0].place, f"{cause}; found {listing(whole[0])}")
    rows = with_long_texts(rows, table.text_column)
    entries = ((row.place, row, row.error) for row in rows)
    parse = partial(_parse_mention_row, table=table)
    return _merge(_without_slips(entries, parse, rows_share_texts=True))


def topic_records(table: Table) -> list[Record]:
    """As `table_records`, or from a plain sheet of texts and their topics.

    There, each row with a topic gets one mention, which stands for the whole text.
    """
    columns, name, sample = table.columns, table.source.name, table.sample
    if "mentions" in columns or _has_mention_columns(columns) or any(map(is_task, sample)):
        return table_records(table)
    if not (topic := label_columns(columns).get("topic")) or len(columns) < 2:
        cause = f"learning needs the columns 'text' and 'topic'; found {listing(columns)}"
        raise DataError.at(name, cause)
    others = [{key: cell for key, cell in cells.items() if key != topic} for cells in sample]
    text = find_text_column(others, table.options.first_column, name)

    def parse(cells: dict[str, Any]) -> dict[str, Any]:
        if is_blank(cells.get(text)):
            raise ValueError("the row has a topic and no text")
        mention = {"aspect": None, "sentiment": "neutral", "topic": str(cells[topic]).strip()}
        return {"text": str(cells[text]), "mentions": [mention]}

    return collect_records((x for x in table if x.error or not is_blank(x.cells.get(topic))), parse)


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


def unescaped_cells(row: Row, table: Table) -> dict[str, Any]:
    """A row's cells, without the apostrophes against formulas if it is from a CSV file of ours."""
    if table.is_workbook or not row.cells.keys() >= {"row", *MENTION_COLUMNS}:
        return row.cells
    return {name: unescape_formula(cell) for name, cell in row.cells.items()}


def _has_mention_columns(columns: Iterable[str]) -> bool:
    return {"aspect", "sentiment"} <= label_columns(columns).keys()


def _parse_mention_row(row: Row, table: Table) -> dict[str, Any]:
    cells = unescaped_cells(row, table)
    text = cells.get(table.text_column)
    record = unflatten("" if text is None else str(text), cells)
    return record | {"error": cells.get("error")} if "row" in cells else record


def _without_slips(
    entries: Iterable[Entry], parse: Parser | None = None, rows_share_texts: bool = False
) -> Checked:
    placed = placed_records(entries, parse)
    texts = [placed] if rows_share_texts else [[record] for record in placed]
    if faults := [*typos(placed), *(fault for rows in texts for fault in conflicts(rows))]:
        raise DataError.of(faults)
    return Checked(record for _, record in placed)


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
