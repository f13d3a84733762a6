"""The tagging scheme: triplets to word tags and table cells, and back.

A triplet is a row `(aspect first, aspect end, opinion first, opinion end, sentiment)` of word
indexes, ends exclusive. A part that isn't there is `ABSENT`: an aspect without an opinion carries
its sentiment on its own square, and a term without a sentiment is only tagged.

An opinion on an implicit aspect carries its sentiment on its own square too. It is tagged in a
sequence of its own, so that data which doesn't label such opinions says nothing against them.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from .inputs import IGNORE
from .text import Offsets

ABSENT = -1
NO_SPAN = (ABSENT, ABSENT)
TAGS = ("O", "B-aspect", "I-aspect", "B-opinion", "I-opinion")
ASPECT, OPINION = TAGS.index("B-aspect"), TAGS.index("B-opinion")

IMPLICIT_TAGS = ("O", "B-implicit", "I-implicit")
IMPLICIT = IMPLICIT_TAGS.index("B-implicit")


class Triplet(NamedTuple):
    """Two ranges of words and a label's index."""

    aspect_first: int
    aspect_end: int
    opinion_first: int
    opinion_end: int
    sentiment: int

    @property
    def aspect(self) -> Offsets:
        """Its range of words, or `NO_SPAN`."""
        return self.aspect_first, self.aspect_end

    @property
    def opinion(self) -> Offsets:
        """Its range of words, or `NO_SPAN`."""
        return self.opinion_first, self.opinion_end


Rows = Sequence[Sequence[int]]
Found = list[tuple[Triplet, float]]

UNKNOWN = -2
"""In a sentiment's place: a label that the sentence can't hold has these words, so skip them."""
IMPLICIT_UNLABELLED = Triplet(*NO_SPAN, *NO_SPAN, ABSENT)
"""A row that marks its sentence as coming from data without implicit aspects."""
IMPLIED_UNLABELLED = Triplet(*NO_SPAN, *NO_SPAN, UNKNOWN)
"""Likewise for implied opinions."""
OPINIONS_UNLABELLED = Triplet(*NO_SPAN, *NO_SPAN, -3)
"""Likewise for all opinion words. Then a word outside the aspects is only known to be no aspect."""


def is_implicit(triplet: Sequence[int]) -> bool:
    """Whether this is an opinion word on no named aspect."""
    row = Triplet(*triplet)
    return row.aspect == NO_SPAN and row.opinion != NO_SPAN and row.sentiment >= 0


def term_words(triplet: Sequence[int]) -> set[int]:
    """The indexes of the words in the aspect and the opinion."""
    row = Triplet(*triplet)
    return {*range(*row.aspect), *range(*row.opinion)}


def encode_triplets(triplets: Rows, n: int) -> tuple[Tensor, Tensor]:
    """The tags (n,) and the symmetric table (n, n), in which 0 is none and 1 + k is sentiment k.

    One tag sequence can't hold overlapping terms: of those, the first is tagged, and the words
    that only the others have are ignored.
    """
    tags, table = [0] * n, torch.zeros(n, n, dtype=torch.long)
    in_terms: set[int] = set()
    for row in map(Triplet._make, triplets):
        if is_implicit(row):
            table[slice(*row.opinion), slice(*row.opinion)] = row.sentiment + 1
            continue
        in_terms |= term_words(row)
        if row.sentiment == UNKNOWN:
            continue
        tag_term(tags, ASPECT, *row.aspect)
        tag_term(tags, OPINION, *row.opinion)
        if row.aspect_first >= 0:
            aspect = slice(*row.aspect)
            partner = slice(*row.opinion) if row.opinion_first >= 0 else aspect
            label = row.sentiment + 1 if row.sentiment >= 0 else IGNORE
            table[aspect, partner] = table[partner, aspect] = label
    return _ignoring(tags, in_terms), table


def encode_implicit(triplets: Rows, n: int) -> Tensor:
    """The implicit tags (n,). Where they weren't labelled, only the terms are known to be O."""
    rows = list(map(Triplet._make, triplets))
    if IMPLICIT_UNLABELLED in rows:
        known = {word for row in rows for word in term_words(row)}
        return torch.tensor([0 if word in known else IGNORE for word in range(n)])
    tags = [0] * n
    for row in filter(is_implicit, rows):
        tag_term(tags, IMPLICIT, *row.opinion)
    doubtful = (row for row in rows if is_implicit(row) or row.sentiment == UNKNOWN)
    return _ignoring(tags, {word for row in doubtful for word in term_words(row)})


def allow_opinions(tag_logits: Tensor) -> Tensor:
    """Logits in which O stands for any tag but an aspect's, and an opinion's are ruled out."""
    others = torch.cat([tag_logits[..., :1], tag_logits[..., OPINION:]], -1).logsumexp(-1, True)
    return F.pad(torch.cat([others, tag_logits[..., ASPECT:OPINION]], -1), (0, 2), value=-1e4)


def _ignoring(tags: list[int], in_terms: set[int]) -> Tensor:
    """A word of a term that went untagged is no example of O."""
    return torch.tensor([tag or (IGNORE if i in in_terms else 0) for i, tag in enumerate(tags)])


def cell_weights(triplets: Rows, n: int) -> Tensor:
    """(n, n) A square counts as one row of it, or long implicit opinions would drown the rest."""
    weights = torch.ones(n, n)
    for _, _, first, end, _ in filter(is_implicit, triplets):
        weights[first:end, first:end] = 1 / (end - first)
    return weights


def tag_term(tags: list[int], begin: int, first: int, end: int) -> bool:
    """Tag a term if its words are free, and say whether they were."""
    if free := first >= 0 and not any(tags[first:end]):
        tags[first:end] = [begin] + [begin + 1] * (end - first - 1)
    return free


def read_spans(tags: Sequence[int], begin: int) -> list[Offsets]:
    """The terms of one kind. An I tag with nothing before it starts a term too."""
    spans: list[Offsets] = []
    for index, tag in enumerate(tags):
        if tag == begin + 1 and spans and spans[-1][1] == index:
            spans[-1] = spans[-1][0], index + 1
        elif tag in (begin, begin + 1):
            spans.append((index, index + 1))
    return spans


def decode_triplets(tags: Sequence[int], table: Tensor) -> Found:
    """Pair each aspect with each opinion whose rectangle has a sentiment as its best mean label.

    Args:
        table: (n, n, 1 + sentiments) Probabilities.
    """
    found = []
    for aspect, opinion in product(read_spans(tags, ASPECT), read_spans(tags, OPINION)):
        score, label = table[slice(*aspect), slice(*opinion)].mean((0, 1)).max(0)
        if label:
            found.append((Triplet(*aspect, *opinion, int(label) - 1), float(score)))
    return found


def decode_implicit(tags: Sequence[int], table: Tensor, explicit: Found) -> Found:
    """Give each implicit opinion the best sentiment of its square, unless a pair has its words."""
    taken = {word for triplet, _ in explicit for word in term_words(triplet)}
    found = []
    for opinion in read_spans(tags, IMPLICIT):
        if taken.isdisjoint(range(*opinion)):
            sentiments = table[slice(*opinion), slice(*opinion), 1:].mean((0, 1))
            score, sentiment = F.normalize(sentiments, p=1, dim=0).max(0)
            found.append((Triplet(*NO_SPAN, *opinion, int(sentiment)), float(score)))
    return found


def decode_pairs(tags: Sequence[int], table: Tensor) -> Found:
    """Give each aspect the best sentiment of its own square, and list the opinions unpaired."""
    found = []
    for aspect in read_spans(tags, ASPECT):
        score, sentiment = table[slice(*aspect), slice(*aspect), 1:].mean((0, 1)).max(0)
        found.append((Triplet(*aspect, *NO_SPAN, int(sentiment)), float(score)))
    opinions = read_spans(tags, OPINION)
    return found + [(Triplet(*NO_SPAN, *opinion, ABSENT), 1.0) for opinion in opinions]
