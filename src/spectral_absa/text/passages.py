"""Words to passages: runs of words short enough for the encoder, aligned with its tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from .sentences import Offsets, Word, is_southeast_asian, spell, split_sentences


@dataclass
class Passage:
    """A sentence, or one window on a very long sentence.

    Attributes:
        pieces: For each word, its range of `input_ids`. A token may belong to two words.
        core: The words that this window answers for. Windows overlap; their cores don't.
        heading: How many of the first words are the heading that the sentence stands under.
    """

    words: Sequence[Word]
    input_ids: list[int]
    pieces: list[Offsets]
    core: range
    heading: int = 0

    def holds(self, span: Offsets) -> bool:
        """Whether a span of characters lies within these words."""
        return self.words[0].start <= span[0] and span[1] <= self.words[-1].end

    def answers_for(self, first: int, end: int) -> bool:
        """Whether the middle of this range of words lies in the core."""
        return (first + end - 1) // 2 in self.core

    def characters(self, first: int, end: int) -> Offsets:
        """The offsets in the text of a range of words."""
        return self.words[first].start, self.words[end - 1].end


def words_under(words: Sequence[Word], span: Offsets) -> Offsets:
    """The range of the words that a span of characters touches."""
    return (
        bisect_right(words, span[0], key=lambda word: word.end),
        bisect_left(words, span[1], key=lambda word: word.start),
    )


def read_sentences(text: str, config: Any) -> list[list[Word]]:
    """The runs of words that a model with this config reads at once."""
    sentences = split_sentences(text, config.text_rules)
    if config.split_sentences or not sentences:
        return sentences
    return [[word for sentence in sentences for word in sentence]]


def cut_passages(
    words: Sequence[Word], tokenizer: Any, config: Any, ending: list[int] | None = None
) -> list[Passage]:
    """Tokenize a sentence; if it is too long, cover it with windows that overlap by half.

    An `ending` takes the place of the special tokens that close each window.
    """
    text, offsets = spell(words)
    encoded = tokenizer(
        text,
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
        split_special_tokens=True,  # "<s>" in a review is text
        verbose=False,
    )
    ids = encoded["input_ids"]
    body = [i for i, special in enumerate(encoded["special_tokens_mask"]) if not special]
    if not body:  # the tokenizer drops every character
        return [Passage(words, ids, [(0, 1)] * len(words), range(len(words)))]
    before, after = ids[: body[0]], ending or ids[body[-1] + 1 :]
    pieces = _align(offsets, [encoded["offset_mapping"][i] for i in body])
    if config.text_rules > 1:
        words, pieces = _join_letters(words, pieces)
    windows = _windows(pieces, config.max_words, config.max_tokens - len(before) - len(after))
    borders = [0, *((end + start) // 2 for (_, end), (start, _) in pairwise(windows)), len(words)]

    passages = []
    for (first, end), (core_start, core_end) in zip(windows, pairwise(borders), strict=True):
        low, high = pieces[first][0], pieces[end - 1][1]
        shift = len(before) - low
        passages.append(
            Passage(
                words[first:end],
                before + ids[body[0] + low : body[0] + high] + after,
                [(start + shift, stop + shift) for start, stop in pieces[first:end]],
                range(core_start - first, core_end - first),
            )
        )
    return passages


def _align(words: list[Offsets], tokens: list[Offsets]) -> list[Offsets]:
    """Each word's range of tokens. A word that the tokenizer drops borrows its neighbour's."""
    starts, ends = zip(*tokens, strict=True)
    pieces = []
    for start, end in words:
        first = min(bisect_right(ends, start), len(tokens) - 1)
        pieces.append((first, max(first + 1, bisect_left(starts, end))))
    return pieces


def _join_letters(words: Sequence[Word], pieces: list[Offsets]) -> tuple[list[Word], list[Offsets]]:
    """In Thai and its neighbours a letter means nothing alone, so those of one token are a word."""
    joined, ranges = [words[0]], [pieces[0]]
    for word, (first, end) in zip(words[1:], pieces[1:], strict=True):
        last = joined[-1]
        if first < ranges[-1][1] and all(is_southeast_asian(x.form) for x in (last, word)):
            joined[-1] = last._replace(end=word.end, form=last.form + word.form)
            ranges[-1] = ranges[-1][0], end
        else:
            joined.append(word)
            ranges.append((first, end))
    return joined, ranges


def _windows(pieces: list[Offsets], max_words: int, max_tokens: int) -> list[Offsets]:
    windows: list[Offsets] = []
    first = end = 0
    while end < len(pieces):
        fits = bisect_right(pieces, pieces[first][0] + max_tokens, key=lambda piece: piece[1])
        if fits <= first:
            raise ValueError(f"a single word is longer than the encoder's {max_tokens} tokens")
        end = min(fits, first + max_words)
        windows.append((first, end))
        first = (first + end + 1) // 2
    return windows
