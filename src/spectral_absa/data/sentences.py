"""The sentence around a place in a text, for showing to a reader."""

import re
from bisect import bisect_right

REACH = 150
"""A sentence is cut this many characters to either side, so that one with no end stays short."""

_END = re.compile(r"[.!?]+[\"')]*\s+|[。\uff01\uff1f।؟]|\n\s*")


class Sentences:
    """A text's sentences, by their punctuation alone."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0, *(match.end() for match in _END.finditer(text)), len(text) + 1]

    def around(self, position: int) -> str:
        """The sentence that holds a character."""
        number = bisect_right(self.starts, position)
        start = max(self.starts[number - 1], position - REACH)
        return self.text[start : min(self.starts[number], position + REACH)].strip()
