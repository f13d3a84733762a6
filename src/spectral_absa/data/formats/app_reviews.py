"""Dąbrowski et al.'s workbook: the features that each sentence of an app's review speaks of."""

import re
from collections.abc import Iterator
from typing import Any

from ..records import Entry
from ..tables import Row, Table
from ..tables.rows import is_blank

TEXT = "Sentence content"
FEATURES = {f"Feature ({name.title()})": name for name in ("positive", "neutral", "negative")}


def app_reviews(table: Table) -> list[list[Entry]]:
    """The entries, review by review."""
    reviews: dict[Any, list[Entry]] = {}
    for row in table:
        key = row.cells["App id"], row.cells["Review id"]
        reviews.setdefault(key, []).append((row.place, _record(row)))
    return list(reviews.values())


def _record(row: Row) -> dict[str, Any]:
    text = str(row.cells[TEXT] or "")
    mentions = [
        {"aspect": _find(text, feature.strip()), "sentiment": sentiment}
        for column, sentiment in FEATURES.items()
        for feature in _listed(row.cells[column])
    ]
    return {"text": text, "mentions": mentions}


def _listed(cell: Any) -> Iterator[str]:
    return (x for x in str("" if is_blank(cell) else cell).split(";") if x.strip())


def _find(text: str, feature: str) -> dict[str, int] | None:
    """A feature that the sentence words in another way is taken as implicit."""
    match = re.search(re.escape(feature), text, re.IGNORECASE)
    return match and {"start": match.start(), "end": match.end()}
