"""What the statement encoder is tuned on: statements, business by business.

made_up/ holds made-up statements, in which {name} and {brand} stand for names. labelled/ groups
the clauses of public reviews, which it gives by their digests. A language model wrote both. The
benchmarks with categories bring topics that people labelled.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from public_clauses import clauses_in, digest, texts_of

from spectral_absa.data.readers import read_records
from spectral_absa.topics.clauses import clauses_of

HERE = Path(__file__).parent
DEV = ("evernote", "netflix", "oats-foods", "cinema", "care-home", "power-drill", "parcel-courier")
"""Businesses that choose the thresholds, and are never trained on."""
CATEGORIES = (
    *("oats-hotels", "memd-hotels", "memd-restaurants", "acos-restaurants"),
    *("memd-laptops", "memd-clothing", "memd-books", "phones"),
)
REPORTED = ("oats-hotels", "acos-restaurants", "semeval16-restaurants")
OVERALL = "Overall"
WHOLES = {"hotel", "restaurant", "laptop", "book", "clothing", "shoes", "top", "bottom"}
"""Entities of a category that stand for the product itself, so that the attribute is the topic."""
NOT_SUBJECTS = {"general", "overall", "miscellaneous", "none", "buyer attitude", "pair"}


@dataclass(frozen=True)
class Example:
    text: str
    topics: tuple[str, ...]
    point: str | None = None
    """Its key point's title; "" if it makes a point of its own; None if that isn't known."""
    sentiment: str | None = None
    is_vague: bool | None = None
    is_title: bool = False


@dataclass
class Business:
    name: str
    examples: list[Example]
    aliases: dict[str, list[str]]
    """For each topic, the names that it may go by."""
    is_made_up: bool = False


def read_businesses(data: Path) -> Iterator[Business]:
    for file in sorted(HERE.glob("made_up/*.toml")):
        yield _from_file(file, None)
    for file in sorted(HERE.glob("labelled/*.toml")):
        if not file.stem.endswith("-reviews"):
            clauses = (x for text in texts_of(file.stem, data) for x in clauses_in(text))
            yield _from_file(file, {digest(clause): clause for clause in clauses})
    yield from map(_from_categories, CATEGORIES)


def labelled_reviews(name: str, data: Path) -> list[Example]:
    """Whole reviews of an app, each with its main complaint."""
    texts = (" ".join(text.split()) for text in texts_of(name, data))
    business = _from_file(HERE / f"labelled/{name}-reviews.toml", {digest(x): x for x in texts})
    return [example for example in business.examples if not example.is_title]


def reported_sentences(data: Path) -> set[str]:
    """The keys of all the sentences, and their clauses, that a figure is reported on."""
    texts = [x["text"] for name in REPORTED for x in read_records(name, "test")]
    for file in data.glob("oposum/*.asp"):
        texts += [line.partition("\t")[0] for line in file.read_text("utf-8").splitlines()]
    tables = {"mini-bar/*/*": "data", "patient-survey/*": "FFT answer", "skytrax/*": "content"}
    for pattern, column in tables.items():
        for file in data.glob(f"{pattern}.csv"):
            texts += pd.read_csv(file)[column].dropna().tolist()
    return {key(x) for text in texts for x in (text, *clauses_in(text))}


def key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _from_file(file: Path, texts: dict[str, str] | None) -> Business:
    examples, aliases = [], {}
    for topic, table in tomllib.loads(file.read_text("utf-8")).items():
        aliases[topic] = [topic, *filter(None, table.get("description", "").split(", "))]
        for text in table.get("examples", []):
            text = texts[text] if texts else text
            examples.append(Example(text, (topic,), "", is_vague=topic == OVERALL))
        for title, point in table.get("key_points", {}).items():
            labels = (topic,), title, point["sentiment"], False
            examples += [Example(texts[x] if texts else x, *labels) for x in point["examples"]]
            examples.append(Example(title, *labels, is_title=True))
    return Business(file.stem, examples, aliases, is_made_up=texts is None)


def _from_categories(name: str) -> Business:
    examples = {}
    for record in read_records(name, "train"):
        for mention, clause in zip(record["mentions"], clauses_of(record), strict=True):
            if clause and mention.get("topic") and len(clause.split()) <= 24:
                examples[clause] = Example(clause, _subjects(mention["topic"]))
    aliases = {topic: [topic] for example in examples.values() for topic in example.topics}
    return Business(f"{name} categories", list(examples.values()), aliases)


def _subjects(category: str) -> tuple[str, ...]:
    """ "FOOD#PRICES" is about Food and about Prices, and "HOTEL#GENERAL" about the whole."""
    parts = [part.replace("_", " ") for part in category.lower().split("#")]
    subjects = [part.capitalize() for part in parts if part not in WHOLES | NOT_SUBJECTS]
    return tuple(subjects) if subjects and parts[0] not in NOT_SUBJECTS else (OVERALL,)
