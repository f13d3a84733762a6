"""Nested values that a flat table holds as JSON in a cell, or spread over numbered columns."""

import ast
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .columns import Cells, filled_cells, names_text
from .rows import MAX_DEPTH, Row, is_blank, is_empty

Address = tuple[str | int, ...]
"""The keys and list indexes that lead to a value, such as ("reviews", 0, "text")."""

_NUMBERED = re.compile(r"(\D*[^\W\d_])([\W_]*)(\d{1,5})(?![^\W_])[\W_]*(.*)")
_BETWEEN_KEYS = re.compile(r"[/.\[\]]+|__")


def addresses(sample: Sequence[Cells], keep: str | None = None) -> dict[str, Address]:
    """Where the value of each packed column belongs. The column named `keep` is no list's item."""
    columns = filled_cells(sample)
    found = _numbered_columns(list(columns))
    if keep is not None and any(names_text(name, keep) for name in found):
        found = {}
    return found | {name: (name,) for name, cells in columns.items() if _holds_json(cells)}


def unpack(row: Row, packed: Mapping[str, Address]) -> Row:
    """The row with the values that were packed. JSON that doesn't parse is the row's error."""
    if row.error or not packed:
        return row
    cells: dict[Any, Any] = {}
    for name, cell in row.cells.items():
        *above, key = packed.get(name, (name,))
        if name in packed and not above and isinstance(cell, str | None):
            cell = [] if is_blank(cell) or cell == "null" else _parse(cell)
            if cell is None:
                return row._replace(error=f"{name!r} isn't valid JSON; is the cell cut short?")
        holder = cells
        for step in above:
            holder = holder.setdefault(step, {})
        holder[key] = cell
    lists = {address[0] for address in packed.values() if len(address) > 1}
    return row._replace(cells={k: _with_lists(v) if k in lists else v for k, v in cells.items()})


def _holds_json(cells: list[Any]) -> bool:
    first = cells[:10]
    return bool(first) and 2 * sum(_parse(cell) is not None for cell in first) >= len(first)


def _parse(cell: Any) -> Any:
    """A list or an object, in JSON or as pandas writes one. None if the cell holds neither."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return None
    for parse in json.JSONDecoder(strict=False).decode, ast.literal_eval:
        try:
            with warnings.catch_warnings(action="ignore"):  # about Python's escapes
                value = parse(cell.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list | dict) else None
    return None


def _numbered_columns(names: list[str]) -> dict[str, Address]:
    """A survey's Q1 and Q2 are no list: that counts from 0, or is named as texts are."""
    series: dict[str, dict[str, Address]] = defaultdict(dict)
    for name in names:
        if match := _NUMBERED.fullmatch(re.sub(r"(?<=\d)(?=[A-Za-z])", "_", name)):
            stem, separator, number, rest = match.groups()
            keys = [int(x) if x.isdecimal() else x for x in _BETWEEN_KEYS.split(rest) if x]
            is_path = _BETWEEN_KEYS.search(separator)
            series[stem][name] = (stem, int(number), *(keys or ([] if is_path else [stem])))
    numbers = {stem: {x[1] for x in columns.values()} for stem, columns in series.items()}

    found: dict[str, Address] = {}
    for stem, columns in series.items():
        counts_texts = names_text(stem) and {1, 2} <= numbers[stem]
        if stem not in names and (counts_texts or 0 in numbers[stem]):
            found |= columns
    if texts := next((x[0] for x in found.values() if names_text(x[-1]) and x[-1] == x[0]), None):
        for stem, columns in series.items():  # stars_2 goes with review_2
            if numbers[stem] == numbers[str(texts)]:
                found |= {name: (texts, x[1], stem) for name, x in columns.items() if x[-1] == stem}

    holders = {address[:end] for address in found.values() for end in range(len(address))}
    return {name: x for name, x in found.items() if x not in holders and len(x) < MAX_DEPTH}


def _with_lists(value: Any) -> Any:
    """Numbered values become a list, without the blank ones that only fill up the row."""
    if not isinstance(value, dict):
        return value
    if value and all(isinstance(key, int) for key in value):
        return [_with_lists(value[key]) for key in sorted(value) if not is_empty(value[key])]
    return {str(key): _with_lists(inner) for key, inner in value.items()}
