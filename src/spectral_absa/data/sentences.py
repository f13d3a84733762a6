"""The sentences around a place in a text, for quoting."""

from bisect import bisect_left, bisect_right
from functools import lru_cache

from ..text.sentences import split_sentences


def sentence_span(text: str, start: int, end: int) -> tuple[int, int]:
    """The offsets of the whole sentences that `text[start:end]` touches."""
    starts, ends = _sentence_offsets(text)
    first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
    return (starts[first], ends[last]) if first <= last else (start, end)


@lru_cache(1024)
def _sentence_offsets(text: str) -> tuple[list[int], list[int]]:
    sentences = split_sentences(text)
    return [words[0].start for words in sentences], [words[-1].end for words in sentences]
