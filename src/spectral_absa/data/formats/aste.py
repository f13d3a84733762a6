"""Triplets over words that are split already: ASTE-Data-V1 and V2, and DMASTE."""

import ast
import re
from collections.abc import Container
from contextlib import suppress
from itertools import groupby
from typing import Any

SEPARATOR = "####"
POLARITIES = {"NEG": "negative", "NEU": "neutral", "POS": "positive"}


class SplitText:
    """A text whose words are separated by spaces."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = [match.span() for match in re.finditer(r"\S+", text)]

    def span(self, first: int, last: int) -> dict[str, int]:
        """The offsets of the words `first` to `last`, both included."""
        if not 0 <= first <= last < len(self.words):
            raise ValueError(f"words {first} to {last} don't fit a text of {len(self.words)} words")
        return {"start": self.words[first][0], "end": self.words[last][1]}


def parse_aste(line: str) -> dict[str, Any]:
    """The raw record of a line in any of the three."""
    is_tagged = re.search(rf"{SEPARATOR}[^\s\[]\S*=", line)
    return _parse_tags(line) if is_tagged else _parse_indexes(line)


def _parse_indexes(line: str) -> dict[str, Any]:
    """`words####[([aspect indexes], [opinion indexes], 'POS'), ...]`, with every index listed.

    DMASTE adds `####sub-domain`, and gives a span as `[first, last]`, or `[-1]` if implicit.
    """
    match = re.fullmatch(rf"(.*){SEPARATOR}\s*(\[[^#]*\])\s*({SEPARATOR}.*)?", line)
    if not match:
        raise ValueError(f"expected words{SEPARATOR}[([aspect], [opinion], 'POS'), ...]")
    text, ends_only = SplitText(match[1]), bool(match[3])
    mentions = [
        {
            "aspect": None if aspect == [-1] else _span(text, aspect, ends_only),
            "opinion": _span(text, opinion, ends_only),
            "sentiment": polarity(label),
        }
        for aspect, opinion, label in literal_labels(match[2], "([aspect], [opinion], 'POS')", {3})
    ]
    return {"text": text.text, "mentions": mentions}


def _parse_tags(line: str) -> dict[str, Any]:
    """`words####word=T-POS ...####word=S ...`, in which T goes with S, TT with SS, and so on."""
    sentence, *taggings = line.split(SEPARATOR)
    if len(taggings) != 2:
        raise ValueError(f"expected words{SEPARATOR}aspect tags{SEPARATOR}opinion tags")
    text = SplitText(sentence)
    aspects = _tagged_terms(text, taggings[0], "T+-[A-Z]+")
    opinions = _tagged_terms(text, taggings[1], "S+")
    mentions = []
    for tag, aspect in aspects:
        group, _, label = tag.partition("-")
        partners: list[Any] = [opinion for mark, opinion in opinions if len(mark) == len(group)]
        mentions += [
            {"aspect": aspect, "opinion": opinion, "sentiment": polarity(label)}
            for opinion in partners or [None]
        ]
    groups = {tag.index("-") for tag, _ in aspects}
    unpaired = [opinion for mark, opinion in opinions if len(mark) not in groups]
    return {"text": text.text, "mentions": mentions, "opinions": unpaired}


def _tagged_terms(text: SplitText, tagging: str, pattern: str) -> list[tuple[str, dict[str, int]]]:
    tags = [word.rpartition("=")[2] for word in tagging.split()]
    if len(tags) != len(text.words):
        raise ValueError(f"there are {len(text.words)} words but {len(tags)} tags")
    terms = []
    for tag, run in groupby(range(len(tags)), key=tags.__getitem__):
        if not re.fullmatch(f"O|{pattern}", tag):
            raise ValueError(f"{tag!r} is no tag; expected O, T-POS, TT-NEG, S, SS and the like")
        if tag != "O":
            indexes = list(run)
            terms.append((tag, text.span(indexes[0], indexes[-1])))
    return terms


def polarity(label: object) -> str:
    """The sentiment that "POS", "NEU" or "NEG" stands for."""
    if not isinstance(label, str) or label not in POLARITIES:
        raise ValueError(f"the sentiment {label!r} is none of {', '.join(POLARITIES)}")
    return POLARITIES[label]


def literal_labels(literal: str, form: str, lengths: Container[int]) -> list[Any]:
    """The labels in a Python list, each with one of these `lengths`. `form` shows one to a user."""
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        labels = ast.literal_eval(literal)
        if all(len(label) in lengths for label in labels):
            return labels
    raise ValueError(f"{literal:.60} is no list of {form}")


def _span(text: SplitText, indexes: Any, ends_only: bool) -> dict[str, int]:
    if not (isinstance(indexes, list) and indexes and all(type(i) is int for i in indexes)):
        raise ValueError(f"a term is a list of word indexes, not {indexes!r}")
    span = text.span(indexes[0], indexes[-1])
    if indexes != list(range(indexes[0], indexes[-1] + 1)) and not (
        ends_only and len(indexes) == 2
    ):
        raise ValueError(f"the word indexes {indexes} have a gap; list every word of the term")
    return span
