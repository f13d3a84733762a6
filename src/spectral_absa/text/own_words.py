"""The part of a text that a model reads: what its writer says, once."""

from collections.abc import Iterable
from typing import Final

from .mail import find_quoted_mail
from .sentences import Offsets
from .teasers import find_teaser
from .translations import without_original

TEXT_RULES: Final = 3
"""The latest version of the rules for reading raw text."""


def own_words(text: str, rules: int = TEXT_RULES) -> str:
    """The text with spaces in the place of all that isn't read, so that offsets hold.

    Args:
        rules: A config's `text_rules`. From 2 on a translation's original is left out, and from 3
            on quoted mail and a teaser.
    """
    text = without_original(text) if rules > 1 else text
    return without_copies(text, rules)


def without_copies(text: str, rules: int = TEXT_RULES) -> str:
    """Likewise, but with a translation's original."""
    if rules < 3:
        return text
    text = _blanked(text, find_quoted_mail(text))
    return _blanked(text, filter(None, [find_teaser(text)]))


def _blanked(text: str, spans: Iterable[Offsets]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], " " * (end - start)]
        position = end
    return "".join(parts) + text[position:]
