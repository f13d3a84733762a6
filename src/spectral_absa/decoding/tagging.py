"""The tagging scheme: triplets as rows of numbers, word tags and table cells.

A triplet is a row `(aspect first, aspect end, opinion first, opinion end, sentiment)` of word
indexes, ends exclusive. A part that isn't there is `ABSENT`. An aspect without an opinion carries
its sentiment in its diagonal block: the cells that pair its words with each other. A term without
a sentiment is only tagged.

An opinion on an implicit aspect carries its sentiment in its diagonal block too. It is tagged in a
sequence of its own, so that data which doesn't label such opinions says nothing against them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..text.sentences import Offsets

ABSENT = -1
NO_SPAN = (ABSENT, ABSENT)
TAGS = ("O", "B-aspect", "I-aspect", "B-opinion", "I-opinion")
ASPECT, OPINION = TAGS.index("B-aspect"), TAGS.index("B-opinion")

IMPLICIT_TAGS = ("O", "B-implicit", "I-implicit")
IMPLICIT = IMPLICIT_TAGS.index("B-implicit")


class Triplet(NamedTuple):
    """Two ranges of words and a label's index."""

    aspect_first: int
    aspect_end: int
    opinion_first: int
    opinion_end: int
    sentiment: int

    @property
    def aspect(self) -> Offsets:
        """Its range of words, or `NO_SPAN`."""
        return self.aspect_first, self.aspect_end

    @property
    def opinion(self) -> Offsets:
        """Its range of words, or `NO_SPAN`."""
        return self.opinion_first, self.opinion_end


Rows = Sequence[Sequence[int]]
ScoredTriplets = list[tuple[Triplet, float]]

UNKNOWN = -2
"""In a sentiment's place: a label that the sentence can't hold has these words, so skip them."""
IMPLICIT_UNLABELLED = Triplet(*NO_SPAN, *NO_SPAN, ABSENT)
"""A row that marks its sentence as coming from data without implicit aspects."""
IMPLIED_UNLABELLED = Triplet(*NO_SPAN, *NO_SPAN, UNKNOWN)
"""Likewise for implied opinions."""
OPINIONS_UNLABELLED = Triplet(*NO_SPAN, *NO_SPAN, -3)
"""Likewise for all opinion words. Then a word outside the aspects is only known to be no aspect."""


def is_implicit(triplet: Sequence[int]) -> bool:
    """Whether this is an opinion word on no named aspect."""
    row = Triplet(*triplet)
    return row.aspect == NO_SPAN and row.opinion != NO_SPAN and row.sentiment >= 0


def term_words(triplet: Sequence[int]) -> set[int]:
    """The indexes of the words in the aspect and the opinion."""
    row = Triplet(*triplet)
    return {*range(*row.aspect), *range(*row.opinion)}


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


def mean_labels(table: Any, rows: Offsets, columns: Offsets) -> list[float]:
    """The mean probability of each label in a rectangle of the table."""
    cells = table[slice(*rows), slice(*columns)].reshape(-1, table.shape[-1])
    return (cells.sum(0) / len(cells)).tolist()


def block_sentiment(table: Any, term: Offsets) -> tuple[int, float]:
    """The best sentiment of a term's diagonal block, and its share among the sentiments."""
    means = mean_labels(table, term, term)[1:]
    return means.index(max(means)), max(means) / max(sum(means), 1e-12)
