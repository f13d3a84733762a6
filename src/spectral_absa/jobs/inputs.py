"""What a pipeline is asked about each row."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from ..data.formats.mention_rows import label_cells, label_columns, read_span
from ..data.tables.columns import fold
from ..data.tables.rows import is_blank
from ..text.spans import find_aspect

MakeInput = Callable[[str, dict[str, Any]], dict[str, Any]]
"""From a row's text and cells to a pipeline's input."""


def whole_text(text: str, cells: dict[str, Any]) -> dict[str, Any]:
    """Ask about the text, whatever else the row holds."""
    return {"text": text}


def about_aspects(terms: Sequence[str], columns: Collection[str]) -> MakeInput:
    """Search every text for `terms`; without any, take each row's aspects from its own cells."""
    for term in terms:
        find_aspect("", term)

    def search(text: str, cells: dict[str, Any]) -> dict[str, Any]:
        found = {text[start:end] for term in terms for start, end in find_aspect(text, term)}
        return {"text": text, "aspects": sorted(found)}

    def own(text: str, cells: dict[str, Any]) -> dict[str, Any]:
        for name, cell in cells.items():
            if fold(name) == "aspects":
                return {"text": text, "aspects": _listed(cell)}
        if "aspect" in label_columns(cells):
            span = read_span(label_cells(cells), "aspect")
            return {"text": text, "aspects": [span] if span else []}
        return {"text": text, "mentions": cells.get("mentions")}

    named = {"aspects", "mentions"} & set(map(fold, columns)) or "aspect" in label_columns(columns)
    if columns and not terms and not named:
        raise ValueError("which aspects? Give `aspect`, or add a column 'aspect' or 'aspects'")
    return search if terms else own


def _listed(cell: Any) -> Any:
    """A list as it is, or out of a cell's text: JSON, or terms between commas or semicolons."""
    if is_blank(cell):
        return []
    if not isinstance(cell, str):
        return cell
    try:
        if isinstance(parsed := json.loads(cell), list):
            return parsed
    except (ValueError, RecursionError):
        pass
    terms = (term.strip(" '\"") for term in re.split(r"[,;|\n]", cell.strip("[] ")))
    return [term for term in terms if term]
