"""The words by which a mention and a topic are compared."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..data.sentences import Sentences

MOST_CHARACTERS = 300


class Topic(NamedTuple):
    """A subject that mentions are gathered under. Its name is enough.

    Attributes:
        name: What reports call it.
        description: What belongs to it. Each part between commas counts by itself.
        examples: Words or sentences that belong to it.
    """

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()

    @property
    def words(self) -> list[str]:
        """Those of its name, which may be a category such as "FOOD#STYLE_OPTIONS"."""
        return re.findall(r"[^\W_]+", self.name.lower())

    @property
    def phrases(self) -> list[str]:
        """Everything that is known of it."""
        parts = (part.strip() for part in self.description.split(","))
        return [" ".join(self.words) or self.name, *filter(None, parts), *self.examples]


class Wording(NamedTuple):
    """A mention in words. It is matched by the mean of their vectors."""

    phrase: str
    """Its terms, or its clause where one of them is missing."""
    subject: str
    """Its aspect, or its sentence where it names none."""
    sentence: str


def wordings(record: Mapping[str, Any]) -> Iterator[Wording]:
    """One for each mention."""
    sentences = Sentences(record["text"])
    for mention in record["mentions"]:
        aspect, opinion = mention["aspect"], mention.get("opinion")
        stated = None if mention.get("opinion_implied") else opinion
        if aspect and stated:
            phrase = f"{stated['text']} {aspect['text']}"
        elif term := aspect or stated:
            phrase = sentences.clause_around(term["start"], term["end"])
        else:
            phrase = (opinion or record)["text"]
        sentence = sentences.around(span["start"]) if (span := aspect or opinion) else phrase
        subject = aspect["text"] if aspect else stated and sentence
        yield Wording(_tidy(phrase), _tidy(subject or phrase), _tidy(sentence))


def topics_of(mention: Mapping[str, Any]) -> list[str]:
    """The topics that a mention has, or is labelled with."""
    return [mention["topic"], *(mention.get("more_topics") or ())] if mention.get("topic") else []


def encodable(text: str) -> str:
    """With "?" for half an emoji, which neither the tokenizer nor a file takes."""
    return text.encode(errors="replace").decode()


def _tidy(phrase: str) -> str:
    return " ".join(encodable(phrase[:MOST_CHARACTERS]).split())
