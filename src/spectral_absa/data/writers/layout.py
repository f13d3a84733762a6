"""What a table must know of the records before it writes the first."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ..column_types import ColumnTypes, temporal_types
from ..records import MENTION_KEYS

LONG_TEXT = 5_000
"""A spreadsheet has a longer text once, not once for each of its mentions."""


@dataclass
class Layout:
    """The records' keys and the mentions' further keys, with their values' Python types."""

    columns: dict[str, set[type]] = field(default_factory=lambda: defaultdict(set))
    fields: dict[str, set[type]] = field(default_factory=lambda: defaultdict(set))
    labels: dict[str, None] = field(default_factory=dict)
    """Those in the mentions' `scores`."""
    types: ColumnTypes = field(default_factory=dict)
    """Of columns whose values `restore` gives back."""
    has_long_text: bool = False

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]], types: ColumnTypes | None = None) -> "Layout":
        """Go through the records once."""
        layout = cls()
        for record in records:
            layout.has_long_text |= len(record["text"]) > LONG_TEXT
            for name, value in record.items():
                layout.columns[name].add(_kind(value))
            for mention in record["mentions"]:
                layout.labels |= dict.fromkeys(mention.get("scores") or ())
                for key in (key for key in mention if key not in MENTION_KEYS):
                    layout.fields[key].add(_kind(mention[key]))
        layout.types = temporal_types(layout.columns) | (types or {})
        return layout


def arrow_type(kinds: set[type]) -> pa.DataType:
    """A column of mixed or nested values becomes text, as JSON."""
    kinds = kinds - {type(None)}
    for allowed, kind in ({bool}, pa.bool_()), ({int}, pa.int64()), ({int, float}, pa.float64()):
        if kinds and kinds <= allowed:
            return kind
    return pa.string()


def _kind(value: Any) -> type:
    too_large = isinstance(value, int) and abs(value) >= 2**63
    return str if too_large else type(value)
