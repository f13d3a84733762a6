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


def mention_phrases(record: Mapping[str, Any]) -> Iterator[str]:
    """For each mention its terms, or its clause where those say too little."""
    sentences = Sentences(record["text"])
    for mention in record["mentions"]:
        aspect, opinion = mention["aspect"], mention.get("opinion")
        if aspect and opinion and not mention.get("opinion_implied"):
            phrase = f"{opinion['text']} {aspect['text']}"
        elif aspect:
            phrase = aspect["text"]
        elif opinion:
            implied = mention.get("opinion_implied")
            phrase = (
                opinion["text"]
                if implied
                else sentences.clause_around(opinion["start"], opinion["end"])
            )
        else:
            phrase = record["text"]
        yield " ".join(phrase[:MOST_CHARACTERS].encode(errors="replace").decode().split())


def topics_of(mention: Mapping[str, Any]) -> list[str]:
    """The topics that a mention has, or is labelled with."""
    return [mention["topic"], *(mention.get("more_topics") or ())] if mention.get("topic") else []
