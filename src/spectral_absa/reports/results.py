"""Saved results back to records."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

from ..data.files import open_source
from ..data.formats.result_columns import FLAG_COLUMNS, ResultColumns, Review
from ..data.formats.result_rows import NEEDED_COLUMNS, missing_columns, read_reviews, row_record
from ..data.label_checks import typos
from ..data.records import OWN_KEYS, Record, parse_record
from ..data.spellings import unify_spellings
from ..data.tables import Row, Table, TableOptions
from ..data.tables.columns import fold, listing
from ..errors import DataError
from ..pipelines.config import SENTIMENTS
from ..text.spans import text_order

_SCORES = "(scores)"
"""Under this key a mention's scores pass the check, which is for labels and would drop them."""


def read_results(
    path: str | PathLike[str], options: TableOptions | None = None, *, scores: bool = False
) -> list[dict[str, Any]]:
    """Read what `analyze` or `classify` wrote.

    Args:
        path: In any output format. In a spreadsheet, rows and columns may have been moved or
            added, and labels retyped in any letter case.
        options: The sheet or the encoding, where the file leaves them open.
        scores: Keep the mentions' scores.

    Returns:
        The records, with their own columns.
    """
    options = options or TableOptions()
    with open_source(path, options.encoding) as source:
        table = Table(source, options)
        missing = missing_columns(table)
        is_nested = any(isinstance(cells.get("mentions"), list) for cells in table.sample)
        if is_nested or not table.total:
            records = list(map(_nested_record, table))
        elif missing:
            raise DataError.at(source.name, _why_no_results(missing))
        else:
            records = _sheet_records(read_reviews(table))
    mentions = [mention for record in records for mention in record["mentions"]]
    for mention in mentions:
        stored = mention.pop(_SCORES)
        mention |= stored if scores else {}
    unify_spellings(mentions)
    return records


def _why_no_results(missing: list[str]) -> str:
    if len(missing) < len(NEEDED_COLUMNS) / 2:
        return f"results need the column {listing(missing)}; put it back, or analyze the texts anew"
    return "these are no results; analyze the texts, with `report`"


def _nested_record(row: Row) -> dict[str, Any]:
    """Parquet gives a null for each key that a record or a mention lacked."""
    if isinstance(mentions := row.cells.get("mentions"), list):
        mentions = [_with_scores(x) if isinstance(x, dict) else x for x in mentions]
    with _reading(row):
        checked = parse_record({"text": row.cells.get("text"), "mentions": mentions})
    cells = {key: x for key, x in row.cells.items() if x is not None or key not in OWN_KEYS}
    return cells | {"mentions": checked["mentions"]}


def _with_scores(mention: dict[str, Any]) -> dict[str, Any]:
    filled = {key: x for key, x in mention.items() if x is not None or key not in FLAG_COLUMNS}
    return filled | {_SCORES: {x: mention[x] for x in ("score", "scores") if mention.get(x)}}


def _sheet_scores(cells: dict[str, Any]) -> dict[str, Any]:
    """A row that a user added has none."""
    try:
        return {"score": float(str(cells.get("score")).replace(",", "."))}
    except ValueError:
        return {}


def _sheet_records(reviews: list[Review]) -> list[dict[str, Any]]:
    columns, records, placed = ResultColumns(reviews), [], []
    for review in reviews:
        parts = [_checked_row(row, columns.fields) for row in review]
        placed += [(row.place, part) for row, part in zip(review, parts, strict=True)]
        record: dict[str, Any] = {"text": parts[0]["text"], **columns.own_cells(review)}
        record["mentions"] = sorted((m for x in parts for m in x["mentions"]), key=text_order)
        if opinions := [opinion for part in parts for opinion in part["opinions"]]:
            record["opinions"] = sorted(opinions, key=lambda span: span["start"])
        records.append(record)
    # A model's own labels may well be a letter apart. The usual ones aren't.
    labels = {mention["sentiment"] for record in records for mention in record["mentions"]}
    if not labels.isdisjoint(SENTIMENTS) and (faults := list(typos(placed))):
        raise DataError.of(faults)
    return records


def _checked_row(row: Row, fields: list[str]) -> Record:
    with _reading(row):
        record = parse_record(row_record(row, fields))
    for mention in record["mentions"]:
        mention[_SCORES] = _sheet_scores(row.cells)  # type: ignore[literal-required]
        if (sentiment := fold(mention["sentiment"])) in SENTIMENTS:
            mention["sentiment"] = sentiment
        if "topic" in fields:
            mention.setdefault("topic", None)
        if "key_point" in fields:
            mention.setdefault("key_point", None)
    return record


@contextmanager
def _reading(row: Row) -> Iterator[None]:
    """Name the row in whatever is wrong with it."""
    try:
        if row.error:
            raise ValueError(row.error)
        yield
    except ValueError as error:
        raise DataError.at(row.place, error) from None
