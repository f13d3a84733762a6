"""Parquet, with a row for each record and its mentions nested."""

from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from ..column_types import ColumnTypes, restore
from .json_files import Records, as_text
from .layout import Layout, arrow_type

SPAN = pa.struct({"text": pa.string(), "start": pa.int64(), "end": pa.int64()})


def mentions_type(labels: Collection[str], fields: ColumnTypes | None = None) -> pa.DataType:
    """With `scores` for the `labels`, if there are any, and with further `fields`."""
    mention = {"aspect": SPAN, "opinion": SPAN, "sentiment": pa.string(), "score": pa.float64()}
    if labels:
        mention["scores"] = pa.struct(dict.fromkeys(labels, pa.float64()))
    return pa.list_(pa.struct(mention | (fields or {})))


def write_parquet(records: Records, path: Path, types: ColumnTypes | None = None) -> None:
    """Write a row for each record. `types` are those of the input's columns."""
    layout = Layout.of(records, types)
    fields = {key: arrow_type(kinds) for key, kinds in layout.fields.items()}
    schema = {"text": pa.string()}
    schema |= {x: layout.types.get(x) or arrow_type(kinds) for x, kinds in layout.columns.items()}
    schema["mentions"] = mentions_type(layout.labels, fields)
    if "opinions" in schema:
        schema["opinions"] = pa.list_(SPAN)

    def row(record: Mapping[str, Any]) -> dict[str, Any]:
        cells = {name: restore(cell, layout.types.get(name)) for name, cell in record.items()}
        cells["mentions"] = [_fitted(mention, fields) for mention in record["mentions"]]
        return _fitted(cells, schema)

    rows = map(row, records)
    with pyarrow.parquet.ParquetWriter(path, pa.schema(schema)) as writer:
        while batch := list(islice(rows, 4096)):
            writer.write_table(pa.Table.from_pylist(batch, writer.schema))


def _fitted(values: Mapping[str, Any], types: ColumnTypes) -> dict[str, Any]:
    return {
        key: as_text(value)
        if value is not None and types.get(key) == pa.string()
        else _mended(value)
        for key, value in values.items()
    }


def _mended(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mended(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_mended, value))
    return as_text(value) if isinstance(value, str) else value
