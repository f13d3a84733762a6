"""Synthetic training sentences, from the patterns in recipes/synthetic.toml."""

import random
import re
import tomllib
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from spectral_absa.data.records import Record, parse_record

PATTERNS = Path(__file__).parent / "recipes/synthetic.toml"
SENTIMENTS = {"+": "positive", "-": "negative"}


def make_sentences(count: int, seed: int = 0) -> list[Record]:
    """Up to `count` distinct sentences, of each kind by its share."""
    grammar, chance = tomllib.loads(PATTERNS.read_text("utf-8")), random.Random(seed)
    kinds, businesses = [*grammar["kinds"].values()], [*grammar["businesses"].values()]
    records = {}
    for kind in chance.choices(kinds, [kind["share"] for kind in kinds], k=count):
        words = grammar["words"] | chance.choice(businesses)
        marked = fill(chance.choice(kind["patterns"]), words, chance)
        record = read_marks(_case(chance)(marked))
        records[record["text"]] = record
    return list(records.values())


def fill(pattern: str, words: dict[str, list[str]], chance: random.Random) -> str:
    """Replace each $name, without drawing the same entry twice while others are left."""
    used: set[str] = set()

    def draw(match: re.Match[str]) -> str:
        entries = words[match[1]]
        entry = chance.choice([x for x in entries if x not in used or "$" in x] or entries)
        used.add(entry)
        return entry

    while "$" in pattern:
        pattern = re.sub(r"\$([a-z_]+)", draw, pattern)
    return pattern


def read_marks(marked: str) -> Record:
    """The record of a text such as "<- the [soup] was {cold}>"."""
    text, mentions = "", []
    terms: dict[str, list[Any]] = {}
    for piece in re.split(r"(<[+-] |[][{}>])", marked):
        if piece.startswith("<"):
            sentiment, clause_start, terms = SENTIMENTS[piece[1]], len(text), {"]": [], "}": []}
        elif piece in ("[", "{"):
            start = len(text)
        elif piece in ("]", "}"):
            terms[piece].append({"start": start, "end": len(text)})
        elif piece == ">":
            clause = {"start": clause_start, "end": len(text)}
            label = {"sentiment": sentiment, "opinion_implied": not terms["}"]}
            pairs = product(terms["]"] or [None], terms["}"] or [clause])
            mentions += [{"aspect": aspect, "opinion": x, **label} for aspect, x in pairs]
        else:
            text += piece
    return parse_record({"text": text, "mentions": mentions})


def _case(chance: random.Random) -> Callable[[str], str]:
    def sentence(text: str) -> str:
        return re.sub("[A-Za-z]", lambda letter: letter[0].upper(), text, count=1)

    def terms(text: str) -> str:
        return re.sub(r"(?<=[\[{])[a-z]", lambda letter: letter[0].upper(), sentence(text))

    return chance.choices([sentence, str.lower, terms], [16, 2, 2])[0]
