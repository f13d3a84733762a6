"""Implied opinions: statements that praise or fault with no opinion word.

The model gives each sentence a verdict on every sentiment: does any part of it carry that one? And
every aspect has its sentiment on its own square of the table, paired or not. Where a verdict holds,
an aspect that found no opinion takes the sentiment of its square. A verdict that no mention
accounts for becomes a mention of its own, with neither term.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from .inputs import IGNORE
from .tagging import (
    ASPECT,
    IMPLIED_UNLABELLED,
    NO_SPAN,
    Found,
    Rows,
    Triplet,
    read_spans,
    term_words,
)
from .text import Offsets, Word

_TURNS = {";", "but", "however", "although", "though", "whereas", "yet"}
_TURNS |= {"pero", "mais", "aber", "maar", "но", "ama", "fakat", "però", "porém", "لكن"}


def label_squares(cells: Tensor, triplets: Rows) -> None:
    """Write each aspect's sentiment on its own square. One that has several is ignored."""
    sentiments = defaultdict(set)
    for row in map(Triplet._make, triplets):
        if row.aspect_first >= 0 and row.sentiment >= 0:
            sentiments[row.aspect].add(row.sentiment)
    for (first, end), (sentiment, *others) in sentiments.items():
        cells[first:end, first:end] = IGNORE if others else sentiment + 1


def encode_verdicts(triplets: Rows, num_labels: int) -> Tensor:
    """(labels,) 1 for a sentiment that occurs. Only full labels can tell that one doesn't."""
    rows = list(map(Triplet._make, triplets))
    present, absent = {row.sentiment for row in rows}, IGNORE if IMPLIED_UNLABELLED in rows else 0
    return torch.tensor([1 if label in present else absent for label in range(num_labels)])


def decode_implied(
    tags: Sequence[int], table: Tensor, verdicts: dict[int, float], stated: Found
) -> Found:
    """What a sentence implies beyond the triplets that it `stated`.

    Args:
        verdicts: The probability of each sentiment whose verdict holds.
    """
    taken = {word for triplet, _ in stated for word in term_words(triplet)}
    found = []
    for aspect in read_spans(tags, ASPECT):
        if taken.isdisjoint(range(*aspect)):
            square = table[slice(*aspect), slice(*aspect), 1:].mean((0, 1))
            share, best = F.normalize(square, p=1, dim=0).max(0)
            if (sentiment := int(best)) in verdicts:
                score = float(share) * verdicts[sentiment]
                found.append((Triplet(*aspect, *NO_SPAN, sentiment), score))
    heard = {triplet.sentiment for triplet, _ in stated + found}
    unheard = {sentiment: p for sentiment, p in verdicts.items() if sentiment not in heard}
    return found + [(Triplet(*NO_SPAN, *NO_SPAN, sentiment), p) for sentiment, p in unheard.items()]


def carrying_clause(
    words: Sequence[Word], within: range, triplet: Triplet, others: Sequence[Triplet]
) -> Offsets:
    """The words that stand for an implied opinion, out of those `within` a range.

    That is its aspect's clause, or the one clause that no other mention has, or else all of them.
    """
    turns = [index for index in within if words[index].form.lower() in _TURNS]
    starts, ends = [within.start, *(turn + 1 for turn in turns)], [*turns, within.stop]
    clauses = [range(first, end) for first, end in zip(starts, ends, strict=True)]
    clauses = [clause for clause in clauses if any(words[i].form.isalnum() for i in clause)]
    if triplet.aspect != NO_SPAN:
        fitting = [clause for clause in clauses if term_words(triplet) <= set(clause)]
    else:
        taken = {word for other in others for word in term_words(other)}
        fitting = [clause for clause in clauses if taken.isdisjoint(clause)]
    clause = fitting[0] if len(fitting) == 1 else within
    return clause.start, clause.stop
