"""Telling a whole row from a broken one, by what the columns hold."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from .rows import is_blank, is_value

Cells = Sequence[Any]


class ColumnProfile:
    """What a sample of rows shows of a table's columns."""

    def __init__(self, rows: Sequence[Cells], width: int) -> None:
        filled = [[x for x in column if not is_blank(x)] for column in zip_longest(*rows)]
        self.numeric = {i for i, cells in enumerate(filled) if mostly_values(cells)}
        lengths = Counter(map(len, rows))
        self.length = max(width, min(lengths, key=lambda n: (-lengths[n], n), default=0))

    def are_shifted(self, cells: Cells) -> bool:
        """Whether an unquoted separator has pushed the rest of a text into the next column."""
        if len(cells) > self.length and any(re.match(r" \w", cell) for cell in cells[1:]):
            return True
        for index in self.numeric:
            if index < len(cells) and not is_blank(cells[index]) and not is_value(cells[index]):
                pushed = any(map(is_value, cells[index + 1 :])) and cells[index].startswith(" ")
                if pushed or len(cells) > self.length:
                    return True
        return False


def are_whole_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether the lines that one pair of quotes joins look like rows of the table's `width`."""
    first, *others = (line.rstrip("\r\n").split(separator) for line in lines if line.strip())
    if width < 2 or not others or any(len(cells) < width for cells in (first, *others)):
        return False
    if not all(re.search(r"\w\w \w", separator.join(cells)) for cells in others):
        return False

    def has_key(end: int) -> bool:
        return '"' not in first[end] and are_like_codes(first[end], [x[end] for x in others])

    return separator != "," or has_key(0) or has_key(-1)


def are_like_codes(code: str, others: Cells) -> bool:
    """Whether cells differ from a `code` only in its numbers, as "R_204" does from "R_17"."""
    masks = {re.sub(r"\d+", "0", str(cell)) for cell in (code, *others)}
    return bool(re.search(r"\d", code)) and len(masks) == 1


def mostly_values(cells: Cells) -> bool:
    """Whether a column is one of numbers or dates, but for some cells such as "n/a"."""
    return bool(cells) and 3 * sum(map(is_value, cells)) >= 2 * len(cells)
