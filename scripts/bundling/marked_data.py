"""The records of the files in marked/, and the questions that they are read with."""

import random
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from marks import read_marks, with_text
from public_feedback import digest, part_of, training_texts

from spectral_absa.data.records import Record
from spectral_absa.data.splits import sentence_key
from spectral_absa.text.sentences import split_sentences

MARKED = Path(__file__).parent / "marked"
DEV_PARTS = 5
"""Of a hundred."""
OWN_LANGUAGE = 0.7
"""The share of answers in another language whose question is in that language, not in English."""
READINGS = {
    "statements": {"any": ""},
    "topics": {"liked": "+", "disliked": "-", "improve": "?"},
    "comparatives": {"liked": "+", "improve": "?", "none": "?"},
}
"""For a section's lines: each kind of question, and the mark that their clause then takes."""


def marked_names() -> list[str]:
    """Such as "made_up/stories"."""
    return sorted(f"{file.parent.name}/{file.stem}" for file in MARKED.glob("*/*.txt"))


def read_marked(name: str, split: str) -> list[Record]:
    """A file's "train" or "dev" records.

    Each `question` is only a kind and a language, as in "liked:es", for `ask` to fill in.
    """
    records: list[Record] = []
    _, _, language = name.partition("languages/")
    for section, line in _lines(name):
        for kind, mark in READINGS.get(section, {section: ""}).items():
            marked = line.replace("<+ ", f"<{mark} ").replace("<? ", f"<{mark} ") if mark else line
            records.append({**read_marks(marked), "question": f"{kind}:{language}"})
    return [
        x for x in records if (part_of(sentence_key(x["text"])) < DEV_PARTS) == (split == "dev")
    ]


def ask(records: list[Record], share: float, seed: int) -> list[Record]:
    """Draw a question of its kind for each. Of those that fit any, only a `share` gets one."""
    chance, asked = random.Random(seed), []
    for record in records:
        kind, _, language = record.get("question", "any").partition(":")
        questions = _questions(language if language and chance.random() < OWN_LANGUAGE else "en")
        if kind == "any":
            kind = chance.choice(list(questions)) if chance.random() < share else "none"
        question = chance.choice(questions[kind]) if kind != "none" else ""
        asked.append(record | {"question": question})
    return asked


@cache
def _questions(language: str) -> dict[str, list[str]]:
    return tomllib.loads((MARKED / f"questions/{language}.toml").read_text("utf-8"))


def _lines(name: str) -> Iterator[tuple[str, str]]:
    """Each marked sentence, with its section."""
    folder, _, source = name.partition("/")
    sentences = public_sentences(source) if folder == "public" else {}
    for line in filter(None, (MARKED / f"{name}.txt").read_text("utf-8").split("\n")):
        if line.startswith("# "):
            section = line.removeprefix("# ")
        elif folder == "public":
            key, _, marks = line.partition(" ")
            yield section, with_text(marks, sentences[key])
        else:
            yield section, line


@cache
def public_sentences(source: str) -> dict[str, str]:
    """By their digests."""
    texts = training_texts(source)
    found = (text[x[0].start : x[-1].end] for text in texts for x in split_sentences(text))
    return {digest(sentence): sentence for sentence in found}
