"""From the pair table's logits to scored triplets."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from .implied import decode_implied
from .scoring import rescore, sigmoid, softmax
from .terms import Tagged, tag_sentences
from .triplet_rows import (
    ABSENT,
    ASPECT,
    IMPLICIT,
    NO_SPAN,
    OPINION,
    Found,
    Triplet,
    mean_labels,
    read_spans,
    square_sentiment,
    term_words,
)

LOGITS = "tag_logits", "pair_logits", "implicit_logits", "verdict_logits"
"""A model has the last two if its config asks for them. `TripletOutput` has the shapes."""


def decode(logits: Mapping[str, np.ndarray], lengths: list[int], config: Any) -> list[Found]:
    """Each sentence's triplets: the explicit ones, then the implicit, then the implied."""

    def scored(kind: str, triplets: Found, tagged: Tagged) -> Found:
        fit = config.calibration(kind)
        return rescore(triplets, tagged.sureness, *fit) if fit else triplets

    def tagged(name: str) -> list[Tagged]:
        if name not in logits:
            return []
        return tag_sentences(softmax(logits[name]), lengths, config.term_threshold)

    tables = symmetric(softmax(logits["pair_logits"]), config.use_both_triangles)
    remarks = tagged("implicit_logits")
    verdicts = _holding(logits["verdict_logits"], config) if "verdict_logits" in logits else []
    pair_up = decode_pairs if config.task == "aesc" else decode_triplets
    sentences = []
    for row, (table, terms) in enumerate(zip(tables, tagged("tag_logits"), strict=True)):
        found = scored("explicit", pair_up(terms.tags, table), terms)
        if remarks:
            implicit = decode_implicit(remarks[row].tags, table, found)
            found += scored("implicit", implicit, remarks[row])
        if verdicts:
            implied = decode_implied(terms.tags, table, verdicts[row], found)
            found += scored("implied", implied, terms)
        sentences.append(found)
    return sentences


def symmetric(tables: Any, both_triangles: bool) -> Any:
    """(batch, n, n, labels) The mean of both triangles, or the upper one in the place of both."""
    if both_triangles:
        return (tables + tables.swapaxes(1, 2)) / 2
    rows, columns = np.indices(tables.shape[1:3])
    return tables[:, np.minimum(rows, columns), np.maximum(rows, columns)]


def decode_triplets(tags: Sequence[int], table: Any) -> Found:
    """Pair each aspect with each opinion whose rectangle has a sentiment as its best mean label.

    Args:
        table: (n, n, 1 + sentiments) Probabilities, as an array or a tensor.
    """
    found = []
    for aspect, opinion in product(read_spans(tags, ASPECT), read_spans(tags, OPINION)):
        means = mean_labels(table, aspect, opinion)
        if label := means.index(max(means)):
            found.append((Triplet(*aspect, *opinion, label - 1), means[label]))
    return found


def decode_implicit(tags: Sequence[int], table: Any, explicit: Found) -> Found:
    """Give each implicit opinion the best sentiment of its square, unless a pair has its words."""
    taken = {word for triplet, _ in explicit for word in term_words(triplet)}
    found = []
    for opinion in read_spans(tags, IMPLICIT):
        if taken.isdisjoint(range(*opinion)):
            sentiment, share = square_sentiment(table, opinion)
            found.append((Triplet(*NO_SPAN, *opinion, sentiment), share))
    return found


def decode_pairs(tags: Sequence[int], table: Any) -> Found:
    """Give each aspect the best sentiment of its own square, and list the opinions unpaired."""
    found = []
    for aspect in read_spans(tags, ASPECT):
        means = mean_labels(table, aspect, aspect)[1:]
        found.append((Triplet(*aspect, *NO_SPAN, means.index(max(means))), max(means)))
    opinions = read_spans(tags, OPINION)
    return found + [(Triplet(*NO_SPAN, *opinion, ABSENT), 1.0) for opinion in opinions]


def _holding(logits: np.ndarray, config: Any) -> list[dict[int, float]]:
    """For each sentence, the probability of each verdict that passes its threshold."""
    least = [(config.implied_thresholds or {}).get(label, 0.5) for label in config.labels]
    return [
        {index: x for index, x in enumerate(row) if x > least[index]}
        for row in sigmoid(logits).tolist()
    ]
