"""What a set of topics says of particular statements, which overrules their meaning."""

from base64 import urlsafe_b64encode
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from .entries import KeyPoint, Topic

Labels = dict[str, str | None]
"""A statement's `topic`, and its `key_point` if the set has any."""


class Counted(NamedTuple):
    """Where a report counted its statements: under each name, their fingerprints between spaces.

    Attributes:
        key_points: By title.
        topics: Of the statements that don't have their key point's. The name "" stands for none.
    """

    key_points: Mapping[str, str] = {}
    topics: Mapping[str, str] = {}


def statement_fingerprint(text: str, polarity: int) -> str:
    """Eight characters that stand for a statement, in any letter case."""
    key = f"{polarity} {text.casefold()}".encode(errors="replace")
    return urlsafe_b64encode(blake2b(key, digest_size=6).digest()).decode()


class Corrections:
    """Keeps statements where they were counted, and out of what excludes them.

    An edit that was made after the count wins: an example, a new name, or a name that is gone.
    """

    def __init__(self, topics: Sequence[Topic], counted: Counted) -> None:
        points = [point for topic in topics for point in topic.key_points]
        self.homes = {point.title: topic.name for topic in topics for point in topic.key_points}
        self.names = {"", *(topic.name for topic in topics)}
        self.new_titles = self.homes.keys() - counted.key_points.keys()
        self.new_names = self.names - {"", *counted.topics}
        self.title_of, self.name_of = _inverted(counted.key_points), _inverted(counted.topics)
        self.examples = {(x.title, text.casefold()) for x in points for text in x.examples}
        self.excluded = {"topic": _exclusions(topics), "key_point": _exclusions(points)}

    def __call__(self, matched: Labels, text: str, polarity: int) -> Labels:
        """A statement's labels, given those that its meaning gave it."""
        labels, folded = dict(matched), text.casefold()
        title = matched.get("key_point")
        if title not in self.new_titles and (title, folded) not in self.examples:
            labels |= self._as_counted(statement_fingerprint(text, polarity), matched["topic"])
        is_excluded = {key: (labels[key], folded) in self.excluded[key] for key in matched}
        return {key: None if is_excluded[key] else labels[key] for key in matched}

    def _as_counted(self, fingerprint: str, matched_topic: str | None) -> Labels:
        title, name = self.title_of.get(fingerprint), self.name_of.get(fingerprint)
        if title is not None and title in self.homes:
            topic = name if name in self.names else self.homes[title]
            return {"topic": topic or None, "key_point": title}
        if title is not None or name is None:
            return {}
        stays = name in self.names and matched_topic not in self.new_names
        return {"topic": (name or None) if stays else matched_topic, "key_point": None}


def _inverted(fingerprints: Mapping[str, str]) -> dict[str, str]:
    return {fingerprint: name for name, own in fingerprints.items() for fingerprint in own.split()}


def _exclusions(entries: Sequence[Topic | KeyPoint]) -> set[tuple[str, str]]:
    return {(entry[0], text.casefold()) for entry in entries for text in entry.excluded}
