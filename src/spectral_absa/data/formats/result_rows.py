"""The rows of a spreadsheet of ours, after people have sorted, corrected and added to them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from ..tables import Row, Table
from ..tables.columns import fold
from ..tables.rows import is_blank
from .mention_rows import MENTION_COLUMNS, SPAN_COLUMNS, read_flag, unescape_formula, unflatten
from .result_columns import FIXED_COLUMNS, FLAG_COLUMNS, OPTIONAL_COLUMNS, Review

NEEDED_COLUMNS = ("row", "text", "aspect", "sentiment")
CONTINUED = ", continued:"
"""Follows a column's name, in the cell before each piece of it that passes Excel's limit."""


def missing_columns(table: Table) -> list[str]:
    """Those without which a table is no sheet of results."""
    names = {*table.columns, *_our_names(table).values()}
    return [name for name in NEEDED_COLUMNS if name not in names]


def read_reviews(table: Table) -> list[Review]:
    """The rows of each review in order, with their cells whole again."""
    rows = list(_unescaped_rows(table))
    _rejoin(rows)
    if stray := next((row for row in rows if not _is_of_a_review(row)), None):
        place = stray.place.rpartition(", ")[2]
        table.source.note(f"left out rows with no number, text or mention, such as {place}")
    reviews = _by_review(filter(_is_of_a_review, rows))
    numbers = [_number(review[0]) for review in reviews]
    if shared := [one for one, other in pairwise(numbers) if one == other < math.inf]:
        table.source.note(
            f"took the different texts with the number {shared[0]} for several reviews"
        )
    return reviews


def row_record(row: Row, fields: Iterable[str]) -> dict[str, Any]:
    """The raw record of one row. Its mention has the further `fields` that are filled in."""
    cells = row.cells
    if not cells["text"] and not all(is_blank(cells.get(x)) for x in ("aspect", "opinion")):
        raise ValueError("no row of this review has its text; put that back, or delete the row")
    record = unflatten(cells["text"], {name: cells.get(name) for name in MENTION_COLUMNS})
    for mention in record["mentions"]:
        for name in fields:
            if not is_blank(cell := cells.get(name)):
                mention[name] = read_flag(name, cell) if name in FLAG_COLUMNS else cell
    return record


def _our_names(table: Table) -> dict[str, str]:
    """For the columns that were renamed. Beside our `sentiment`, a `Topic` is the user's."""
    usual = [*FIXED_COLUMNS, *OPTIONAL_COLUMNS]
    absent = {
        fold(x): x for x in [*usual, *(f"input_{x}" for x in usual)] if x not in table.columns
    }
    names = {name: absent.pop(fold(name)) for name in table.columns if fold(name) in absent}
    is_retyped = not {"row", "aspect", "sentiment", *SPAN_COLUMNS}.isdisjoint(names.values())
    names = {old: new for old, new in names.items() if is_retyped or new == "text"}
    if table.options.column and "text" not in {*table.columns, *names.values()}:
        names[table.text_column] = "text"
    return names


def _unescaped_rows(table: Table) -> Iterator[Row]:
    names = _our_names(table)
    for row in table:
        cells = {names.get(name, name): cell for name, cell in row.cells.items()}
        if not table.is_workbook:
            cells = {unescape_formula(name): unescape_formula(x) for name, x in cells.items()}
        yield row._replace(cells=cells)


def _rejoin(rows: list[Row]) -> None:
    """Put each piece of a long cell back, and take away the columns that held the pieces."""
    emptied = set()
    for cells in (row.cells for row in rows):
        for _, label, piece in sorted(_pieces(cells)):
            name = cells[label].removesuffix(CONTINUED).strip()
            cells[name] = f"{cells[name]}{cells.get(piece) or ''}"
            cells[label] = cells[piece] = None
            emptied |= {label, piece}
    for name in emptied:
        if all(is_blank(row.cells.get(name)) for row in rows):
            for row in rows:
                row.cells.pop(name, None)


def _pieces(cells: dict[str, Any]) -> Iterator[tuple[int, str, str]]:
    """A numbered column announces each, and the one with the next number holds it."""
    for name, cell in cells.items():
        is_label = isinstance(cell, str) and cell.endswith(CONTINUED)
        numbered = is_label and re.fullmatch(r"(.* )(\d+)", name)
        if numbered and cell.removesuffix(CONTINUED).strip() in cells:
            number = int(numbered[2])
            yield number, name, f"{numbered[1]}{number + 1}"


def _is_of_a_review(row: Row) -> bool:
    """Whether a row is more than a total or a stray note."""
    said = (row.cells.get(name) for name in ("text", "aspect", "opinion", "sentiment"))
    return bool(row.error) or _number(row) < math.inf or not all(map(is_blank, said))


def _by_review(rows: Iterable[Row]) -> list[Review]:
    """A new row with no number goes by its text, and a row of a long text by its number."""
    keyed = [(_number(row), " ".join(_text(row).split()), row) for row in rows]
    whole = [(number, words) for number, words, _ in reversed(keyed) if words and number < math.inf]
    texts, numbers = dict(whole), {words: number for number, words in whole}
    reviews = defaultdict(list)
    for number, words, row in keyed:
        number = numbers.get(words, number) if number == math.inf else number
        reviews[number, words or texts.get(number, "")].append(row)
    for review in reviews.values():
        text = next(filter(None, map(_text, review)), "")
        for row in review:
            row.cells["text"] = text
    return [reviews[key] for key in sorted(reviews, key=lambda key: key[0])]


def _number(row: Row) -> float:
    """A spreadsheet may show 1234 as "1,234" or "1234.0". Without a number a row goes last."""
    digits = re.sub(r"[.,]00?$|[\s.,']", "", str(row.cells.get("row")).strip())
    return int(digits) if digits.isdecimal() else math.inf


def _text(row: Row) -> str:
    return "" if (cell := row.cells.get("text")) is None else str(cell)
