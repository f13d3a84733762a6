"""From the pair table's logits to scored triplets."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from .implied import decode_implied, present_sentiments
from .requests import decode_request, find_requests
from .scores import calibrated, calibration_key, sigmoid, softmax, span_probability
from .tagging import (
    ABSENT,
    ASPECT,
    IMPLICIT,
    NO_SPAN,
    OPINION,
    ScoredTriplets,
    Triplet,
    block_sentiment,
    mean_labels,
    read_spans,
    term_words,
)
from .terms import Tagged, tag_sentences


def decode_batch(batch: Mapping[str, np.ndarray], config: Any) -> list[ScoredTriplets]:
    """Each sentence's triplets: the explicit ones, the implicit, the implied, then any request's.

    Args:
        batch: `word_spans`, and the logits that `TripletOutput` describes.
    """
    lengths = (batch["word_spans"][..., 1] > 0).sum(1).tolist()
    fits = config.score_calibration or {}

    def scored(kind: str, triplets: ScoredTriplets, tagged: Tagged, row: int) -> ScoredTriplets:
        if not (fit := fits.get(calibration_key(kind, config), fits.get(kind))):
            return triplets

        def support(triplet: Triplet) -> float:
            if config.exact_scores:
                return span_probability(triplet, tagged.confidence)
            is_apart = config.implied_opinions and kind != "implied"  # which has it already
            return float(carried[row, triplet.sentiment]) if is_apart else 1

        return [(triplet, calibrated(p * support(triplet), *fit)) for triplet, p in triplets]

    def tagged(name: str) -> list[Tagged]:
        return tag_sentences(softmax(batch[name]), lengths, config.term_threshold)

    tables = symmetric(softmax(batch["pair_logits"]), config.use_both_triangles)
    implicit_terms = tagged("implicit_logits") if config.implicit_aspects else []
    carried = sigmoid(batch.get("sentence_logits", np.zeros(0)))
    requests = find_requests(batch, config)
    pair_up = decode_pairs if config.task == "aesc" else decode_triplets
    sentences = []
    for row, (table, terms) in enumerate(zip(tables, tagged("tag_logits"), strict=True)):
        found = scored("explicit", pair_up(terms.tags, table), terms, row)
        if config.implicit_aspects:
            implicit = decode_implicit(implicit_terms[row].tags, table, found)
            found += scored("implicit", implicit, implicit_terms[row], row)
        if config.implied_opinions:
            present = present_sentiments(batch["sentence_logits"][row], config)
            implied = decode_implied(terms.tags, table, present, found)
            found += scored("implied", implied, terms, row)
        if request := requests[row]:
            found, asked = decode_request(request, terms.tags, config.request_label, found)
            found += scored("implied", asked, terms, row)
        sentences.append(found)
    return sentences


def symmetric(tables: Any, both_triangles: bool) -> Any:
    """(batch, n, n, labels) The mean of both triangles, or the upper one in the place of both."""
    if both_triangles:
        return (tables + tables.swapaxes(1, 2)) / 2
    rows, columns = np.indices(tables.shape[1:3])
    return tables[:, np.minimum(rows, columns), np.maximum(rows, columns)]


def decode_triplets(tags: Sequence[int], table: Any) -> ScoredTriplets:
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


def decode_implicit(tags: Sequence[int], table: Any, explicit: ScoredTriplets) -> ScoredTriplets:
    """Give each implicit opinion its diagonal block's sentiment, unless a pair has its words."""
    taken = {word for triplet, _ in explicit for word in term_words(triplet)}
    found = []
    for opinion in read_spans(tags, IMPLICIT):
        if taken.isdisjoint(range(*opinion)):
            sentiment, share = block_sentiment(table, opinion)
            found.append((Triplet(*NO_SPAN, *opinion, sentiment), share))
    return found


def decode_pairs(tags: Sequence[int], table: Any) -> ScoredTriplets:
    """Give each aspect its diagonal block's sentiment, and list the opinions unpaired."""
    found = []
    for aspect in read_spans(tags, ASPECT):
        means = mean_labels(table, aspect, aspect)[1:]
        found.append((Triplet(*aspect, *NO_SPAN, means.index(max(means))), max(means)))
    opinions = read_spans(tags, OPINION)
    return found + [(Triplet(*NO_SPAN, *opinion, ABSENT), 1.0) for opinion in opinions]
