"""A set of topics and key points: where it comes from, how it grows, and assigning it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Union

from ..data.records import parse_records
from ..data.views import listed
from ..errors import DataError
from .choosing import file_or_names, find_file
from .clauses import clauses_of
from .corrections import Corrections, Counted
from .entries import OVERALL, SENTIMENTS, KeyPoint, Topic, topics_of
from .extension import extended
from .files import read_topics, ready_files, write_topics
from .matching import Matcher
from .recovery import recovered
from .statements import Statements

TopicsSource = Union["Topics", str, PathLike[str], Iterable[str | Topic]]
Records = Iterable[Mapping[str, Any]]

MOST_TOPICS = 25


class Topics:
    """A set of topics and their key points, to which mentions are matched by their meaning.

    Args:
        topics: Names, or `Topic`s with a description, examples and key points.
        encoder: A sentence-transformers model to use in place of the bundled encoders, for which
            the thresholds were chosen.
        discovered: The key points that discovery has given so far. `extend` doesn't bring back
            those that are gone from the set.
        counted: Where a report counted its statements. They stay there.
    """

    def __init__(
        self,
        topics: Iterable[str | Topic],
        encoder: str | None = None,
        discovered: Iterable[KeyPoint] = (),
        counted: Counted | None = None,
    ) -> None:
        self.topics = tuple(Topic(x.strip()) if isinstance(x, str) else x for x in topics)
        self.encoder, self.discovered = encoder, tuple(discovered)
        self.counted = counted or Counted()
        self._matcher = Matcher(self.topics)
        self._corrected = Corrections(self.topics, self.counted)
        if not self.names or not all(self.names) or len(set(self.names)) < len(self.names):
            raise ValueError(f"`topics` needs distinct names that aren't empty, not {self.names}")
        homes: dict[str, str] = {}
        for topic in self.topics:
            for point in topic.key_points:
                _check_key_point(point, topic.name, homes.get(point.title))
                homes[point.title] = topic.name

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

    @property
    def key_points(self) -> list[KeyPoint]:
        """Those of all the topics."""
        return [point for topic in self.topics for point in topic.key_points]

    @classmethod
    def of(cls, source: TopicsSource) -> "Topics":
        """The topics that a list, a path, a ready set's name, or names between commas stand for."""
        if isinstance(source, Topics):
            return source
        if not isinstance(source, str | PathLike):
            return cls(source)
        meant = file_or_names(source) if isinstance(source, str) else source
        return cls(meant) if isinstance(meant, list) else cls.load(meant)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Topics":
        """Read a TOML file, or the ready set of this name."""
        file = find_file(path)
        topics, discovered, counted = read_topics(file)
        try:
            return cls(topics, discovered=discovered, counted=counted)
        except ValueError as error:
            raise DataError.at(file, error) from None

    @classmethod
    def discover(
        cls, records: Records | Statements, most: int = MOST_TOPICS, encoder: str | None = None
    ) -> "Topics":
        """Find key points in records that were analysed already, and group them into topics.

        Args:
            records: With their mentions.
            most: The number of topics. One of them, Overall, gathers the vague remarks.
            encoder: As for the class.
        """
        return cls([OVERALL], encoder).extend(records, most - 1)

    @classmethod
    def from_labels(cls, records: Records) -> "Topics":
        """The topics that labelled mentions have, by their names alone."""
        names = {name for x in records for mention in x["mentions"] for name in topics_of(mention)}
        if not names:
            raise ValueError("no mention has a 'topic' to learn from; add that key or column")
        return cls(sorted(names))

    @classmethod
    def from_results(cls, records: Records, most: int = MOST_TOPICS) -> "Topics":
        """As `discover`, unless the mentions have key points that it doesn't find again.

        Those were corrected, or have grown by updates. Then the set is made of the mentions' own.
        """
        statements = Statements(list(records))
        mentions = [mention for record in statements.records for mention in record["mentions"]]
        found = cls.discover(statements, most)
        titles = {str(x["key_point"]) for x in mentions if x.get("key_point")}
        if titles <= {point.title for point in found.key_points}:
            return found
        topics = recovered(statements, mentions)
        points = [KeyPoint(*point[:2]) for topic in topics for point in topic.key_points]
        return cls(topics, discovered=points)

    def extend(self, records: Records | Statements, most: int = MOST_TOPICS - 1) -> "Topics":
        """A set with all that this one has, and the further key points that the records make.

        Args:
            records: With their mentions.
            most: The number of new topics, for key points that fit none of these.
        """
        statements = self._statements(records)
        topics = extended(Matcher(self.topics, statements), self.discovered, statements, most)
        before = {point.title for point in self.key_points}
        added = [KeyPoint(*x[:2]) for t in topics for x in t.key_points if x.title not in before]
        return Topics(topics, self.encoder, [*self.discovered, *added], self.counted)

    def learn(self, records: Records) -> "Topics":
        """A set that has each labelled mention as an example of its `topic`, which may be new."""
        labelled = parse_records(records)
        topics = {topic.name.casefold(): topic for topic in (*self.from_labels(labelled), *self)}
        examples: dict[str, list[str]] = defaultdict(list)
        for record in labelled:
            for mention, clause in zip(record["mentions"], clauses_of(record), strict=True):
                for name in topics_of(mention):
                    examples[name.casefold()] += filter(None, [clause])
        order = dict.fromkeys([*map(str.casefold, self.names), *topics])
        learned = (
            topics[key]._replace(
                examples=tuple(dict.fromkeys([*topics[key].examples, *examples[key]]))
            )
            for key in order
        )
        return Topics(learned, self.encoder, self.discovered)

    def assign(self, records: Records | Statements, adapt: bool = True) -> list[dict[str, Any]]:
        """Copies of the records in which each mention has a `topic`: a name, or None.

        If the set has key points, each has a `key_point` too: a title, or None.

        Args:
            records: With their mentions.
            adapt: Let the statements pull topics that have few examples and no key points towards
                them. That is more accurate, but a text's topic then depends on the other texts.
        """
        statements = self._statements(records)
        adapted = Matcher(self.topics, statements if adapt else None)
        matcher = self._matcher if adapted.seen is None else adapted
        said = statements.texts, statements.polarities.tolist()
        return statements.labelled(list(map(self._corrected, matcher.labels(statements), *said)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a TOML file, to be edited by hand and read by `load`."""
        write_topics(self.topics, self.discovered, self.counted, Path(path))

    def _statements(self, records: Records | Statements) -> Statements:
        if isinstance(records, Statements):
            return records
        return Statements(listed(records), self.encoder)


def _check_key_point(point: KeyPoint, topic: str, also_under: str | None) -> None:
    if not point.title.strip():
        raise ValueError(f"a key point of {topic!r} needs a title")
    if also_under:
        raise ValueError(
            f"the key point {point.title!r} needs a title that no other has; it stands under "
            f"{also_under!r} and {topic!r}, so delete or rename one"
        )
    if point.sentiment not in SENTIMENTS:
        raise ValueError(
            f'the key point {point.title!r} needs the sentiment "negative" or "positive"'
        )


def ready_sets() -> list[str]:
    """The names of the sets of topics that come with the package."""
    return list(ready_files())
