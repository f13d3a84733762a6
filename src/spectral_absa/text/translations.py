"""Reviews that hold both a translation and its original, as Google's do. They count once."""

import re

from .sentences import Offsets, unescape_breaks

_TRANSLATED = re.compile(
    r"\((?:(?:Translated by|Traducido por|Traducción de|Traduit par|Übersetzt von|Tradotto da"
    r"|Traduzido pelo|Tradução do|Vertaald door) Google|Von Google übersetzt)\)"
)
_ORIGINAL = re.compile(r"\((?:Originale?|Origineel|Texto original|Avis d'origine)\)")
_PARAGRAPH = re.compile(r"\S.*?(?=\n\s*\n|\Z)", re.DOTALL)


def find_original(text: str) -> Offsets | None:
    """Where the original is, after its own mark or else before the translation's.

    It has no more paragraphs than the translation, so a title or another column is no part of it.
    """
    if not (translated := _TRANSLATED.search(text)):
        return None
    text = unescape_breaks(text)
    mark = _ORIGINAL.search(text, translated.end())
    count = len(_paragraphs(text, translated.end(), mark.start() if mark else len(text)))
    if mark:
        own = _paragraphs(text, mark.end(), len(text))[:count]
    else:
        own = _paragraphs(text, 0, translated.start())[-count:]
    return (own[0][0], own[-1][1]) if own and count else None


def without_original(text: str) -> str:
    """The text with spaces in the place of the original and the marks, so that offsets hold."""
    if not _TRANSLATED.search(text):
        return text
    start, end = find_original(text) or (0, 0)
    text = text[:start] + " " * (end - start) + text[end:]
    for mark in _TRANSLATED, _ORIGINAL:
        text = mark.sub(lambda match: " " * len(match[0]), text)
    return text


def _paragraphs(text: str, start: int, end: int) -> list[Offsets]:
    return [match.span() for match in _PARAGRAPH.finditer(text, start, end)]
