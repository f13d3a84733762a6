"""Which spellings of a term count as one."""

import html
import unicodedata
from collections import defaultdict
from collections.abc import Container, Mapping
from typing import Any

WHOLE = "(the whole)"
"""What mentions with an implicit aspect are counted under."""

_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "fe"), ("ves", "f"), ("men", "man")]
_ENDINGS += [("mice", "mouse"), ("feet", "foot"), ("teeth", "tooth"), ("children", "child")]


def term_key(span: Mapping[str, Any] | None) -> str:
    text = unicodedata.normalize("NFC", html.unescape(span["text"])) if span else ""
    return " ".join(text.lower().replace("\u2019", "'").split())


def merge_plurals(counts: Mapping[str, int]) -> dict[str, str]:
    """Each term's name: the commonest of its singular and plural.

    A plural joins a singular only if that occurs too, so "fries" and "lens" stay as they are.
    """
    families = defaultdict(list)
    for term in counts:
        families[_singular(term, counts)].append(term)
    return {
        term: max(family, key=lambda member: (counts[member], member == singular))
        for singular, family in families.items()
        for term in family
    }


def _singular(term: str, known: Container[str]) -> str:
    for plural, singular in _ENDINGS:
        stem = term.removesuffix(plural)
        fits = plural != "es" or stem.endswith(("s", "x", "z", "ch", "sh", "o"))
        if stem != term and fits and not term.endswith("ss") and stem + singular in known:
            return stem + singular
    return term
