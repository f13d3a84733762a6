"""A few whole sentences that show what a key point is."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.sentences import sentence_span

QUOTES = 3
CANDIDATES = 50
SHORTEST, LONGEST = 50, 180
"""Characters. A quote outside these says too little, or too much else."""
ALIKE = 0.6
"""The cosine from which two quotes are too alike to show both."""


class Quote(NamedTuple):
    """The sentence of a mention, by their numbers and its offsets."""

    review: int
    mention: int
    start: int
    end: int
    text: str


def typical_quotes(
    title: str, places: Sequence[Sequence[int]], records: Sequence[Mapping[str, Any]]
) -> list[Quote]:
    """The sentences whose wording is most like the title's and the others'.

    Args:
        places: The number of each review, and that of one mention in it.
    """
    sample = places[:: math.ceil(len(places) / CANDIDATES)]
    quotes = [_sentence(records[review], review, mention) for review, mention in sample]
    typicality, cosines = compare_wording([quote.text for quote in quotes], title)
    lengths = np.array([max(1, len(quote.text)) for quote in quotes])
    fit = np.minimum(lengths / SHORTEST, LONGEST / lengths).clip(max=1) ** 2
    scores = typicality * fit

    chosen: list[int] = []
    for limit in ALIKE, 0.99:
        for index in np.argsort(-scores, kind="stable"):
            if len(chosen) < QUOTES and (cosines[index, chosen] < limit).all():
                chosen.append(index)
    return [quotes[index] for index in dict.fromkeys(chosen) if quotes[index].text]


def compare_wording(texts: Sequence[str], title: str) -> tuple[np.ndarray, np.ndarray]:
    """(texts,) How like the title and the others each one is, and (texts, texts) their cosines."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # takes a second

    wording = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), use_idf=False, binary=True)
    vectors = wording.fit_transform([*texts, title])
    cosines = (vectors @ vectors.T).toarray()
    return cosines[:-1, :-1].mean(1) + 0.5 * cosines[-1, :-1], cosines[:-1, :-1]


def _sentence(record: Mapping[str, Any], review: int, number: int) -> Quote:
    text, mention = record["text"], record["mentions"][number]
    spans = list(filter(None, [mention["aspect"], mention.get("opinion")]))
    first = min((span["start"] for span in spans), default=0)
    last = max((span["end"] for span in spans), default=len(text))
    start, end = sentence_span(text, first, last)
    return Quote(review, number, start, end, text[start:end])
