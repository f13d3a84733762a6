"""Parquet, with a row for each record and its mentions nested."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from .json_files import Records, as_text

SPAN = pa.struct({"text": pa.string(), "start": pa.int64(), "end": pa.int64()})


def mentions_type(labels: Collection[str]) -> pa.DataType:
    """With `scores` for the `labels`, if there are any."""
    mention = {"aspect": SPAN, "opinion": SPAN, "sentiment": pa.string(), "score": pa.float64()}
    if labels:
        mention["scores"] = pa.struct(dict.fromkeys(labels, pa.float64()))
    return pa.list_(pa.struct(mention))


def write_parquet(records: Records, path: Path) -> None:
    kinds: dict[str, set[type]] = defaultdict(set, text={str})
    labels: dict[str, None] = {}
    for record in records:
        for name, value in record.items():
            too_large = isinstance(value, int) and abs(value) >= 2**63
            kinds[name] |= {str if too_large else type(value)} - {type(None)}
        labels |= dict.fromkeys(x for m in record["mentions"] for x in m.get("scores") or ())

    types = {name: _arrow_type(found) for name, found in kinds.items()}
    types["mentions"] = mentions_type(labels)
    if "opinions" in types:
        types["opinions"] = pa.list_(SPAN)
    strings = {name for name, kind in types.items() if kind == pa.string()}

    rows = (
        {k: as_text(v) if k in strings and v is not None else _mended(v) for k, v in r.items()}
        for r in records
    )
    with pyarrow.parquet.ParquetWriter(path, pa.schema(types)) as writer:
        while batch := list(islice(rows, 4096)):
            writer.write_table(pa.Table.from_pylist(batch, writer.schema))


def _mended(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mended(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_mended, value))
    return as_text(value) if isinstance(value, str) else value


def _arrow_type(kinds: set[type]) -> pa.DataType:
    """A column of mixed or nested values becomes text, as JSON."""
    for allowed, kind in ({bool}, pa.bool_()), ({int}, pa.int64()), ({int, float}, pa.float64()):
        if kinds and kinds <= allowed:
            return kind
    return pa.string()
