"""Sentences with their labels written into them, as marked/README.md describes."""

import re
from itertools import product
from typing import Any

from spectral_absa.data.records import Record, parse_record

MARK = re.compile(r"(<[-+?] |[][{}>])")
LABELS: dict[str, dict[str, Any]] = {
    "+": {"sentiment": "positive"},
    "-": {"sentiment": "negative"},
    "?": {"sentiment": "negative", "request": True},
}


def read_marks(marked: str) -> Record:
    """The record of a text such as "<- the [soup] was {cold}>"."""
    text, mentions = "", []
    terms: dict[str, list[Any]] = {}
    for piece in MARK.split(marked):
        if piece.startswith("<"):
            label, clause_start, terms = LABELS[piece[1]], len(text), {"]": [], "}": []}
        elif piece in ("[", "{"):
            start = len(text)
        elif piece in ("]", "}"):
            terms[piece].append({"start": start, "end": len(text)})
        elif piece == ">":
            clause = {"start": clause_start, "end": len(text)}
            own = label | {"opinion_implied": not terms["}"]}
            pairs = product(terms["]"] or [None], terms["}"] or [clause])
            mentions += [{"aspect": aspect, "opinion": x, **own} for aspect, x in pairs]
        else:
            text += piece
    return parse_record({"text": text, "mentions": mentions})


def without_text(marked: str) -> str:
    """The marks alone, with the length of each run of text in its place: "<- 4[4]5{4}>"."""
    return "".join(x if MARK.match(x) or not x else str(len(x)) for x in MARK.split(marked))


def with_text(marks: str, text: str) -> str:
    """Undo `without_text`."""
    letters = iter(text)
    return re.sub(r"\d+", lambda run: "".join(next(letters) for _ in range(int(run[0]))), marks)
