"""Rows that hold the same review again, as overlapping exports do."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from .records import OWN_KEYS, UPDATE
from .tables.rows import is_blank

LONG = 50
"""Characters. Two people don't write the same text of this length by chance."""
UNLIKELY = 0.01
"""The chance of a coincidence below which two equal rows are one review."""
LIKELIER = 4
"""Or else a repeat must be so many times likelier than a coincidence."""
TELLING = 0.05
"""Columns tell reviews apart if two different ones agree in them less often than this."""
FEWEST_PAIRS = 50
"""Of rows with one text, that it takes to see which columns go with the text."""

_NO_CELLS = {*OWN_KEYS, UPDATE}


class Fingerprints:
    """A hash of each row's text and cells, which is all that it takes to compare rows.

    Attributes:
        texts: (rows,) Equal where texts differ only in letter case and spacing.
        cells: A column for each of the user's own, with NaN for a blank.
    """

    def __init__(self, records: Iterable[Mapping[str, Any]]) -> None:
        hashed = map(_hashed, records)
        chunks = iter(lambda: list(islice(hashed, 10_000)), [])
        frames = [pd.DataFrame(chunk, dtype=float) for chunk in chunks]
        self.cells = pd.concat(frames or [pd.DataFrame(columns=["text"])], ignore_index=True)
        signed = self.cells.pop("text").to_numpy(float)
        self.texts, self.is_long = pd.factorize(signed)[0], signed < 0

    def repeats(self, known: np.ndarray | bool = False) -> np.ndarray:
        """(rows,) Whether an earlier row holds the same review.

        Its text and its cells must be the same, and that must be no coincidence: many people
        write "Thanks", but hardly on one day under one name.

        Args:
            known: (rows,) Those that are known to be no coincidence.
        """
        cells = self.cells.drop(columns=self._changing_columns())
        kinds = kinds_of(cells.assign(text=self.texts))
        firsts = np.unique(kinds, return_index=True)[1]
        copies = np.bincount(self.texts)[self.texts]
        all_equal = (copies > 1) & (copies == np.bincount(kinds)[kinds])

        # The more other texts are there twice, the likelier it is that this one is a repeat too.
        doubled = len(set(self.texts[all_equal]))
        odds = (doubled - 1) / (len(set(self.texts)) - doubled + 1)
        coincidence = (copies - 1) * chance_to_agree(cells.iloc[firsts], self.texts[firsts])
        is_sure = (coincidence < max(UNLIKELY, odds / LIKELIER)) | (self.is_long & all_equal)
        is_sure |= known
        return _whole_runs(kinds, firsts, is_sure & (firsts[kinds] < np.arange(len(kinds))))

    def _changing_columns(self) -> list[str]:
        """Those that differ from one export to the next, such as row numbers and helpful votes.

        They show in long texts that recur with the same id, date or author.
        """
        long = pd.Series(np.flatnonzero(self.is_long))
        earlier = long.groupby(self.texts[long]).shift().dropna().astype(int)
        if earlier.empty or self.cells.empty:
            return []
        cells = self.cells.fillna(-1)
        agree = cells.iloc[long[earlier.index]] == cells.iloc[earlier].to_numpy()
        usual = cells.loc[~pd.Series(self.texts).duplicated(), agree.mean() > 0.5]
        if chance_to_agree(usual) > TELLING:
            return []
        anchor = min(usual, key=lambda column: chance_to_agree(usual[[column]]))
        return list(cells.columns[agree[agree[anchor]].mean() < 0.95])


def _hashed(record: Mapping[str, Any]) -> dict[str, int]:
    """Each hash fits a float exactly. That of a long text is negative."""
    text = " ".join(record["text"].casefold().split())
    own = {name: x for name, x in record.items() if name not in _NO_CELLS and not is_blank(x)}
    cells = {name: hash(str(x).strip().removesuffix(".0")) % 2**53 for name, x in own.items()}
    return cells | {"text": hash(text) % 2**53 * (-1 if len(text) >= LONG else 1)}


def kinds_of(rows: pd.DataFrame) -> np.ndarray:
    """(rows,) A number that equal rows share."""
    return pd.factorize(pd.util.hash_pandas_object(rows, index=False))[0]


def chance_to_agree(cells: pd.DataFrame, texts: np.ndarray | None = None) -> float:
    """That two of these rows agree in every column: as seen, or as the columns alone would have it.

    The second holds where the rows are few, or a column goes with the `texts` as stars do.
    """
    if cells.empty:
        return 1
    everyone, chances = count_pairs(np.zeros(len(cells), int)) + 1, []
    for column in cells:
        chance = (count_pairs(kinds_of(cells[[column]])) + 1) / everyone
        if texts is not None and (twins := count_pairs(texts)) >= FEWEST_PAIRS:
            chance = max(chance, count_pairs(kinds_of(cells[[column]].assign(text=texts))) / twins)
        chances.append(chance)
    return max(count_pairs(kinds_of(cells)) / everyone, float(np.prod(chances)))


def count_pairs(kinds: np.ndarray) -> int:
    """The ordered pairs of rows that are of one kind."""
    sizes = np.bincount(kinds)
    return int(sizes @ (sizes - 1))


def _whole_runs(kinds: np.ndarray, firsts: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """Exports overlap in runs, so a repeat's neighbour is one too if it equals the original's."""
    repeats = repeats.copy()
    for start in np.flatnonzero(repeats):
        for step in 1, -1:
            row, original = start + step, firsts[kinds[start]] + step
            while original >= 0 and row < len(kinds) and kinds[row] == kinds[original]:
                if repeats[row]:
                    break
                repeats[row], row, original = True, row + step, original + step
    return repeats
