"""Tables with one row for each mention: how spreadsheets show records, and how users label."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from ..tables.columns import fold
from ..tables.rows import is_blank

SPAN_COLUMNS = [f"{role}_{end}" for role in ("aspect", "opinion") for end in ("start", "end")]
MENTION_COLUMNS = ["aspect", "opinion", "sentiment", "score", *SPAN_COLUMNS]

_FORMULA = re.compile(r"'*(\s*[-=+@]|[\t\r])")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_SYNONYMS = {
    "aspect": ("aspect", "aspectterm", "target", "term", "span"),
    "opinion": ("opinion", "opinionterm"),
    "sentiment": ("sentiment", "polarity", "label"),
    "aspect_start": ("aspectstart", "start", "from"),
    "aspect_end": ("aspectend", "end", "to"),
    "opinion_start": ("opinionstart",),
    "opinion_end": ("opinionend",),
}


def guard(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a CSV cell for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguard(cell: Any) -> Any:
    return (
        cell[1:] if isinstance(cell, str) and cell and guard(cell[1:]) == cell != cell[1:] else cell
    )


def flatten(record: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The cells of each mention. A record with none gives one empty row."""
    unpaired = [{"opinion": opinion} for opinion in record.get("opinions") or []]
    for mention in [*record["mentions"], *unpaired] or [{}]:
        cells = {"sentiment": mention.get("sentiment"), "score": mention.get("score")}
        for role in "aspect", "opinion":
            if span := mention.get(role):
                cells[role] = span["text"]
                cells[f"{role}_start"], cells[f"{role}_end"] = span["start"], span["end"]
        yield cells | {f"score_{name}": p for name, p in (mention.get("scores") or {}).items()}


def label_columns(columns: Iterable[str]) -> dict[str, str]:
    """Which column holds each part of a mention, under any of its usual names."""
    return _label_columns(tuple(columns))


@lru_cache(16)
def _label_columns(columns: tuple[str, ...]) -> dict[str, str]:
    # Our own tables put the user's columns first, so of two that look alike the last is ours.
    folded = {fold(name): name for name in columns}
    return {
        key: folded[name]
        for key, names in _SYNONYMS.items()
        for name in reversed(names)
        if name in folded
    }


def unflatten(text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
    """The raw record of one row."""
    aspect, opinion = read_span(cells, "aspect"), read_span(cells, "opinion")
    sentiment = _cell(cells, "sentiment")
    if sentiment is None and aspect is None:
        return {"text": text, "mentions": [], "opinions": [opinion] if opinion else []}
    sentiment = sentiment.strip() if isinstance(sentiment, str) else sentiment
    mention = {"aspect": aspect, "opinion": opinion, "sentiment": sentiment}
    return {"text": text, "mentions": [mention]}


def read_span(cells: Mapping[str, Any], role: str) -> dict[str, Any] | None:
    term = _cell(cells, role)
    if term is None or isinstance(term, dict):
        return term
    start, end = (_cell(cells, f"{role}_{side}") for side in ("start", "end"))
    return {"text": str(term), "start": start, "end": end}


def _cell(cells: Mapping[str, Any], key: str) -> Any:
    cell = cells.get(label_columns(cells).get(key, ""))
    return None if is_blank(cell) else cell
