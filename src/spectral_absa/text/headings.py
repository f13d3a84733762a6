"""A heading such as "Cons:" holds for the lines under it, so each is read with it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .sentences import Word, unescape_breaks

LONGEST_HEADING = 6
_BARE = re.compile(r"pros|cons|(dis)?likes|positives|negatives|the (good|bad)", re.IGNORECASE)
_BREAK = re.compile(r"[\r\n]|<(?:br|/?p|/?li|/?div)\b|[•●▪◦‣]", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|(?:<br\s*/?>\s*){2}", re.IGNORECASE)


def with_headings(text: str, sentences: list[list[Word]]) -> Iterator[tuple[list[Word], int]]:
    """Each sentence after the heading that holds for it, and the number of that heading's words.

    A heading is a short line that ends in a colon. It holds until a blank line, or a line that
    brings its own.
    """
    heading: list[Word] = []
    text, end = unescape_breaks(text), 0
    for number, sentence in enumerate(sentences):
        lines = _lines(text, sentence)
        if not heading and not _is_heading(text, lines[0], end):
            lines = [sentence]  # its breaks only wrap it
        for line in lines:
            is_last = number == len(sentences) - 1 and line is lines[-1]
            under_it = bool(heading) and end == heading[-1].end
            if _is_heading(text, line, end) and not under_it and not is_last:
                heading = line
            else:
                own = any(word.form == ":" for word in line[:LONGEST_HEADING])
                if not under_it and (own or _BLANK_LINE.search(text, end, line[0].start)):
                    heading = []
                yield [*heading, line[0]._replace(spaced=True), *line[1:]], len(heading)
            end = line[-1].end


def _lines(text: str, sentence: list[Word]) -> list[list[Word]]:
    lines = [[sentence[0]]]
    for before, word in pairwise(sentence):
        if _BREAK.search(text, before.end, word.start):
            lines.append([])
        lines[-1].append(word)
    return lines


def _is_heading(text: str, line: list[Word], previous_end: int) -> bool:
    starts_line = not previous_end or _BREAK.search(text, previous_end, line[0].start)
    if not starts_line or len(line) > LONGEST_HEADING:
        return False
    return line[-1].form == ":" or bool(_BARE.fullmatch(" ".join(word.form for word in line)))
