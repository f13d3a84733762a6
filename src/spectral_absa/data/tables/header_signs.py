"""Telling a header from a row: a name is unlike the cells under it, and a cell is like them."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import Any

from .columns import count_words, fold, names_text
from .rows import is_blank, is_value
from .shapes import Cells, ColumnProfile, are_like_codes, mostly_values

_SURVEY_MARKS = re.compile(r'\{"ImportId".*|(Open-Ended )?Response', re.DOTALL)
_ASKING = re.compile(r"\b(?:what|how|why|which|you|your|please)\b", re.IGNORECASE)
_REMARK = re.compile(
    rf"(?!.*{_ASKING.pattern})(?=\S+ \S)[^?:]*"
    r"\b(?:was|were|very|too|great|good|bad|nice|love[dl]?y?|terrible|awful|poor|excellent)\b[^?:]*",
    re.IGNORECASE,
)


def is_header(first: Cells, rest: Sequence[Cells]) -> bool:
    """Whether a table's first line names its columns. The surest signs are tried first."""
    if any(map(is_value, first)):
        return False
    rows = rest[count_subheaders([first, *rest]) :]
    columns = _columns_under(first, [cells for cells in rows if cells != first])  # joined exports
    if any(_belongs_to(name, cells) for name, cells in columns):
        return False
    if any(_stands_out(name, cells) for name, cells in columns):
        return True
    if any(_REMARK.fullmatch(name) for name, _ in columns):
        return False
    statements = [cell for cell in first if is_statement(cell) and not is_prompt(cell)]
    return not statements or any(_is_styled_apart(*x) for x in columns)


def is_label(top: Any, cells: Cells) -> bool:
    """Whether the top of a single column is its name or a survey's question, and not a text."""
    name, texts = str(top).strip(), [str(cell) for cell in cells if not is_blank(cell)]
    if not cells or name in texts or _REMARK.fullmatch(name):
        return False
    if re.fullmatch(r"\w+|.*[?:]", name) or (is_statement(name) and is_prompt(name)):
        return True
    if not texts or is_statement(name):
        return _is_styled_apart(name, texts)
    words = set(re.findall(r"\w+", name.casefold()))
    has_own_words = not words <= set(re.findall(r"\w+", " ".join(texts).casefold()))
    is_short = 2 * count_words(name) <= fmean(map(count_words, texts))
    is_apart = is_short or _is_styled_apart(name, texts)
    return (
        not _ends_a_sentence(name) and is_apart and (has_own_words or any(map(names_text, words)))
    )


def count_subheaders(lines: Sequence[Cells]) -> int:
    """How many lines under the first are header too. Surveys add the questions, and their ids."""
    header, *below = lines
    rows = below[2:] or below[1:]
    numeric = ColumnProfile(rows, 0).numeric

    def is_subheader(cells: Cells) -> bool:
        if any(map(is_value, cells)):
            return False
        if any(_SURVEY_MARKS.fullmatch(str(cell)) for cell in cells):
            return True
        is_new = not any(_belongs_to(*column) for column in _columns_under(cells, rows))
        if is_blank(cells[0]):  # a respondent would have an id
            return is_new and _has_ids(below[1:]) and not any(map(is_statement, cells))
        if not numeric or any(i >= len(cells) or is_blank(cells[i]) for i in numeric):
            return cells == header
        repeats = any(
            fold(a) == fold(b) != "" for a, b in zip(header, cells, strict=False) if a and b
        )
        over_numbers = {str(cells[index]) for index in numeric}
        asks = any(" " in cell and cell.endswith("?") for cell in over_numbers)
        is_worded = len(over_numbers) > 1 and max(map(count_words, over_numbers)) > 2
        return repeats or asks or (is_new and is_worded)

    if len(below) > 1 and is_subheader(below[1]) and not any(map(is_value, below[0])):
        return 2
    return int(bool(below) and is_subheader(below[0]))


def is_statement(cell: Any) -> bool:
    """Whether a cell is long, or ends as a sentence does, and is no question."""
    words = str(cell or "").split()
    return not any(mark in str(cell) for mark in "?:") and (
        len(words) > 5
        or (len(words) > 1 and words[-1][-1] == "!")
        or (len(words) > 2 and words[-1][-1] in ".!")
    )


def is_prompt(cell: Any) -> bool:
    """Whether a cell is one sentence that asks something of its reader, as a form's label does."""
    text = str(cell or "").strip()
    if len(text.split()) > 30 or re.search(r"[.!] |!|\b(I|my)\b", text, re.IGNORECASE):
        return False
    return len(set(_ASKING.findall(text.lower()))) >= (2 if text.endswith(".") else 1)


def _columns_under(line: Cells, rows: Sequence[Cells]) -> list[tuple[str, list[Any]]]:
    """Each of a line's texts, with the cells under it that aren't blank."""
    return [
        (name.strip(), [x.strip() if isinstance(x, str) else x for x in cells if not is_blank(x)])
        for name, *cells in zip_longest(line, *rows)
        if isinstance(name, str) and name.strip()
    ]


def _belongs_to(name: str, cells: Cells) -> bool:
    """Whether it recurs below, or is one more of the column's codes."""
    return name in cells or (bool(cells) and are_like_codes(name, cells))


def _stands_out(name: str, cells: Cells) -> bool:
    """Whether it is a word over numbers or codes, or is none of a column's few categories."""
    over_codes = len(set(map(str, cells))) > 1 and are_like_codes(str(cells[0]), cells)
    is_no_category = _is_unexpected(name, cells, str, odds=20)
    return mostly_values(cells) or (not is_statement(name) and (over_codes or is_no_category))


def _is_styled_apart(name: str, cells: Cells) -> bool:
    """Whether it alone has no full stop. A short name may also differ in its letter case."""
    if is_statement(name):
        return not _ends_a_sentence(name) and _is_unexpected(name, cells, _ends_a_sentence)
    return any(_is_unexpected(name, cells, x) for x in (_ends_a_sentence, _starts_in_lower_case))


def _is_unexpected(
    name: str, cells: Cells, kind_of: Callable[[str], Hashable], odds: int = 4
) -> bool:
    """Whether it is of a new kind, which one cell in `odds` is at most (Good-Turing estimate)."""
    counts = Counter(kind_of(str(cell)) for cell in cells)
    seen_once = sum(count == 1 for count in counts.values())
    return kind_of(name) not in counts and odds * (seen_once + 1) <= len(cells) + 1


def _has_ids(rows: Sequence[Cells]) -> bool:
    ids = [str(cells[0] or "") for cells in rows]
    are_distinct = len(set(ids)) == len(ids) > 1 and min(map(len, ids)) > 2
    return are_distinct and are_like_codes(ids[0], ids)


def _ends_a_sentence(text: str) -> bool:
    return text.rstrip().endswith(tuple(".!?…\u3002\uff01\uff1f"))


def _starts_in_lower_case(text: str) -> bool:
    return text[:1].islower()
