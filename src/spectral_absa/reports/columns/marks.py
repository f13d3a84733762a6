"""Cells such as "4/5", "FOUR", "4 - Good" or a row of stars, as numbers on one scale."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import pandas as pd

SCALES = (3, 4, 5, 6, 7, 10, 20, 100)
"""What marks are given out of."""
LONGEST_CELL = 80
MOST_WORDS = 30
"""The distinct cells of a column that spells its marks."""

_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
_BARE = re.compile(rf"{_NUMBER}(?:[eE][-+]?\d\d?)?")
_OUT_OF = re.compile(rf"\D*?({_NUMBER})(\s*/\s*|\D*[^\W\d]\D*)(\d+(?:[.,]\d+)?)\D*")
_NUMBER_FIRST = re.compile(rf"\(?({_NUMBER})(?![-.,:/]?\d)(?:\D*|\s*[-=:(]\s*[^\d\s].*)")
_LABEL_FIRST = re.compile(rf"\D+?(?:\(|[:=]|\s-\s)\s*({_NUMBER})\)?")
_ANYWHERE = re.compile(r"\D+(\d+(?:[.,]\d+)?)\D*")
_STARS = re.compile("([★⭐🌟*]*)(1\u20442)?[☆✩]*")
_WORD = re.compile(r"[^\W\d_]+")
_DASHES = str.maketrans("\u2212\u2013\u2014", "---", "\ufe0f")


class Mark(NamedTuple):
    """A cell's number, and what it is out of if the cell says so."""

    value: float
    out_of: float | None = None


class Marks(NamedTuple):
    """A column's numbers, with NaN for none.

    `scales` are those that its cells name, the commonest first. All `values` are on that one.
    """

    values: pd.Series
    scales: list[float]


def read_marks(cells: Sequence[str], is_named: bool) -> Marks:
    """A word and a number, as in "Shop 4", count only in a column that `is_named` as a rating."""
    counts = Counter(cell for cell in cells if 0 < len(cell) <= LONGEST_CELL)
    marks = {cell: mark for cell in counts if (mark := _read(cell, is_named))}
    words = [cell for cell in counts if cell not in marks]
    if len(words) <= MOST_WORDS and (is_named or not marks):
        marks |= _read_words(words)
    values, scales = _on_one_scale(marks, counts)
    return Marks(pd.Series([values.get(cell) for cell in cells], dtype=float), scales)


def _read(cell: str, is_named: bool) -> Mark | None:
    cell = unicodedata.normalize("NFKC", cell).translate(_DASHES)
    if _BARE.fullmatch(cell):
        return Mark(_number(cell))
    if cell and (stars := _STARS.fullmatch(cell.replace(" ", ""))):
        return Mark(len(stars[1]) + 0.5 * bool(stars[2]))
    if match := _OUT_OF.fullmatch(cell):
        value, out_of = _number(match[1]), _number(match[3])
        if value > out_of and "/" not in match[2]:  # Japanese names the scale first
            value, out_of = out_of, value
        if out_of in SCALES and value <= out_of:
            return Mark(value, out_of)
    match = _NUMBER_FIRST.fullmatch(cell) or _LABEL_FIRST.fullmatch(cell)
    if match := match or (_ANYWHERE.fullmatch(cell) if is_named else None):
        return Mark(_number(match[1]), 100 if cell.endswith("%") else None)
    return None


def _number(digits: str) -> float:
    return float(digits.replace(",", "."))


def _read_words(cells: Collection[str]) -> dict[str, Mark]:
    """Cells that start with a number word, in the language that has most of them."""
    words = {cell: _WORD.findall(cell.casefold()) for cell in cells}
    firsts = {cell: own[0] for cell, own in words.items() if 0 < len(own) <= 3}
    if not firsts:
        return {}
    numbers = max(_number_words(), key=lambda known: len(known.keys() & firsts.values()))
    return {cell: Mark(numbers[word]) for cell, word in firsts.items() if word in numbers}


@cache
def _number_words() -> list[dict[str, int]]:
    """The words for 0 to 10 in each language of Unicode's CLDR, English first."""
    from unicode_rbnf import RbnfEngine

    languages = dict.fromkeys(["en", *RbnfEngine.get_supported_languages()])
    return [
        {
            word.casefold(): number
            for number in range(11)
            for word in engine.format_number(number).text_by_ruleset.values()
        }
        for engine in map(RbnfEngine.for_language, languages)
    ]


def _on_one_scale(
    marks: Mapping[str, Mark], counts: Mapping[str, int]
) -> tuple[dict[str, float], list[float]]:
    """Each cell's value on the commonest scale, and the scales in use."""
    named = {mark.out_of for mark in marks.values() if mark.out_of}
    if not named:
        return {cell: mark.value for cell, mark in marks.items()}, []
    bare = [
        x.value for cell, x in marks.items() if not x.out_of for _ in range(min(counts[cell], 10))
    ]
    bare_scale = _scale_of_bare(bare, named)
    scaled = {
        cell: (mark.value, scale)
        for cell, mark in marks.items()
        if (scale := mark.out_of or bare_scale) and mark.value <= scale
    }
    uses: Counter[float] = Counter()
    for cell, (_, scale) in scaled.items():
        uses[scale] += counts[cell]
    scales = [scale for scale, _ in uses.most_common()]
    return {cell: value * scales[0] / scale for cell, (value, scale) in scaled.items()}, scales


def _scale_of_bare(bare: Sequence[float], named: Collection[float]) -> float | None:
    """What a "4" among cells such as "8/10" is out of, if that can be told.

    Many bare numbers show their own scale. A few follow the other cells, if only one scale fits.
    """
    highest = max((value for value in bare if value <= max(10, *named)), default=0)
    if len(bare) >= 10:
        return min(scale for scale in (5, 10, *named) if scale >= highest)
    fitting = [scale for scale in named if scale >= highest]
    return fitting[0] if len(fitting) == 1 else None
