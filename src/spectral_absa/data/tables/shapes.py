"""Telling a row from a header, and a whole row from a broken one, by what the columns hold."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from .columns import fold
from .rows import is_blank, is_value

Cells = Sequence[Any]

_SURVEY_MARKS = re.compile(r'\{"ImportId".*|(Open-Ended )?Response', re.DOTALL)
_REMARK = re.compile(
    r"(?!.*\b(?:what|how|why|which|you|your|please)\b)(?=\S+ \S)[^?:]*"
    r"\b(?:was|were|very|too|great|good|bad|nice|love[dl]?y?|terrible|awful|poor|excellent)\b[^?:]*",
    re.IGNORECASE,
)


class ColumnProfile:
    """What a sample of rows shows of a table's columns."""

    def __init__(self, rows: Sequence[Cells], width: int) -> None:
        filled = [[x for x in column if not is_blank(x)] for column in zip_longest(*rows)]
        self.numeric = {i for i, cells in enumerate(filled) if _mostly_values(cells)}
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


def is_like_the_rest(first: Cells, rest: Sequence[Cells]) -> bool:
    """Whether a first line is one more row: a cell recurs below, is such a code, or is a remark."""
    rest = [cells for cells in rest if any(map(is_value, cells))] or rest  # no further headers
    for name, *column in zip_longest(first, *rest):
        if is_blank(name) or not isinstance(name, str):
            continue
        recurs = name in column and first not in rest
        if recurs or (column and _are_like_codes(name, column)) or _REMARK.fullmatch(name):
            return True
    return False


def count_subheaders(lines: Sequence[Cells]) -> int:
    """How many lines under the first are header too. Surveys add the questions, and their ids."""
    header, *below = lines
    numeric = ColumnProfile(below[2:] or below[1:], 0).numeric

    def is_header(cells: Cells) -> bool:
        if any(map(is_value, cells)):
            return False
        if any(_SURVEY_MARKS.fullmatch(str(cell)) for cell in cells):
            return True
        worded = all(index < len(cells) and not is_blank(cells[index]) for index in numeric)
        repeats = any(
            fold(a) == fold(b) != "" for a, b in zip(header, cells, strict=False) if a and b
        )
        questions = [cell for i, cell in enumerate(cells) if i in numeric and " " in str(cell)]
        return worded and (repeats or any(str(cell).endswith("?") for cell in questions))

    if len(below) > 1 and is_header(below[1]) and not any(map(is_value, below[0])):
        return 2
    return int(bool(below) and is_header(below[0]))


def are_whole_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether the lines that one pair of quotes joins look like rows of the table's `width`."""
    first, *others = (line.rstrip("\r\n").split(separator) for line in lines if line.strip())
    if width < 2 or not others or any(len(cells) < width for cells in (first, *others)):
        return False
    if not all(re.search(r"\w\w \w", separator.join(cells)) for cells in others):
        return False

    def has_key(end: int) -> bool:
        return '"' not in first[end] and _are_like_codes(first[end], [x[end] for x in others])

    return separator != "," or has_key(0) or has_key(-1)


def _are_like_codes(code: str, others: Cells) -> bool:
    """Whether cells differ from a `code` only in its numbers, as "R_204" does from "R_17"."""
    masks = {re.sub(r"\d+", "0", str(cell)) for cell in (code, *others)}
    return bool(re.search(r"\d", code)) and len(masks) == 1


def _mostly_values(cells: Cells) -> bool:
    return bool(cells) and 3 * sum(map(is_value, cells)) >= 2 * len(cells)
