"""Tables with one row for each mention: how spreadsheets show records, and how users label."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...text.spans import find_term, read_offset
from ..tables.columns import fold
from ..tables.rows import is_blank

SPAN_COLUMNS = [f"{role}_{end}" for role in ("aspect", "opinion") for end in ("start", "end")]
MENTION_COLUMNS = ["aspect", "opinion", "sentiment", "score", *SPAN_COLUMNS]

_FORMULA = re.compile(r"'*(\s*[-=+@]|[\t\r])")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_TRUTHS = dict.fromkeys(["true", "yes", "1", "1.0", "x"], True)
_TRUTHS |= dict.fromkeys(["false", "no", "0", "0.0"], False)
_SYNONYMS = {
    "aspect": ("aspect", "aspectterm", "target", "term", "span"),
    "opinion": ("opinion", "opinionterm"),
    "sentiment": ("sentiment", "polarity", "label"),
    "aspect_start": ("aspectstart", "start", "from"),
    "aspect_end": ("aspectend", "end", "to"),
    "opinion_start": ("opinionstart",),
    "opinion_end": ("opinionend",),
    "opinion_implied": ("opinionimplied",),
    "request": ("request",),
    "topic": ("topic",),
}


def escape_formula(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a CSV cell for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unescape_formula(cell: Any) -> Any:
    """A cell without the apostrophe that `escape_formula` gave it."""
    is_escaped = isinstance(cell, str) and cell.startswith("'") and escape_formula(cell[1:]) == cell
    return cell[1:] if is_escaped else cell


def flatten(record: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The cells of each mention. A record with none gives one empty row."""
    unpaired = [{"opinion": opinion} for opinion in record.get("opinions") or []]
    for mention in [*record["mentions"], *unpaired] or [{}]:
        cells = {key: mention[key] for key in mention.keys() - {"aspect", "opinion", "scores"}}
        for role in "aspect", "opinion":
            if span := mention.get(role):
                cells[role] = span["text"]
                cells[f"{role}_start"], cells[f"{role}_end"] = span["start"], span["end"]
        yield cells | {f"score_{name}": p for name, p in (mention.get("scores") or {}).items()}


def label_columns(columns: Iterable[str]) -> dict[str, str]:
    """Which column holds each part of a mention, under any of its usual names."""
    folded = {fold(name): name for name in columns}
    return {
        key: folded[name]
        for key, names in _SYNONYMS.items()
        for name in reversed(names)
        if name in folded
    }


def label_cells(cells: Mapping[str, Any]) -> dict[str, Any]:
    """The parts of a mention that a row gives, under our names for them."""
    return {key: cells[x] for key, x in label_columns(cells).items() if not is_blank(cells[x])}


def unflatten(text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
    """The raw record of one row."""
    labels = label_cells(cells)
    aspect, opinion = (_as_edited(text, read_span(labels, role)) for role in ("aspect", "opinion"))
    sentiment = labels.get("sentiment")
    if sentiment is None and aspect is None:
        return {"text": text, "mentions": [], "opinions": [opinion] if opinion else []}
    sentiment = sentiment.strip() if isinstance(sentiment, str) else sentiment
    mention = {"aspect": aspect, "opinion": opinion, "sentiment": sentiment}
    if "opinion_implied" in labels:
        mention["opinion_implied"] = read_flag("opinion_implied", labels["opinion_implied"])
    if _TRUTHS.get(str(labels.get("request")).strip().lower()):  # else it may be a user's column
        mention["request"] = True
    if "topic" in labels:
        mention["topic"] = labels["topic"]
    return {"text": text, "mentions": [mention]}


def read_flag(column: str, cell: Any) -> bool:
    """A cell that says yes or no."""
    if (said := str(cell).strip().lower()) not in _TRUTHS:
        raise ValueError(f"{column!r} must be true or false, not {cell!r:.40}")
    return _TRUTHS[said]


def _as_edited(text: str, span: dict[str, Any] | None) -> dict[str, Any] | None:
    """A term that was corrected by hand wins over its old offsets, which say only near where."""
    if not span or span.get("start") is None or span.get("end") is None or not span.get("text"):
        return span
    try:
        start, end = read_offset(span, "start"), read_offset(span, "end")
    except ValueError:
        return span  # the record's check names the row
    if text[start:end].lower() == span["text"].lower():
        return span
    if not (places := find_term(text, span["text"])):
        return {"text": span["text"]}
    start, end = min(places, key=lambda place: abs(place[0] - start))
    return {"start": start, "end": end}


def read_span(labels: Mapping[str, Any], role: str) -> dict[str, Any] | None:
    """The aspect or opinion in a row's `label_cells`, with any offsets that they give."""
    term = labels.get(role)
    if term is None or isinstance(term, dict):
        return term
    return {
        "text": str(term),
        "start": labels.get(f"{role}_start"),
        "end": labels.get(f"{role}_end"),
    }
