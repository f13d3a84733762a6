"""A plain sheet of texts, each with the topic that it is about."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...errors import DataError
from ..records import Entry
from ..tables import Row, Table
from ..tables.columns import find_text_column, listing
from ..tables.rows import is_blank
from .label_studio import is_task
from .mention_rows import label_columns


def is_topic_sheet(table: Table) -> bool:
    """Whether a table labels whole texts, and no mentions."""
    columns = table.contents.columns
    has_mentions = "mentions" in columns or {"aspect", "sentiment"} <= label_columns(columns).keys()
    return not has_mentions and not any(is_task(row.cells) for row in table.sample)


def topic_sheet_entries(table: Table) -> Iterator[Entry]:
    """A record for each row that has a topic, with one mention that stands for the whole text."""
    columns, name = table.contents.columns, table.source.name
    if not (topic := label_columns(columns).get("topic")) or len(columns) < 2:
        cause = f"learning needs the columns 'text' and 'topic'; found {listing(columns)}"
        raise DataError.at(name, cause)
    others = [
        row._replace(cells={key: cell for key, cell in row.cells.items() if key != topic})
        for row in table.sample
    ]
    text = find_text_column(others, table.options.first_column, name)
    for row in table:
        if row.error or not is_blank(row.cells.get(topic)):
            yield row.place, partial(_record, row, text, topic)


def _record(row: Row, text: str, topic: str) -> dict[str, Any]:
    if row.error or is_blank(row.cells.get(text)):
        raise ValueError(row.error or "the row has a topic and no text")
    mention = {"aspect": None, "sentiment": "neutral", "topic": str(row.cells[topic]).strip()}
    return {"text": str(row.cells[text]), "mentions": [mention]}
