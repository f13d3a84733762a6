"""Synthetic training sentences, from the patterns in recipes/synthetic.toml."""

import random
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

from marks import read_marks

from spectral_absa.data.records import Record

PATTERNS = Path(__file__).parent / "recipes/synthetic.toml"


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


def _case(chance: random.Random) -> Callable[[str], str]:
    def sentence(text: str) -> str:
        return re.sub("[A-Za-z]", lambda letter: letter[0].upper(), text, count=1)

    def terms(text: str) -> str:
        return re.sub(r"(?<=[\[{])[a-z]", lambda letter: letter[0].upper(), sentence(text))

    return chance.choices([sentence, str.lower, terms], [16, 2, 2])[0]
