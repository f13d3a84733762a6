"""Scraped reviews that start with their own teaser: the first words, cut off, and then all.

Only letters and digits are compared, since a teaser often loses its breaks and markup.
"""

import re
from os.path import commonprefix

from .sentences import Offsets, unescape_breaks

SHORTEST_TEASER, SHORTEST_BEFORE_LINK = 12, 24
"""Letters. Anyone may start two sentences alike, so with other words between it takes more."""
LONGEST_TEASER, LONGEST_LINK = 1000, 24
"""Letters. A link is "Read more" in any language."""

_LETTER_OR_MARKUP = re.compile(r"(\w)|</?\w{1,8} ?/?>|&#?\w{2,8};")
_TITLE_LINE = re.compile(r"\s*.*\n")
_ELLIPSIS = re.compile(r"\.{2,}|…")
_SENTENCE_END = re.compile(r"[.!?]\s|[。\uff01\uff1f।؟]")
_BEFORE_LINK = re.compile(r"\.\.|[…\n(\[]")


def find_teaser(text: str) -> Offsets | None:
    """Where the teaser is, with any link after it. It may stand under a title."""
    text = unescape_breaks(text)
    title = _TITLE_LINE.match(text)
    for start in [0, title.end()] if title else [0]:
        if length := _teaser_length(text[start:]):
            return start, start + length
    return None


def _teaser_length(text: str) -> int:
    """The characters before the text starts again, or 0."""
    letters = "".join(_LETTER_OR_MARKUP.findall(text))
    opening, again = letters[:SHORTEST_TEASER], SHORTEST_TEASER - 1
    places: list[int] = []
    while (again := letters.find(opening, again + 1, LONGEST_TEASER)) > 0:
        places = places or [x.start() for x in _LETTER_OR_MARKUP.finditer(text) if x[1]]
        repeated = len(commonprefix([letters, letters[again:]]))  # noqa: RUF071
        if repeated >= 2 * again:  # three times is a refrain
            return 0
        if repeated >= again or _is_link(text, places, repeated, again):
            opening_marks = text[: places[0]].lstrip()
            return len(text[: places[again]].removesuffix(opening_marks))
    return 0


def _is_link(text: str, places: list[int], first: int, end: int) -> bool:
    """Whether letters `first` to `end`, which alone aren't repeated, are a link's and no writer's.

    They are few and end no sentence. They are set off, or else follow a whole repeated sentence.
    """
    if first < SHORTEST_BEFORE_LINK or end - first > LONGEST_LINK:
        return False
    if _SENTENCE_END.search(_ELLIPSIS.sub("", text[places[first] : places[end]])):
        return False
    seam = text[places[first - 4] : places[first]]  # a link's first letters may match by chance
    return bool(_BEFORE_LINK.search(seam) or _SENTENCE_END.search(text, 0, places[first]))
