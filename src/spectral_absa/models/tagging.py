"""The tagging scheme: triplets to word tags and table cells, and back.

A triplet is a row `(aspect first, aspect end, opinion first, opinion end, sentiment)` of word
indexes, ends exclusive. A part that isn't there is `ABSENT`: an aspect without an opinion carries
its sentiment on its own square, and a term without a sentiment is only tagged.

An opinion on an implicit aspect carries its sentiment on its own square too. It is tagged in a
sequence of its own, so that data which doesn't label such opinions says nothing against them.
"""

from collections.abc import Sequence
from itertools import product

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

Triplet = tuple[int, int, int, int, int]
Found = list[tuple[Triplet, float]]

IMPLICIT_UNLABELLED: Triplet = (*NO_SPAN, *NO_SPAN, ABSENT)
"""A row that marks its sentence as coming from data without implicit aspects."""


def is_implicit(triplet: Sequence[int]) -> bool:
    return triplet[0] == ABSENT and triplet[4] >= 0


def term_words(triplet: Sequence[int]) -> set[int]:
    return {*range(*triplet[:2]), *range(*triplet[2:4])}


def encode_triplets(triplets: Sequence[Sequence[int]], n: int) -> tuple[Tensor, Tensor]:
    """The tags (n,) and the symmetric table (n, n), in which 0 is none and 1 + k is sentiment k.

    One tag sequence can't hold overlapping terms: of those, the first is tagged.
    """
    tags, table = [0] * n, torch.zeros(n, n, dtype=torch.long)
    for triplet in triplets:
        a_first, a_end, o_first, o_end, sentiment = triplet
        if is_implicit(triplet):
            table[o_first:o_end, o_first:o_end] = sentiment + 1
            continue
        tag_term(tags, ASPECT, a_first, a_end)
        tag_term(tags, OPINION, o_first, o_end)
        if a_first >= 0:
            aspect = slice(a_first, a_end)
            partner = slice(o_first, o_end) if o_first >= 0 else aspect
            label = sentiment + 1 if sentiment >= 0 else IGNORE
            table[aspect, partner] = table[partner, aspect] = label
    return torch.tensor(tags), table


def encode_implicit(triplets: Sequence[Sequence[int]], n: int) -> Tensor:
    """The implicit tags (n,). Where they weren't labelled, only the terms are known to be O."""
    if IMPLICIT_UNLABELLED in map(tuple, triplets):
        known = {word for triplet in triplets for word in term_words(triplet)}
        return torch.tensor([0 if word in known else IGNORE for word in range(n)])
    tags = [0] * n
    for triplet in filter(is_implicit, triplets):
        tag_term(tags, IMPLICIT, *triplet[2:4])
    return torch.tensor(tags)


def cell_weights(triplets: Sequence[Sequence[int]], n: int) -> Tensor:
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
            found.append(((*aspect, *opinion, int(label) - 1), float(score)))
    return found


def decode_implicit(tags: Sequence[int], table: Tensor, explicit: Found) -> Found:
    """Give each implicit opinion the best sentiment of its square, unless a pair has its words."""
    taken = {word for triplet, _ in explicit for word in term_words(triplet)}
    found = []
    for opinion in read_spans(tags, IMPLICIT):
        if taken.isdisjoint(range(*opinion)):
            sentiments = table[slice(*opinion), slice(*opinion), 1:].mean((0, 1))
            score, sentiment = F.normalize(sentiments, p=1, dim=0).max(0)
            found.append(((*NO_SPAN, *opinion, int(sentiment)), float(score)))
    return found


def decode_pairs(tags: Sequence[int], table: Tensor) -> Found:
    """Give each aspect the best sentiment of its own square, and list the opinions unpaired."""
    found = []
    for aspect in read_spans(tags, ASPECT):
        score, sentiment = table[slice(*aspect), slice(*aspect), 1:].mean((0, 1)).max(0)
        found.append(((*aspect, *NO_SPAN, int(sentiment)), float(score)))
    return found + [((*NO_SPAN, *opinion, ABSENT), 1.0) for opinion in read_spans(tags, OPINION)]
