"""Implied opinions: statements that praise or fault with no opinion word.

The model gives each sentence a verdict on every sentiment: does any part of it carry that one? And
every aspect has its sentiment on its own square of the table, paired or not. Where a verdict holds,
an aspect that found no opinion takes the sentiment of its square. A verdict that no mention
accounts for becomes a mention of its own, with neither term.
"""

from collections.abc import Sequence
from typing import Any

from .text import Offsets, Word
from .triplet_rows import ASPECT, NO_SPAN, Found, Triplet, read_spans, square_sentiment, term_words

TURNS = {";", "but", "however", "although", "though", "whereas", "yet"}
TURNS |= {"pero", "mais", "aber", "maar", "но", "ama", "fakat", "però", "porém", "لكن"}
TURNS |= {"ma", "mas", "ale", "αλλά", "लेकिन", "nhưng", "tetapi"}


def decode_implied(
    tags: Sequence[int], table: Any, verdicts: dict[int, float], stated: Found
) -> Found:
    """What a sentence implies beyond the triplets that it `stated`.

    Args:
        verdicts: The probability of each sentiment whose verdict holds.
    """
    taken = {word for triplet, _ in stated for word in term_words(triplet)}
    found = []
    for aspect in read_spans(tags, ASPECT):
        if taken.isdisjoint(range(*aspect)):
            sentiment, share = square_sentiment(table, aspect)
            if sentiment in verdicts:
                found.append((Triplet(*aspect, *NO_SPAN, sentiment), share * verdicts[sentiment]))
    heard = {triplet.sentiment for triplet, _ in stated + found}
    unheard = {sentiment: p for sentiment, p in verdicts.items() if sentiment not in heard}
    return found + [(Triplet(*NO_SPAN, *NO_SPAN, sentiment), p) for sentiment, p in unheard.items()]


def carrying_clause(
    words: Sequence[Word], within: range, triplet: Triplet, others: Sequence[Triplet]
) -> Offsets:
    """The words that stand for an implied opinion, out of those `within` a range.

    That is its aspect's clause, or the one clause that no other mention has, or else all of them.
    """
    turns = [index for index in within if words[index].form.lower() in TURNS]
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
