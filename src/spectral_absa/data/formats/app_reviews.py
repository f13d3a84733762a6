"""Dąbrowski et al.'s workbook: the features that each sentence of an app's review speaks of."""

import re
from typing import Any

from ..files import Source
from ..records import Entry
from ..tables import Table, TableOptions

TEXT = "Sentence content"
FEATURES = {f"Feature ({name.title()})": name for name in ("positive", "neutral", "negative")}


def app_reviews(source: Source) -> list[list[Entry]]:
    """The entries, review by review."""
    reviews: dict[Any, list[Entry]] = {}
    for row in Table(source, TableOptions(TEXT)):
        key = row.cells["App id"], row.cells["Review id"]
        reviews.setdefault(key, []).append((row.place, _record(row.cells), None))
    return list(reviews.values())


def _record(cells: dict[str, Any]) -> dict[str, Any]:
    text = str(cells[TEXT] or "")
    mentions = [
        {"aspect": _find(text, feature.strip()), "sentiment": sentiment}
        for column, sentiment in FEATURES.items()
        for feature in str(cells[column] or "").split(";")
        if feature.strip()
    ]
    return {"text": text, "mentions": mentions}


def _find(text: str, feature: str) -> dict[str, int] | None:
    """A feature that the sentence words in another way is taken as implicit."""
    match = re.search(re.escape(feature), text, re.IGNORECASE)
    return match and {"start": match.start(), "end": match.end()}
