"""What a set of topics holds."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

OVERALL = "Overall"
"""The topic that discovery gives to vague remarks."""
OTHER = "Other"
"""The one that it gives to key points that fit no other."""
SENTIMENTS = {"negative": -1, "positive": 1}
"""Those that a key point may have, with their polarities."""


class KeyPoint(NamedTuple):
    """One thing that many reviews say. For a complaint its title is enough.

    Attributes:
        title: What reports call it, such as "The room was noisy".
        sentiment: "negative" or "positive".
        examples: Statements that say it.
        excluded: Statements that don't, however near they are.
    """

    title: str
    sentiment: str = "negative"
    examples: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    @property
    def phrases(self) -> list[str]:
        """Everything that is known of it."""
        return list(dict.fromkeys([self.title, *self.examples]))


class Topic(NamedTuple):
    """A subject that mentions are gathered under. Its name is enough.

    Attributes:
        name: What reports call it.
        description: What belongs to it. Each part between commas counts by itself.
        examples: Words or sentences that belong to it.
        key_points: The things that many reviews say of it.
        excluded: Statements that don't belong to it, however near they are.
    """

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    key_points: tuple[KeyPoint, ...] = ()
    excluded: tuple[str, ...] = ()

    @property
    def phrases(self) -> list[str]:
        """Everything that is known of it. A name may be a category, as "FOOD#STYLE_OPTIONS" is."""
        name = re.sub("[#_]", " ", self.name.lower())
        parts = filter(None, (part.strip() for part in self.description.split(",")))
        said = (phrase for point in self.key_points for phrase in point.phrases)
        return list(dict.fromkeys([name, *parts, *self.examples, *said]))


def general_last(topics: Iterable[Topic]) -> list[Topic]:
    """In their order, but with Other and then Overall at the end."""
    return sorted(topics, key=lambda topic: (topic.name == OVERALL, topic.name == OTHER))


def topics_of(mention: Mapping[str, Any]) -> list[str]:
    """The topics that a mention has, or is labelled with."""
    return [mention["topic"], *(mention.get("more_topics") or ())] if mention.get("topic") else []
