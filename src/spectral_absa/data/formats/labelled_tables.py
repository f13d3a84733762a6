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
from ..tables.columns import find_text_column, fold, listing
from ..tables.rows import is_blank
from .label_studio import is_task, is_unannotated, parse_task
from .mention_rows import label_columns, unflatten
from .result_columns import ResultColumns
from .result_rows import missing_columns, read_reviews, row_record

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
    if "opinion_end" in table.columns and not missing_columns(table):
        reviews = read_reviews(table)
        parse = partial(_parse_result_row, fields=ResultColumns(reviews).fields)
        return _row_records([row for review in reviews for row in review], parse)
    if not _has_mention_columns(whole[0]):
        cause = "labels need 'mentions', or the columns 'aspect' and 'sentiment'"
        raise DataError.at(rows[0].place, f"{cause}; found {listing(whole[0])}")
    return _row_records(rows, partial(_parse_mention_row, table=table))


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


def _has_mention_columns(columns: Iterable[str]) -> bool:
    return {"aspect", "sentiment"} <= label_columns(columns).keys()


def _parse_mention_row(row: Row, table: Table) -> dict[str, Any]:
    text = row.cells.get(table.text_column)
    record = unflatten("" if text is None else str(text), row.cells) | _question(row)
    return record | {"error": row.cells.get("error")} if "row" in row.cells else record


def _parse_result_row(row: Row, fields: list[str]) -> dict[str, Any]:
    return row_record(row, fields) | _question(row) | {"error": row.cells.get("error")}


def _question(row: Row) -> dict[str, Any]:
    return {"question": {fold(name): cell for name, cell in row.cells.items()}.get("question")}


def _row_records(rows: list[Row], parse: Parser) -> list[Record]:
    entries = ((row.place, row, row.error) for row in rows)
    return _merge(_without_slips(entries, parse, rows_share_texts=True))


def _without_slips(
    entries: Iterable[Entry], parse: Parser | None = None, rows_share_texts: bool = False
) -> Checked:
    placed = placed_records(entries, parse)
    texts = [placed] if rows_share_texts else [[record] for record in placed]
    if faults := [*typos(placed), *(fault for rows in texts for fault in conflicts(rows))]:
        raise DataError.of(faults)
    return Checked(record for _, record in placed)


def _merge(rows: list[Record]) -> list[Record]:
    """Join the rows of each text and question, wherever they stand."""
    merged: dict[Any, Any] = {}
    for row in rows:
        key = row["text"], row.get("question")
        record = merged.setdefault(key, {**row, "mentions": [], "opinions": []})
        record["mentions"] += [m for m in row["mentions"] if m not in record["mentions"]]
        record["opinions"] += [o for o in row["opinions"] if o not in record["opinions"]]
    for record in merged.values():
        record["mentions"].sort(key=text_order)
    return Checked(merged.values())
