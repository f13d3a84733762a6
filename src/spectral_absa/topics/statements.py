"""The statements in some records, each encoded once."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import compress
from typing import Any

import numpy as np

from ..data.language import looks_foreign
from ..data.repeats import Fingerprints
from ..data.terms import merge_plurals, polarity, term_key
from ..data.views import derived
from .clauses import clauses_of
from .encoder import Encoded, encode
from .stored_vectors import encode_once

VAGUE = 0.0
"""The logit above which a statement is taken to say nothing specific."""
STOCK = 0.03
"""The share of the reviews from which the same words with no aspect are a stock phrase."""
PLAINLY_SPECIFIC = -4.8
"""The logit that takes the place of `VAGUE` for those."""
STRAY = 0.03
"""The share of foreign texts below which a file or a set of topics counts as English."""


class Statements:
    """A statement is a mention's clause with its polarity. Those that recur have one row.

    The rows are sorted, so that nothing depends on the order of the reviews.

    Attributes:
        texts, polarities, foreign, vague, encoded, counts: For each row.
        spliced: For each row, whether it leaves out words between its own.
        all_rows: For each mention in turn, its row.
        rows, reviews, aspects: For each mention in turn, its row, its record's number, its aspect.
            The mentions of a review that is there again are left out.
    """

    def __init__(self, records: Sequence[Mapping[str, Any]], encoder: str | None = None) -> None:
        self.records = records
        said, reviews, aspects, verbatim = [], [], [], set()
        for number, record in enumerate(records):
            is_foreign = bool(record["mentions"]) and _is_foreign(record)
            letters = _letters(record["text"])
            for mention, clause in zip(record["mentions"], clauses_of(record), strict=True):
                said.append((clause, polarity(mention["sentiment"]), is_foreign))
                reviews.append(number)
                verbatim.update([clause] if _letters(clause) in letters else [])
                aspects.append(" ".join((mention["aspect"] or {}).get("text", "").split()))
        rows = {statement: row for row, statement in enumerate(sorted(set(said)))}
        self.all_rows = np.array([rows[statement] for statement in said], int)
        self._starts = np.searchsorted(reviews, np.arange(len(records) + 1))
        is_new = ~Fingerprints(records).repeats()
        counted = is_new[reviews]
        self.rows, self.reviews = self.all_rows[counted], np.array(reviews, int)[counted]
        self.aspects: list[str] = list(compress(aspects, counted))
        self.texts = [text for text, _, _ in rows]
        self.polarities = np.array([sign for _, sign, _ in rows], int)
        self.foreign = np.array([is_foreign for _, _, is_foreign in rows], bool)
        self.spliced = np.array([text not in verbatim for text in self.texts], bool)
        self.encoder = encoder
        self._looks_foreign = cache(looks_foreign)  # each step of a discovery asks again
        self.encoded = encode_once(self.texts, self.foreign.tolist(), encoder)
        self.has_words = np.array([any(map(str.isalpha, text)) for text in self.texts], bool)
        self.counts = np.bincount(self.rows, minlength=len(rows)).clip(min=1)
        bare = self.rows[np.array([not aspect for aspect in self.aspects], bool)]
        stock = is_stock(np.bincount(bare, minlength=len(rows)), is_new.sum())
        limits = np.where(stock, PLAINLY_SPECIFIC, VAGUE)
        self.vague = (self.encoded.vague > limits) | ~self.has_words

    @cached_property
    def aspect_names(self) -> list[str]:
        """Each mention's aspect under the name that all its spellings share, or ""."""
        keys = [term_key({"text": aspect}) for aspect in self.aspects]
        names = merge_plurals(Counter(sorted(keys)))
        return [names[key] for key in keys]

    def __len__(self) -> int:
        return len(self.texts)

    def encode_phrases(self, phrases: Sequence[str], foreign: bool = False) -> Encoded:
        """Encode phrases of a set of topics, to compare with statements that may be `foreign`."""
        foreign = foreign and self.foreign.mean() > STRAY  # a few aren't worth a second encoding
        phrases = [phrase.encode(errors="replace").decode() for phrase in phrases]
        kinds = [foreign or self._looks_foreign(phrase) for phrase in phrases]
        if sum(kinds) <= STRAY * len(kinds):  # then only all together are long enough to tell
            kinds = [looks_foreign(", ".join(phrases).lower())] * len(phrases)
        return self.encode(phrases, kinds)

    def encode(self, texts: Sequence[str], foreign: Sequence[bool]) -> Encoded:
        """Encode further texts. Those that are statements here aren't encoded again."""
        rows = np.array([self._row_of(*pair) for pair in zip(texts, foreign, strict=True)], int)
        new = np.flatnonzero(rows < 0).tolist()
        fresh = encode([texts[i] for i in new], [foreign[i] for i in new], self.encoder)
        order = np.argsort(np.concatenate([np.flatnonzero(rows >= 0), new]))
        return (self.encoded[rows[rows >= 0]] + fresh)[order]

    def _row_of(self, text: str, foreign: bool) -> int:
        rows = range(bisect_left(self.texts, text), bisect_right(self.texts, text))
        return next((row for row in rows if self.foreign[row] == foreign), -1)

    def count_reviews(self, groups: np.ndarray, size: int) -> np.ndarray:
        """(size,) The reviews in each group, given each row's group or -1."""
        pairs = np.unique(np.column_stack([groups[self.rows], self.reviews]), axis=0)
        return np.bincount(pairs[:, 0] + 1, minlength=size + 1)[1:]

    def labelled(self, labels: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Copies of the records, in which each mention has its row's labels and no others."""
        records, rows, starts = self.records, self.all_rows, self._starts  # and not the vectors

        def relabelled(mention: Mapping[str, Any], row: int) -> dict[str, Any]:
            kept = {key: x for key, x in mention.items() if key not in ("more_topics", "key_point")}
            return {**kept, **labels[row]}

        def copy(number: int) -> dict[str, Any]:
            record, own = records[number], rows[starts[number] : starts[number + 1]].tolist()
            return {**record, "mentions": list(map(relabelled, record["mentions"], own))}

        return derived(records, copy)


def is_stock(count: Any, reviews: int) -> Any:
    """Whether so many of the reviews have the same words that they may be a form's, for a blank."""
    return count >= max(20, STOCK * reviews)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def _is_foreign(record: Mapping[str, Any]) -> bool:
    """A text too short to tell goes by its `language`, which may also be a user's own column."""
    code = record.get("language")
    return looks_foreign(record["text"], {code.lower(): 1} if isinstance(code, str) else None)
