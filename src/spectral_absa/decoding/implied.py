"""Implied opinions: statements that praise or fault with no opinion word.

A sentence classifier says of every sentiment whether any part of the sentence carries it. Every
aspect also has a sentiment in its diagonal block of the table, paired or not. An aspect that found
no opinion takes that sentiment, if the sentence carries it. A sentiment of the sentence that no
mention accounts for becomes a mention of its own, with neither term.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..text.sentences import Offsets, Word
from .scores import sigmoid
from .tagging import (
    ASPECT,
    NO_SPAN,
    ScoredTriplets,
    Triplet,
    block_sentiment,
    read_spans,
    term_words,
)

TURNS = {";", "but", "however", "although", "though", "whereas", "yet"}
TURNS |= {"pero", "mais", "aber", "maar", "но", "ama", "fakat", "però", "porém", "لكن"}
TURNS |= {"ma", "mas", "ale", "αλλά", "लेकिन", "nhưng", "tetapi"}


def present_sentiments(logits: np.ndarray, config: Any) -> dict[int, float]:
    """The probability of each sentiment of a sentence that passes its threshold."""
    least = [(config.implied_thresholds or {}).get(label, 0.5) for label in config.labels]
    return {index: x for index, x in enumerate(sigmoid(logits).tolist()) if x > least[index]}


def decode_implied(
    tags: Sequence[int], table: Any, present: dict[int, float], stated: ScoredTriplets
) -> ScoredTriplets:
    """What a sentence with these `present` sentiments implies beyond what it `stated`."""
    taken = {word for triplet, _ in stated for word in term_words(triplet)}
    found = []
    for aspect in read_spans(tags, ASPECT):
        if taken.isdisjoint(range(*aspect)):
            sentiment, share = block_sentiment(table, aspect)
            if sentiment in present:
                found.append((Triplet(*aspect, *NO_SPAN, sentiment), share * present[sentiment]))
    covered = {triplet.sentiment for triplet, _ in stated + found}
    others = {sentiment: p for sentiment, p in present.items() if sentiment not in covered}
    return found + [(Triplet(*NO_SPAN, *NO_SPAN, sentiment), p) for sentiment, p in others.items()]


def carrying_clause(
    words: Sequence[Word],
    within: range,
    triplet: Triplet,
    others: Sequence[Triplet],
    request: range = range(0),
) -> Offsets:
    """The words that stand for an implied opinion, out of those `within` a range.

    That is its aspect's clause, or the one clause that no other mention has, or else all of them.
    The words of a `request` are another mention's.
    """
    turns = [i for i in within if words[i].form.lower() in TURNS or i in request]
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
