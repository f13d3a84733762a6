"""A key point's title: the customer's clause that says it best, trimmed if need be."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .encoder import Encoded
from .statements import Statements

LONGEST = 70
"""Characters."""
TRIMMED = 3
"""The most typical statements that are tried in part, where none will do whole."""
CLOSE = 0.08
"""How much less typical than the most typical statement a whole one may be, as a cosine."""
PLAIN, ODD = 0.015, 0.015
"""As cosines: the gain for a logit of reading as a title, and the loss for an unusual wording."""
NARROW = 0.04
"""The loss for a word that few of the statements have, and so may not be true of the rest."""

_UNFIT = re.compile(r"[\d@()]|URL")


def choose_title(statements: Statements, rows: np.ndarray, middle: np.ndarray) -> str | None:
    """The title of these statements, the most typical first, if any of their words will do.

    Where some are in English, so is the title.
    """
    is_foreign = statements.foreign[rows].all()
    rows = rows[statements.foreign[rows] == is_foreign]
    texts, encoded = [statements.texts[row] for row in rows], statements.encoded[rows]
    usage: Counter[tuple[str, ...]] = Counter()
    for text, repeats in zip(texts, statements.counts[rows], strict=True):
        usage.update(dict.fromkeys([(), *_word_pairs(text), *_long_words(text)], repeats))

    scores = _scores(texts, encoded, middle, usage) - CLOSE * statements.spliced[rows]
    typical = encoded.points @ middle
    if not np.isfinite(scores[typical >= typical.max() - CLOSE]).any():
        parts = sorted({part for text in texts[:TRIMMED] for part in _parts(text)})
        trimmed = _scores(parts, statements.encode(parts, [is_foreign] * len(parts)), middle, usage)
        texts, scores = texts + parts, np.concatenate([scores, trimmed - CLOSE / 2])
    best = texts[scores.argmax()]
    return best[0].upper() + best[1:] if np.isfinite(scores.max()) else None


def _scores(
    texts: list[str], encoded: Encoded, middle: np.ndarray, usage: Counter[tuple[str, ...]]
) -> np.ndarray:
    """Typical, plain and in the group's usual words is best. What can't be a title has -inf.

    Args:
        usage: The statements that have each word and each pair, and under () all of them.
    """
    fits = np.array([len(text) <= LONGEST and not _UNFIT.search(text) for text in texts], bool)
    has_capitals = np.array([bool(re.search(".[A-HJ-Z]", text)) for text in texts], bool)
    oddity = np.array([sum(max(1, usage[x]) ** -0.5 for x in _word_pairs(text)) for text in texts])
    narrowness = [
        sum(max(0, 1 - 3 * usage[x] / usage[()]) for x in _long_words(text)) for text in texts
    ]
    scores = (
        encoded.points @ middle
        + PLAIN * encoded.title
        - ODD * oddity
        - NARROW * np.array(narrowness)
    )
    is_allowed = fits & (encoded.named < 0) & (encoded.vague < 0)
    return np.where(is_allowed, scores - CLOSE / 2 * has_capitals, -np.inf)


def _word_pairs(text: str) -> list[tuple[str, str]]:
    """With its start and its end."""
    return list(pairwise(["", *text.lower().split(), ""]))


def _long_words(text: str) -> list[tuple[str]]:
    """Their first letters, which most forms of a word share."""
    return [(word[:4],) for word in re.findall(r"\w{4,}", text.lower())]


def _parts(text: str) -> Iterator[str]:
    """Runs of words that keep one end of a clause, and the clause without numbers and names."""
    for clause in re.split(r"[,;:()\u3001\uff0c]|\.{2,}| - ", text):
        words = [word for word in clause.split() if not _UNFIT.search(word)]
        yield from filter(None, [" ".join(words), " ".join(filter(str.islower, words))])
        for count in range(2, min(len(words), 12)):
            yield from (" ".join(words[:count]), " ".join(words[-count:]))
