"""Dates, times and exact numbers travel in records as text. This gives them back their types."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

ColumnTypes = dict[str, pa.DataType]

_TEMPORAL: list[tuple[set[type], pa.DataType]] = [
    ({date}, pa.date32()),
    ({date, datetime}, pa.timestamp("us")),
    ({time}, pa.time64("us")),
    ({timedelta}, pa.duration("us")),
]


def temporal_types(kinds: Mapping[str, set[type]]) -> ColumnTypes:
    """The types of the columns that hold nothing but dates, times or durations."""
    types: ColumnTypes = {}
    for name, found in kinds.items():
        found = found - {type(None)}
        if fitting := [kind for allowed, kind in _TEMPORAL if found and found <= allowed]:
            types[name] = fitting[0]
    return types


def scalar_types(schema: pa.Schema) -> ColumnTypes:
    """The types of a schema's columns of numbers and times."""
    tests = pa.types.is_temporal, pa.types.is_decimal, pa.types.is_integer, pa.types.is_floating
    return {field.name: field.type for field in schema if any(test(field.type) for test in tests)}


def restore(cell: Any, kind: pa.DataType | None) -> Any:
    """The value that `plain_value` wrote as this text."""
    if kind is None or not isinstance(cell, str):
        return cell
    if pa.types.is_date(kind):
        return date.fromisoformat(cell)
    if pa.types.is_timestamp(kind):
        return pd.Timestamp(cell)
    if pa.types.is_time(kind):
        return time.fromisoformat(cell)
    if pa.types.is_duration(kind):
        return pd.Timedelta(cell)
    return Decimal(cell) if pa.types.is_decimal(kind) else float(cell)
