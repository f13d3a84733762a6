"""Requests: wishes and suggestions, which are negative, since something is missing.

Each word has a chance of lying in a request, and a sentence has at most one such clause. Its kind
words describe what isn't there ("it would be great to..."), so none of them counts as an opinion.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .scores import sigmoid
from .tagging import ASPECT, NO_SPAN, ScoredTriplets, Triplet, read_spans, term_words


class Request(NamedTuple):
    """A range of words, and their mean chance of lying in a request."""

    first: int
    end: int
    probability: float

    def holds(self, triplet: Triplet) -> bool:
        """Whether the opinion starts here, or else the aspect."""
        start, _ = triplet.aspect if triplet.opinion == NO_SPAN else triplet.opinion
        return self.first <= start < self.end


def find_requests(batch: Mapping[str, np.ndarray], config: Any) -> list[Request | None]:
    """Each sentence's request, if it has one."""
    lengths = (batch["word_spans"][..., 1] > 0).sum(1).tolist()
    if config.request_label is None:
        return [None] * len(lengths)
    rows = zip(sigmoid(batch["request_logits"]), lengths, strict=True)
    return [_best_clause(words[:n], config.request_threshold) for words, n in rows]


def _best_clause(words: np.ndarray, threshold: float) -> Request | None:
    """The run of words that passes the threshold by the most in all. One word of many is noise."""
    totals = np.concatenate([[0], np.cumsum(words - threshold)])
    end = int((totals - np.minimum.accumulate(totals)).argmax())
    first = int(totals[: end + 1].argmin())
    is_clause = end - first >= (1 if len(words) <= 2 else 2)
    return Request(first, end, float(words[first:end].mean())) if is_clause else None


def decode_request(
    request: Request, tags: Sequence[int], label: int, found: ScoredTriplets
) -> tuple[ScoredTriplets, ScoredTriplets]:
    """Those `found` that the request leaves standing, and its own: one for each aspect in it."""
    fills_sentence = request.end - request.first >= len(tags) - 1

    def stands(triplet: Triplet) -> bool:
        if term_words(triplet):
            return not request.holds(triplet)
        return triplet.sentiment != label and not fills_sentence

    own = [Triplet(*aspect, *NO_SPAN, label) for aspect in read_spans(tags, ASPECT)]
    own = list(filter(request.holds, own)) or [Triplet(*NO_SPAN, *NO_SPAN, label)]
    return [x for x in found if stands(x[0])], [(x, request.probability) for x in own]


def is_of(request: Request, triplet: Triplet, label: int) -> bool:
    """Whether a decoded triplet is one of a request's own."""
    return request.holds(triplet) if term_words(triplet) else triplet.sentiment == label
