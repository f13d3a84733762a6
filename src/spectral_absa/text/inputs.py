"""Text to model inputs. Training and the pipelines both go through here."""

import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from .headings import with_headings
from .own_words import own_words
from .passages import Passage, cut_passages, read_sentences, words_under
from .questions import Question, question_at, question_ids, split_answers
from .sentences import Offsets

Features = dict[str, Any]
Arrays = dict[str, np.ndarray]
Batch = dict[str, Any]
"""Of tensors."""

IGNORE = -100
"""Fills the rows that pad labels and predictions, as everywhere in transformers."""


def aspect_inputs(
    text: str, spans: Sequence[Offsets], tokenizer: Any, config: Any
) -> list[tuple[Features, list[int]]]:
    """One input per passage that has aspects, with the indexes in `spans` of those aspects."""
    sentences = read_sentences(text, config)
    by_context: dict[Offsets, list[int]] = defaultdict(list)
    for index, (start, end) in enumerate(spans):
        first = bisect_right(sentences, start, key=lambda words: words[-1].end)
        after = bisect_left(sentences, end, key=lambda words: words[0].start)
        if first >= after:
            raise ValueError(f"the aspect {text[start:end]!r} at {start}..{end} holds no word")
        by_context[first, after].append(index)

    inputs = []
    for (first, end), indexes in by_context.items():
        words = [word for sentence in sentences[first:end] for word in sentence]
        passages = cut_passages(words, tokenizer, config)
        placed: dict[int, dict[int, Offsets]] = defaultdict(dict)
        for index in indexes:
            low, high = words_under(words, spans[index])
            span = words[min(low, high - 1)].start, words[high - 1].end
            number, tokens = _place(span, passages)
            placed[number][index] = tokens
        for number, aspects in placed.items():
            ids = passages[number].input_ids
            inputs.append(({"input_ids": ids, "aspect_spans": [*aspects.values()]}, [*aspects]))
    return inputs


def _place(span: Offsets, passages: list[Passage]) -> tuple[int, Offsets]:
    """The passage that answers for an aspect, and the aspect's tokens in it."""
    found = None
    lowest = bisect_left(passages, span[1], key=lambda passage: passage.words[-1].end)
    after = bisect_right(passages, span[0], key=lambda passage: passage.words[0].start)
    for number, passage in enumerate(passages[lowest:after], start=lowest):
        first, end = words_under(passage.words, span)
        if found is None or passage.answers_for(first, end):
            found = number, (passage.pieces[first][0], passage.pieces[end - 1][1])
    if found is None:
        raise ValueError(f"the aspect at {span[0]}..{span[1]} is too long to be read in one piece")
    return found


class TableInputs:
    """Turns a text into the pair-table model's inputs, one per passage."""

    def __init__(self, tokenizer: Any, config: Any) -> None:
        self.tokenizer, self.config = tokenizer, config
        self.vocabulary = {word: i for i, word in enumerate(config.word_vocabulary or [])}

    def __call__(self, text: str, question: Question = None) -> list[tuple[Features, Passage]]:
        """Each passage's input, and the passage. Only some models read the `question`."""
        rules, question = self.config.text_rules, question if self.config.read_questions else None
        # An answer that starts as the next one does is no teaser of it.
        text = "".join(own_words(answer, rules) for answer in split_answers(text, question))
        sentences = read_sentences(text, self.config)
        headed = rules > 1 and self.config.split_sentences
        inputs = []
        for words, heading in (
            with_headings(text, sentences) if headed else zip(sentences, repeat(0))
        ):
            asked = question_at(question, words[heading].start)
            ending = question_ids(asked, self.tokenizer, self.config) if asked else None
            passages = cut_passages(words, self.tokenizer, self.config, ending)
            before, _ = words_under(passages[0].words, words[heading][:2])
            passages[0].heading = min(before, len(passages[0].words) - 1)
            inputs += [(self._features(passage), passage) for passage in passages]
        return inputs

    def _features(self, passage: Passage) -> Features:
        features: Features = {"input_ids": passage.input_ids, "word_spans": passage.pieces}
        forms = [word.form for word in passage.words]
        if self.config.use_word_embeddings:
            features["word_ids"] = [self._word_id(form.lower()) for form in forms]
        if self.config.use_char_lstm:
            spellings = [[byte + 1 for byte in form.encode()] for form in forms]
            features["word_bytes"] = _pad(spellings, 0).tolist()
        return features

    def _word_id(self, word: str) -> int:
        hashed = len(self.vocabulary) + zlib.crc32(word.encode()) % self.config.num_word_buckets
        return self.vocabulary.get(word, hashed)


def length_of(row: Mapping[str, Any]) -> int:
    """By which inputs are batched. Chinese has more words than tokens, and they size the table."""
    return max(len(row["input_ids"]), len(row.get("word_spans", ())) * 9 // 8)


def pad_batch(rows: Sequence[Mapping[str, Any]], pad_token_id: int) -> Batch:
    """Stack inputs into tensors, padded on the right in every dimension."""
    import torch

    return {key: torch.from_numpy(x) for key, x in pad_arrays(rows, pad_token_id).items()}


def pad_arrays(rows: Sequence[Mapping[str, Any]], pad_token_id: int) -> Arrays:
    """Likewise into arrays."""
    fills = {"input_ids": pad_token_id, "labels": IGNORE}
    batch = {key: _pad([row[key] for row in rows], fills.get(key, 0)) for key in rows[0]}
    batch["attention_mask"] = _pad([[1] * len(row["input_ids"]) for row in rows], 0)
    return batch


def _pad(values: Sequence[Any], fill: int) -> np.ndarray:
    arrays = [np.asarray(value) for value in values]
    shape = np.max([array.shape for array in arrays], axis=0)
    padded = np.full((len(arrays), *shape), fill, dtype=np.int64)
    for row, array in enumerate(arrays):
        corner: tuple[Any, ...] = row, *map(slice, array.shape)
        padded[corner] = array
    return padded
