"""Parquet, with a row for each record and its mentions nested."""

from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from ..column_types import ColumnTypes, restore
from .json_files import Records, as_text
from .layout import Layout

SPAN = pa.struct({"text": pa.string(), "start": pa.int64(), "end": pa.int64()})


def mentions_type(labels: Collection[str], fields: ColumnTypes | None = None) -> pa.DataType:
    """With `scores` for the `labels`, if there are any, and with further `fields`."""
    mention = {"aspect": SPAN, "opinion": SPAN, "sentiment": pa.string(), "score": pa.float64()}
    if labels:
        mention["scores"] = pa.struct(dict.fromkeys(labels, pa.float64()))
    return pa.list_(pa.struct(mention | (fields or {})))


def write_parquet(records: Records, path: Path, types: ColumnTypes | None = None) -> None:
    """Write a row for each record. `types` are those of the input's columns."""
    layout = Layout(records, types)
    columns = {"text": pa.string()} | layout.columns
    columns["mentions"] = mentions_type(layout.labels, layout.fields)
    if "opinions" in columns:
        columns["opinions"] = pa.list_(SPAN)
    rows = map(partial(_as_type, kind=pa.struct(columns)), records)
    with pyarrow.parquet.ParquetWriter(path, pa.schema(columns)) as writer:
        while batch := list(islice(rows, 4096)):
            writer.write_table(pa.Table.from_pylist(batch, writer.schema))


def _as_type(value: Any, kind: pa.DataType) -> Any:
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: _as_type(value.get(field.name), field.type) for field in kind}
    if pa.types.is_list(kind):
        return [_as_type(item, kind.value_type) for item in value]
    return as_text(value) if pa.types.is_string(kind) else restore(value, kind)
