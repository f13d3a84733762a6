"""Triplets to the targets that training needs. `decoding/tagging.py` describes the scheme."""

from collections import defaultdict

import torch
from torch import Tensor
from torch.nn import functional as F

from ...decoding.tagging import (
    ASPECT,
    IMPLICIT,
    IMPLICIT_UNLABELLED,
    IMPLIED_UNLABELLED,
    OPINION,
    UNKNOWN,
    Rows,
    Triplet,
    is_implicit,
    tag_term,
    term_words,
)
from ...text.inputs import IGNORE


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
    """(n, n) An implicit opinion's block weighs as one row of it, or it would drown the rest."""
    weights = torch.ones(n, n)
    for _, _, first, end, _ in filter(is_implicit, triplets):
        weights[first:end, first:end] = 1 / (end - first)
    return weights


def label_aspect_blocks(cells: Tensor, triplets: Rows) -> None:
    """Write each aspect's sentiment in its diagonal block. One that has several is ignored."""
    sentiments = defaultdict(set)
    for row in map(Triplet._make, triplets):
        if row.aspect_first >= 0 and row.sentiment >= 0:
            sentiments[row.aspect].add(row.sentiment)
    for (first, end), (sentiment, *others) in sentiments.items():
        cells[first:end, first:end] = IGNORE if others else sentiment + 1


def encode_sentence(triplets: Rows, num_labels: int) -> Tensor:
    """(labels,) 1 for a sentiment that occurs. Only full labels can tell that one doesn't."""
    rows = list(map(Triplet._make, triplets))
    present, absent = {row.sentiment for row in rows}, IGNORE if IMPLIED_UNLABELLED in rows else 0
    return torch.tensor([1 if label in present else absent for label in range(num_labels)])
