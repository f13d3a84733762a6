"""What a table must know of the records before it writes the first."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..column_types import ColumnKinds, ColumnTypes
from ..records import MENTION_KEYS

LONG_TEXT = 5_000
"""A spreadsheet has a longer text once, not once for each of its mentions."""


class Layout:
    """Found by going through the records once.

    Attributes:
        columns: The records' keys, with the `types` that are given or else their values' own.
        fields: The mentions' further keys, with their values' types.
        labels: Those in the mentions' `scores`.
        has_long_text: Whether any text passes `LONG_TEXT`.
    """

    def __init__(self, records: Iterable[Mapping[str, Any]], types: ColumnTypes | None) -> None:
        columns, fields = ColumnKinds(), ColumnKinds()
        self.labels: dict[str, None] = {}
        self.has_long_text = False
        for record in records:
            self.has_long_text |= len(record["text"]) > LONG_TEXT
            columns.add(record)
            for mention in record["mentions"]:
                self.labels |= dict.fromkeys(mention.get("scores") or ())
                fields.add({key: mention[key] for key in mention if key not in MENTION_KEYS})
        self.columns = {x: (types or {}).get(x, kind) for x, kind in columns.arrow_types().items()}
        self.fields = fields.arrow_types()
