"""What the searches for a date column and for a rating column share."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from ...data.records import OWN_KEYS
from ...data.tables.columns import fold
from ...data.tables.rows import is_blank

Records = Sequence[Mapping[str, Any]]

_VERSION = re.compile("version|build$|buildn|firmware|release$")
_DURATION = re.compile(
    "duration|elapsed|spent|taken|seconds|minutes|hours|days"
    "|(play|wait|waiting|response|handle|handling|load|run|watch|up|life|resolution)time|timeto|timeon"
)


def sample_of(records: Records, size: int) -> Records:
    """Records from all over a file, in their order, and the same ones each time."""
    if len(records) <= size:
        return records
    return [records[row] for row in sorted(random.Random(0).sample(range(len(records)), size))]


def own_columns(records: Records) -> list[str]:
    """The user's columns, in their order."""
    return [name for name in dict.fromkeys(chain.from_iterable(records)) if name not in OWN_KEYS]


def cells_of(records: Records, column: str) -> list[str]:
    """A column's cells as text, with "" for a blank."""
    cells = (record.get(column) for record in records)
    return ["" if is_blank(cell) else str(cell).strip() for cell in cells]


def names_version(column: str) -> bool:
    """Whether a column is named as one of versions, which look like dates or marks."""
    return bool(_VERSION.search(fold(column)))


def names_duration(column: str) -> bool:
    """Whether a column is named as one of durations, which look like serial numbers or marks."""
    return bool(_DURATION.search(fold(column)))


def unread_notes(unread: Sequence[str], column: str, kind: str) -> list[str]:
    """A sentence on the cells that could not be read as a `kind`, if there are any."""
    if not unread:
        return []
    cells = "1 cell" if len(unread) == 1 else f"{len(unread):,} cells"
    [(example, _)] = Counter(unread).most_common(1)
    return [f"{cells} of {column!r} could not be read as a {kind}, such as {example[:40]!r}."]
