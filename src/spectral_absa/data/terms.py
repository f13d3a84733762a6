"""Which spellings of a term count as one, and which way a label leans."""

import html
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from typing import Any

import simplemma

WHOLE = "(the whole)"
"""What mentions with an implicit aspect are counted under."""


def term_key(span: Mapping[str, Any] | None) -> str:
    """A term in lower case and plain spelling, or "" for none."""
    text = unicodedata.normalize("NFC", html.unescape(span["text"])) if span else ""
    text = text.encode(errors="replace").decode()  # a data frame can't hold half an emoji
    return " ".join(text.replace("İ", "i").lower().replace("\u2019", "'").split())


def aspect_key(mention: Mapping[str, Any]) -> str:
    """As `term_key`, but `WHOLE` for an implicit aspect."""
    return term_key(mention["aspect"]) or WHOLE


def opinion_key(mention: Mapping[str, Any]) -> str:
    """As `term_key`. The clause of an implied opinion is no term."""
    return "" if mention.get("opinion_implied") else term_key(mention.get("opinion"))


def polarity(label: str) -> int:
    """1, -1 or 0, by whether a label has "pos" or "neg" in its name."""
    return ("pos" in label.casefold()) - ("neg" in label.casefold())


def sorted_labels(labels: Iterable[str]) -> list[str]:
    """Each label once, from positive to negative."""
    return sorted(set(labels), key=lambda label: (-polarity(label), label))


def merge_plurals(counts: Mapping[str, int]) -> dict[str, str]:
    """Each term's name: the commonest of its singular and plural, written as one word or as two.

    A plural joins a singular only if that occurs too, so "fries" and "lens" stay as they are.
    """
    known, families = set(map(_joined, counts)), defaultdict(list)
    for term in counts:
        families[_singular(term, known)].append(term)
    return {
        term: max(family, key=lambda member: (counts[member], _joined(member) == singular))
        for singular, family in families.items()
        for term in family
    }


def _joined(term: str) -> str:
    return term.replace(" ", "").replace("-", "").replace("\u0131", "i")  # Turkish: I is either


def _singular(term: str, known: Container[str]) -> str:
    before, _, last = term.rpartition(" ")
    if not last or last.endswith(("ing", "ed", "er", "est")):  # "seating" is no plural of "seat"
        return _joined(term)
    forms = (
        simplemma.lemmatize(last, "en").lower(),
        last if last.endswith("ss") else last.removesuffix("s"),
    )
    singulars = (_joined(before + form) for form in forms if form != last)
    return next((singular for singular in singulars if singular in known), _joined(term))
