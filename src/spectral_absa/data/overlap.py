"""Which rows of a new export hold a review that earlier results have."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from .repeats import (
    LIKELIER,
    TELLING,
    UNLIKELY,
    Fingerprints,
    chance_to_agree,
    count_pairs,
    kinds_of,
)
from .tables.columns import count_words, fold

Records = Sequence[Mapping[str, Any]]

NEARLY_ALL = 0.9
ALIKE = 0.6
"""The share of their words, by difflib, from which one text is plainly an edit of another."""
MOST_REWRITTEN = 10
"""Ids with wholly new texts that are believed although few others keep theirs."""
FEWEST_WORDS = 3
"""In a text that two people seldom share."""
RUN = 20
"""Rows whose order is compared at a time."""

_ID = re.compile(
    "(review|comment|feedback|response|respondent|submission|recommendation|ticket|case|message"
    "|tweet|post|record|entry)?(id|uuid|guid|key|no|number|url|link|permalink)"
)


def find_originals(earlier: Records, new: Records) -> list[int | None]:
    """For each new row, the number of the earlier row that holds its review, perhaps edited.

    Rows pair off one to one: a third "Thanks" is new where there were two.
    """
    overlap = _Overlap(earlier, new)
    overlap.pair_by_id()
    overlap.pair_by_content()
    return [None if row < 0 else row for row in overlap.partners[len(earlier) :].tolist()]


class _Overlap:
    """The rows of both files in one list, compared in the columns that both have.

    Attributes:
        partners: (rows,) The row of the other file that holds the same review, or -1.
        is_open: (rows,) Which may yet get one.
    """

    def __init__(self, earlier: Records, new: Records) -> None:
        self.records = [*earlier, *new]
        self.prints = prints = Fingerprints(self.records)
        self.is_new = np.arange(len(self.records)) >= len(earlier)
        filled = prints.cells.notna()
        prints.cells = prints.cells.loc[:, filled[self.is_new].any() & filled[~self.is_new].any()]
        self.partners = np.full(len(self.records), -1)
        self.is_open = np.ones(len(self.records), bool)

    def pair_by_id(self) -> None:
        """By the first column that is named as the review's id, and behaves as one."""
        for column in (x for x in self.prints.cells if _ID.fullmatch(fold(x))):
            ids = self.prints.cells[[column]]
            has_id = ids[column].notna().to_numpy()
            versions = kinds_of(ids.assign(text=self.prints.texts))
            same = self._pairs(versions, has_id)
            edited = self._pairs(kinds_of(ids), has_id & ~np.isin(range(len(ids)), same))
            is_unique = all(
                ids[column][side].nunique() >= NEARLY_ALL * len(set(versions[side]))
                for side in (has_id & self.is_new, has_id & ~self.is_new)
            )
            if is_unique and not self._are_row_numbers(same, edited):
                self._accept(np.hstack([same, edited]))
                if same.size:  # or else a spreadsheet may have rounded the earlier ids
                    self.is_open &= ~(has_id & self.is_new)
                return

    def pair_by_content(self) -> None:
        """Long texts whose cells have changed, and equal rows, where that is no coincidence."""
        prints = self.prints
        changed = self._changed_twins()
        agree = self._agreement(changed)
        twins = self._pairs(prints.texts, prints.is_long).shape[1]
        prints.cells = prints.cells.loc[:, (~agree).sum() <= max(1, TELLING * twins)]
        kinds = kinds_of(prints.cells.assign(text=prints.texts))
        is_sure = prints.repeats(self._are_unusual(kinds)) | self._are_in_runs(kinds)
        is_sure |= ~self.is_new | self._is_same_period(kinds)
        self._accept(changed)
        self._accept(self._pairs(kinds, is_sure))

    def _are_row_numbers(self, same: np.ndarray, edited: np.ndarray) -> bool:
        """Whether ids go to other reviews, as where each export counts from 1."""
        words = ([self.records[row]["text"].split() for row in pair] for pair in edited.T)
        unlike = sum(SequenceMatcher(None, *pair).ratio() < ALIKE for pair in words)
        alike = same.shape[1] + edited.shape[1] - unlike
        fewer = min(self.is_new.sum(), (~self.is_new).sum())
        before, after = self.prints.texts[edited]
        shifted = np.isin(before, after).sum()
        return unlike > max(alike, min(MOST_REWRITTEN, fewer / 2)) or shifted > len(before) / 2

    def _changed_twins(self) -> np.ndarray:
        """(2, pairs) Long texts in both files whose cells differ, and yet are one review.

        A cell may have been corrected, or a column saved in another form. How often different
        people write such a text shows within each file.
        """
        texts, is_long = self.prints.texts, self.prints.is_long
        kinds = kinds_of(self.prints.cells.assign(text=texts))
        equal = self._pairs(kinds, is_long)
        twins = self._pairs(texts, is_long & ~np.isin(range(len(texts)), equal))
        is_first = ~pd.DataFrame({"kind": kinds, "side": self.is_new}).duplicated().to_numpy()
        sides = [texts[is_long & is_first & side] for side in (self.is_new, ~self.is_new)]
        across = 2 * len(sides[0]) * len(sides[1]) / max(1, sum(len(x) ** 2 for x in sides))
        by_chance = 1 + across * sum(map(count_pairs, sides)) / 2

        agree, is_sure = self._agreement(twins), np.zeros(twins.shape[1], bool)
        patterns = kinds_of(agree) if agree.size else np.zeros(len(agree), int)
        for pattern, count in enumerate(np.bincount(patterns)):
            unchanged = self.prints.cells.loc[~self.is_new, agree[patterns == pattern].all()]
            coincidences = by_chance * chance_to_agree(unchanged)
            is_sure[patterns == pattern] = coincidences < max(TELLING, (count - 1) / LIKELIER)
        return twins[:, is_sure]

    def _are_unusual(self, kinds: np.ndarray) -> np.ndarray:
        """(rows,) Sentences that are once in each file, where far fewer are twice in one."""
        has_words = np.array([count_words(x["text"]) >= FEWEST_WORDS for x in self.records], bool)
        is_double = has_words & (np.bincount(kinds)[kinds] == 2)
        is_shared = is_double & (np.bincount(kinds, self.is_new)[kinds] == 1)
        return is_shared & (is_shared.sum() > LIKELIER * (is_double & ~is_shared).sum())

    def _are_in_runs(self, kinds: np.ndarray) -> np.ndarray:
        """(rows,) Those in a run that both files have, in an order that chance doesn't give."""
        if min(self.is_new.sum(), size := (~self.is_new).sum()) < RUN:
            return np.zeros(len(kinds), bool)
        runs = sliding_window_view(kinds, RUN)
        # Equal neighbours show nothing, as the files may be sorted.
        shares = (np.bincount(kinds) / len(kinds))[runs[:, 1:]]
        chance = np.where(np.diff(runs) != 0, shares, 1).prod(1) * size * (len(kinds) - size)
        names = kinds_of(pd.DataFrame(runs))
        starts = np.isin(names, names[: size - RUN + 1]) & (chance < UNLIKELY)
        return np.convolve(starts & self.is_new[: len(runs)], np.ones(RUN)) > 0

    def _is_same_period(self, kinds: np.ndarray) -> bool:
        """Whether new rows with known cells have known texts too, as those of an earlier day do."""
        cells = self.prints.cells
        if chance_to_agree(cells[~self.is_new]) > TELLING:
            return False
        own = kinds_of(cells)
        familiar = self.is_new & np.isin(own, own[~self.is_new])
        return np.isin(kinds[familiar], kinds[~self.is_new]).sum() >= NEARLY_ALL * familiar.sum()

    def _agreement(self, pairs: np.ndarray) -> pd.DataFrame:
        """For each pair and each column, whether its cells are equal."""
        before, after = (self.prints.cells.iloc[rows].fillna(-1) for rows in pairs)
        return before == after.to_numpy()

    def _pairs(self, kinds: np.ndarray, among: np.ndarray) -> np.ndarray:
        """(2, pairs) Open rows, earlier and new: the first of a kind with the first, and so on."""
        rows = pd.DataFrame({"kind": kinds, "new": self.is_new})[among & self.is_open]
        rows = rows.assign(turn=rows.groupby(["kind", "new"]).cumcount()).reset_index()
        pairs = rows[~rows["new"]].merge(rows[rows["new"]], on=["kind", "turn"])
        return pairs[["index_x", "index_y"]].to_numpy(int).T

    def _accept(self, pairs: np.ndarray) -> None:
        self.partners[pairs] = pairs[::-1]
        self.is_open[pairs] = False
