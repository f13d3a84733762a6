"""How a column's numbers go with the texts' sentiment, and which of them are no marks."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from ...data.terms import polarity
from .candidates import Records

CHANCE = 0.005
"""The p-value below which a correlation or a difference is taken as real."""


class Link(NamedTuple):
    """A rank correlation, and whether it is too large to be chance."""

    correlation: float
    is_real: bool


def tone_of(records: Records) -> pd.Series:
    """Each text's net sentiment, drawn towards 0 where it has few mentions. NaN if unknown.

    A text without mentions is unknown, unless all mentions lean one way, so that it is the
    only contrast.
    """
    signs = [[polarity(x["sentiment"]) for x in row.get("mentions") or ()] for row in records]
    tone = pd.Series([sum(own) / (len(own) + 1) for own in signs], dtype=float)
    if tone.min() < 0 < tone.max():
        return tone.where([bool(own) for own in signs])
    return tone.where([bool(row.get("text")) for row in records])


def link(marks: pd.Series, other: pd.Series) -> Link:
    """Spearman's correlation over the rows that have both."""
    both = marks.notna() & other.notna()
    marks, other = marks[both], other[both]
    if len(marks) < 5 or marks.nunique() < 2 or other.nunique() < 2:
        return Link(0, False)
    correlation, p = scipy.stats.spearmanr(marks, other)
    return Link(float(correlation), bool(p < CHANCE))


def is_gradual(marks: pd.Series, other: pd.Series) -> bool:
    """Whether a correlation holds without any one value, as that of one bad shop doesn't."""
    whole = link(marks, other).correlation
    ends = marks.min(), marks.max()
    parts = (link(marks.where(marks != end), other).correlation for end in ends)
    return all(part / whole > 0.4 for part in parts)


def without_codes(marks: pd.Series, tone: pd.Series) -> pd.Series:
    """With NaN for the numbers that are off the scale, such as 99 or -1 for "no answer".

    A number next to the scale, such as 0 or 6 beside 1 to 5, is told by its texts.
    """
    marks = marks.mask(marks.isin(_off_scale(marks.dropna().unique())))
    if marks.nunique() < 4 or marks.count() < 20 or marks.min() < 0 or marks.max() > 10:
        return marks
    if (above := marks > 5).any():
        are_strays = marks.max() > 7 and 2 * above.sum() < (marks == 5).sum()
        are_apart = marks[above].isin([8, 9]).all()
        if are_strays or (marks.max() < 10 and _is_code(marks, above, tone, is_likely=are_apart)):
            marks = marks.mask(above)
    if (zero := marks == 0).any() and _is_code(marks, zero, tone, is_likely=marks.max() == 5):
        marks = marks.mask(zero)
    return marks


def mixes_five_and_ten(marks: pd.Series, tone: pd.Series) -> bool:
    """Whether some marks are out of 5 and some out of 10: then a 5 is better than a 6 or a 7."""
    if not 7 < marks.max() <= 10 or link(marks, tone).correlation <= 0:
        return False
    return exceeds(tone[marks == 5], tone[(marks > 5) & (marks <= 7)])


def exceeds(higher: pd.Series, lower: pd.Series) -> bool:
    """Whether the first values are really the higher ones, by Mann and Whitney's test."""
    if not higher.count() or not lower.count():
        return False
    test = scipy.stats.mannwhitneyu(higher.dropna(), lower.dropna(), alternative="greater")
    return bool(test.pvalue < CHANCE)


def _off_scale(levels: np.ndarray) -> list[float]:
    """A few numbers above a scale of 10, any above 100, and negatives with no mirror image."""
    high = levels[(levels > 10) & (levels <= 100)]
    small = levels[(levels >= 0) & (levels <= 10)]
    top = 10 if len(high) <= min(4, len(small)) else 100
    positive = levels[(levels > 0) & (levels <= top)]
    highest = positive.max(initial=0)
    negative = levels[(levels < 0) & (levels >= -max(5, highest))]
    is_signed = 2 * len(negative) >= len(positive) and -2 * negative.min(initial=0) >= highest
    bottom = negative.min(initial=0) if is_signed else 0
    return levels[(levels < bottom) | (levels > top)].tolist()


def _is_code(marks: pd.Series, end: pd.Series, tone: pd.Series, is_likely: bool) -> bool:
    """Whether the texts at one `end` of a scale are average ones, where true marks have extremes.

    A code that `is_likely` needs no proof, and any other does.
    """
    inner = marks.mask(end)
    side = 1 if marks[end].min() > inner.max() else -1
    outwards = (tone - tone.mean()) * side * np.sign(link(inner, tone).correlation)
    if is_likely:
        return not exceeds(outwards[end], outwards[inner.notna()])
    neighbours = outwards[inner == (inner.max() if side > 0 else inner.min())]
    return exceeds(neighbours, outwards[end]) and outwards[end].mean() < neighbours.mean() * 2 / 3
