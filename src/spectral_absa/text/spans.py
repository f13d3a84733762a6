"""Spans of a text: the shape they have in records, and how users name them."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, TypedDict

from .sentences import LETTER, Offsets

_PLURAL_ENDINGS = [
    ("(?<=[^aeiou])y$", "ies"),
    ("fe?$", "ves"),
    ("(?<=[^aeiou]o)$", "es"),
    ("man$", "men"),
]
_is_letter = re.compile(LETTER).match  # too large to compile into each term's pattern


class Span(TypedDict):
    """Characters `start` to `end` (exclusive) of a text."""

    text: str
    start: int
    end: int


def make_span(text: str, start: int, end: int) -> Span:
    """The span of these characters."""
    return {"text": text[start:end], "start": start, "end": end}


def text_order(mention: Mapping[str, Any]) -> list[int]:
    """The key that sorts mentions, in predictions and labelled data alike."""
    return [span["start"] for span in (mention["aspect"], mention["opinion"]) if span]


def find_term(text: str, term: str) -> list[Offsets]:
    """Every occurrence of `term` as whole words, whatever its letter case and spacing.

    In a script without spaces any substring counts.
    """
    if not term.strip():
        raise ValueError("a term is empty")
    term = unicodedata.normalize("NFC", term.strip())
    spelled = r"\s+".join("".join(map(_spellings, word)) for word in term.split())
    pattern, found, position = re.compile(spelled, re.IGNORECASE), [], 0
    while match := pattern.search(text, position):
        start, end = match.span()
        joins_before = start > 0 and _is_letter(term, 0) and _is_letter(text, start - 1)
        joins_after = _is_letter(term, len(term) - 1) and _is_letter(text, end)
        if joins_before or joins_after:
            position = start + 1
        else:
            found.append((start, end))
            position = end
    return found


def check_offsets(text: str, span: Mapping[str, Any]) -> Offsets:
    """The offsets of a span that a user gave, once they are known to fit `text`."""
    start, end = read_offset(span, "start"), read_offset(span, "end")
    if not 0 <= start < end <= len(text):
        raise ValueError(f"offsets {start}..{end} don't fit a text of {len(text)} characters")
    if span.get("text") is not None and str(span["text"]).lower() != text[start:end].lower():
        raise ValueError(f"offsets {start}..{end} hold {text[start:end]!r}, not {span['text']!r}")
    if text[start:end].isspace():
        raise ValueError(f"offsets {start}..{end} hold only white space")
    return start, end


def locate(text: str, span: object) -> list[Offsets]:
    """Where a span is: one place if it has offsets, every occurrence if it is a string."""
    if isinstance(span, Mapping):
        if span.get("start") is not None or span.get("end") is not None or "text" not in span:
            return [check_offsets(text, span)]
        span = span["text"]
    if not isinstance(span, str):
        raise ValueError(f"a span is a string or has 'start' and 'end', but got {span!r}")
    if found := find_term(text, span):
        return found
    raise ValueError(f"{span!r} is not in the text as whole words; check it, or give its offsets")


def find_aspect(text: str, term: str) -> list[Offsets]:
    """As `find_term`, and with the term's regular English plurals."""
    word = term.strip()
    plurals = [f"{word}es" if re.search("(?i)(s|x|z|ch|sh)$", word) else f"{word}s"]
    plurals += [re.sub(end, plural, word, flags=re.IGNORECASE) for end, plural in _PLURAL_ENDINGS]
    forms = {term, *plurals} if word[-1:].isascii() and word[-1:].isalpha() else {term}
    return sorted({span for form in forms for span in find_term(text, form)})


def locate_aspect(text: str, aspect: object) -> list[Offsets]:
    """Where an aspect that was asked about is: as it is spelled, or else in the plural."""
    if not isinstance(aspect, str):
        return locate(text, aspect)
    if found := find_term(text, aspect) or find_aspect(text, aspect):
        return found
    raise ValueError(
        f"{aspect!r} is not in the text as whole words; check it, or give its offsets. "
        'For a subject that a text needn\'t name, use topics: load("triplets", topics=[...])'
    )


def read_offset(span: Mapping[str, Any], side: str) -> int:
    """Tables give offsets as "4", and as 4.0 if their column has gaps."""
    if match := re.fullmatch(r"\s*(-?\d+)(\.0*)?\s*", str(span.get(side))):
        return int(match[1])
    raise ValueError(f"the span {dict(span)} needs whole numbers 'start' and 'end'")


def _spellings(character: str) -> str:
    if character in "'\u2019":
        return "['\u2019]"
    forms = dict.fromkeys([character, unicodedata.normalize("NFD", character)])
    return f"(?:{'|'.join(map(re.escape, forms))})"
