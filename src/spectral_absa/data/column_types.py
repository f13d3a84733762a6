"""The Arrow types of columns. Dates, times and exact numbers travel in records as text."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

ColumnTypes = dict[str, pa.DataType]


class _LongInteger:
    """Stands for an integer that a float would round."""


_ARROW_TYPES: list[tuple[set[type], pa.DataType]] = [
    ({bool}, pa.bool_()),
    ({int, _LongInteger}, pa.int64()),
    ({int, float}, pa.float64()),
    ({date}, pa.date32()),
    ({date, datetime}, pa.timestamp("us")),
    ({time}, pa.time64("us")),
    ({timedelta}, pa.duration("us")),
]


class ColumnKinds(dict[str, set[type]]):
    """The Python types that each column's values have had so far."""

    def add(self, cells: Mapping[str, Any]) -> None:
        """Take in a row."""
        for name, cell in cells.items():
            self.setdefault(name, set()).add(_kind(cell))

    def arrow_types(self) -> ColumnTypes:
        """A column of mixed or nested values is one of text."""
        return {name: _arrow_type(kinds - {type(None)}) for name, kinds in self.items()}


def _kind(cell: Any) -> type:
    if isinstance(cell, int) and abs(cell) > 2**53:
        return _LongInteger if abs(cell) < 2**63 else str
    return type(cell)


def _arrow_type(kinds: set[type]) -> pa.DataType:
    return next((x for allowed, x in _ARROW_TYPES if kinds and kinds <= allowed), pa.string())


def scalar_types(schema: pa.Schema) -> ColumnTypes:
    """The types of a schema's columns of numbers and times."""
    tests = pa.types.is_temporal, pa.types.is_decimal, pa.types.is_integer, pa.types.is_floating
    return {field.name: field.type for field in schema if any(test(field.type) for test in tests)}


def restore(cell: Any, kind: pa.DataType | None) -> Any:
    """The value that `plain_value` wrote as this text."""
    if kind in (None, pa.string()) or not isinstance(cell, str):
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
