"""A set of topics: where it comes from, and giving mentions their topics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Union

from ..data.language import looks_foreign
from ..data.records import parse_records
from ..models.translations import find_original
from .discovery import discover_topics, with_aspects
from .encoder import ENCODER, MULTILINGUAL_ENCODER
from .files import READY, read_topics, write_topics
from .matching import Matcher
from .phrases import Topic, Wording, topics_of, wordings

TopicsSource = Union["Topics", str, PathLike[str], Iterable[str | Topic]]
Records = Iterable[Mapping[str, Any]]

FEW_EXAMPLES = 10
MANY_EXAMPLES = 500
"""In a whole set."""
ENOUGH_ENGLISH = 0.3
"""With this share of English texts, topics are discovered in those, and so get English names."""
OVERALL = "overall"
_SYNONYMS = dict.fromkeys(["general", "whole", "restaurant", "hotel", "product", "app"], OVERALL)
_SYNONYMS |= {"ambience": "atmosphere", "ambiance": "atmosphere", "luggage": "baggage"}
_SYNONYMS |= {"staff": "service", "value": "price", "cost": "price", "catering": "food"}


class Topics:
    """A set of topics, to which mentions are matched by their meaning.

    Args:
        topics: Names, or `Topic`s with a description and examples.
        encoder: A sentence-transformers model. The default gives way to a multilingual one where a
            text, or the set itself, isn't in English.
    """

    def __init__(self, topics: Iterable[str | Topic], encoder: str = ENCODER) -> None:
        self.topics = tuple(Topic(x.strip()) if isinstance(x, str) else x for x in topics)
        self.encoder = encoder
        self._matchers: dict[str, Matcher] = {}
        if not self.names or not all(self.names) or len(set(self.names)) < len(self.names):
            raise ValueError(f"`topics` needs distinct names that aren't empty, not {self.names}")

    def __iter__(self) -> Iterator[Topic]:
        return iter(self.topics)

    def __len__(self) -> int:
        return len(self.topics)

    def __repr__(self) -> str:
        return f"Topics({self.names})"

    @property
    def names(self) -> list[str]:
        """In their order."""
        return [topic.name for topic in self.topics]

    @classmethod
    def of(cls, source: TopicsSource) -> "Topics":
        """The topics that a list, a path, a ready set's name, or names between commas stand for."""
        if isinstance(source, Topics):
            return source
        if not isinstance(source, str | PathLike):
            return cls(source)
        if source == "auto":
            raise ValueError("'auto' needs results to discover topics in; see Topics.discover")
        is_file = str(source).lower().endswith(".toml") or (
            "," not in str(source) and Path(source).is_file()
        )
        if isinstance(source, PathLike) or is_file or source in ready_sets():
            return cls.load(source)
        return cls(name for name in source.split(",") if name.strip())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Topics":
        """Read a TOML file, or the ready set of this name."""
        return cls(read_topics(READY / f"{path}.toml" if path in ready_sets() else Path(path)))

    @classmethod
    def discover(cls, records: Records, most: int = 25, encoder: str = ENCODER) -> "Topics":
        """Find topics in records that were analysed already.

        Args:
            records: With their mentions.
            most: The number of topics. One of them gathers remarks on the whole.
            encoder: A sentence-transformers model.
        """
        named = [record for record in records if with_aspects([record])]
        if not named:
            raise ValueError("the results name no aspect, so there are no topics to discover")
        english = [record for record in named if not _is_foreign(record)]
        if encoder == ENCODER and len(english) < ENOUGH_ENGLISH * len(named):
            encoder = MULTILINGUAL_ENCODER
        found = discover_topics(
            with_aspects(english if encoder == ENCODER else named), most - 1, encoder
        )
        overall = Topic(OVERALL.title(), examples=tuple(_glossary()[OVERALL]))
        return cls([*(topic for topic in found if topic.name != overall.name), overall], encoder)

    @classmethod
    def from_labels(cls, records: Records) -> "Topics":
        """The topics that labelled mentions have, by their names alone."""
        names = {name for x in records for mention in x["mentions"] for name in topics_of(mention)}
        if not names:
            raise ValueError("no mention has a 'topic' to learn from; add that key or column")
        return cls(sorted(names))

    def learn(self, records: Records) -> "Topics":
        """A set that has each labelled mention as an example of its `topic`, which may be new."""
        labelled = parse_records(records)
        topics = {topic.name.casefold(): topic for topic in (*self.from_labels(labelled), *self)}
        examples = defaultdict(list)
        for record in labelled:
            for mention, wording in zip(record["mentions"], wordings(record), strict=True):
                for name in topics_of(mention):
                    examples[name.casefold()].append(wording.phrase)
        order = dict.fromkeys([*map(str.casefold, self.names), *topics])
        learned = (
            topics[key]._replace(
                examples=tuple(dict.fromkeys([*topics[key].examples, *examples[key]]))
            )
            for key in order
        )
        return Topics(learned, self.encoder)

    def assign(self, records: Records) -> list[dict[str, Any]]:
        """Copies of the records in which each mention has a `topic`: a name, or None."""
        assigned: list[dict[str, Any]] = []
        records = iter(records)
        while chunk := list(islice(records, 4096)):
            encoders = [self._encoder_for(record) for record in chunk]
            asked: dict[str, list[Wording]] = defaultdict(list)
            for record, encoder in zip(chunk, encoders, strict=True):
                asked[encoder] += wordings(record)
            names = {encoder: iter(self._matcher(encoder)(own)) for encoder, own in asked.items()}
            assigned += [
                {**record, "mentions": [_with_topic(m, next(names[x])) for m in record["mentions"]]}
                for record, x in zip(chunk, encoders, strict=True)
            ]
        return assigned

    def save(self, path: str | PathLike[str]) -> None:
        """Write a TOML file, to be edited by hand and read by `load`."""
        write_topics(self.topics, Path(path))

    def _encoder_for(self, record: Mapping[str, Any]) -> str:
        if self.encoder != ENCODER:
            return self.encoder
        is_foreign = self._is_foreign or (record["mentions"] and _is_foreign(record))
        return MULTILINGUAL_ENCODER if is_foreign else ENCODER

    @cached_property
    def _is_foreign(self) -> bool:
        return looks_foreign(", ".join(x for topic in self for x in topic.phrases[:3]))

    def _matcher(self, encoder: str) -> Matcher:
        if encoder not in self._matchers:
            examples = sum(len(topic.examples) for topic in self)
            self._matchers[encoder] = Matcher(self._phrases(), encoder, examples >= MANY_EXAMPLES)
        return self._matchers[encoder]

    def _phrases(self) -> dict[str | None, list[str]]:
        """A name that the ready sets know borrows their words. So does "none", for "Loved it"."""
        phrases: dict[str | None, list[str]] = {}
        for topic in self.topics:
            borrowed = [x for word in sorted(_meanings(topic)) for x in _glossary().get(word, ())]
            phrases[topic.name] = topic.phrases + (
                [] if len(topic.examples) > FEW_EXAMPLES else borrowed
            )
        if not any(
            OVERALL in _meanings(topic) or len(topic.examples) > FEW_EXAMPLES for topic in self
        ):
            phrases[None] = _glossary()[OVERALL]
        return phrases


def ready_sets() -> list[str]:
    """The names of the sets of topics that come with the package."""
    return sorted(file.stem for file in READY.glob("*.toml"))


def _is_foreign(record: Mapping[str, Any]) -> bool:
    """A text too short to tell goes by its `language`, which may also be a user's own column."""
    code = record.get("language")
    is_marked = isinstance(code, str) and len(code) == 2 and code.lower() != "en"
    return looks_foreign(record["text"]) or (is_marked and not find_original(record["text"]))


def _with_topic(mention: Mapping[str, Any], topic: str | None) -> dict[str, Any]:
    return {key: value for key, value in mention.items() if key != "more_topics"} | {"topic": topic}


def _meanings(topic: Topic) -> set[str]:
    """A name's words, as the glossary has them. In "HOTEL#PRICES" the hotel isn't the whole."""
    singulars = (word if word.endswith("ss") else word.removesuffix("s") for word in topic.words)
    meanings = {_SYNONYMS.get(word, word) for word in singulars}
    return meanings - {OVERALL} or meanings


@cache
def _glossary() -> dict[str, list[str]]:
    """What the ready sets know of each name of one word."""
    known: dict[str, dict[str, None]] = defaultdict(dict)
    for topic in (topic for name in ready_sets() for topic in Topics.load(name)):
        if len(topic.words) == 1:
            known[_meanings(topic).pop()] |= dict.fromkeys(topic.phrases)
    return {word: list(phrases) for word, phrases in known.items()}
