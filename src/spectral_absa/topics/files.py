"""Topics in a TOML file: a table for each, and inside it one for each of its key points."""

import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from ..data.files import open_source, write_atomically
from ..errors import DataError
from .entries import SENTIMENTS, KeyPoint, Topic

DISCOVERED = "(discovered so far)"
"""The table that lists the titles that discovery has given, by sentiment."""

_HEADER = """\
# Rename, merge, move, add or delete topics and key points. A name or a title is enough, and
# examples make it surer. To merge two, move the examples of one into the other.

"""
_FOOTER = "\n# Leave this list as it is. By it, a key point that you delete doesn't come back.\n"


def ready_files() -> dict[str, Path]:
    """The sets that come with the package, by name."""
    return {file.stem: file for file in sorted(Path(__file__).parent.glob("ready/*.toml"))}


def read_topics(path: Path) -> tuple[list[Topic], list[KeyPoint]]:
    """The topics in a file, and the key points that were ever discovered for it."""
    with open_source(path) as source:
        try:
            tables = tomllib.loads("\n".join(line.rstrip("\r\n") for _, line in source.raw_lines()))
        except tomllib.TOMLDecodeError as error:
            raise DataError.at(
                path, f'{error}; a name with spaces needs quotes, as in ["Leg room"]'
            ) from None
    try:
        titles = _checked(tables.pop(DISCOVERED, {}), DISCOVERED, negative=[], positive=[])
        topics = [_topic(name, table) for name, table in tables.items()]
    except ValueError as error:
        raise DataError.at(path, error) from None
    if not topics:
        raise DataError.at(path, "it holds no topics; write a line such as [Price] for each")
    return topics, [
        KeyPoint(title, sentiment) for sentiment in titles for title in titles[sentiment]
    ]


def write_topics(topics: Iterable[Topic], discovered: Sequence[KeyPoint], path: Path) -> None:
    """Write a file that `read_topics` reads."""
    tables = {}
    for topic in topics:
        points = {
            x.title: _filled(sentiment=x.sentiment, examples=x.examples) for x in topic.key_points
        }
        tables[topic.name] = _filled(
            description=topic.description, examples=topic.examples, key_points=points
        )
    titles = {kind: [x.title for x in discovered if x.sentiment == kind] for kind in SENTIMENTS}
    memory = _FOOTER + tomli_w.dumps({DISCOVERED: titles}) if discovered else ""
    with write_atomically(path) as draft:
        draft.write_text(_HEADER + tomli_w.dumps(tables) + memory, "utf-8", errors="replace")


def _filled(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _topic(name: str, table: object) -> Topic:
    if not isinstance(table, dict):
        raise ValueError(f"{name!r} stands outside any topic; put a line such as [Price] above it")
    fields = _checked(table, name, description="", examples=[], key_points={})
    points = (_key_point(name, title, own) for title, own in fields["key_points"].items())
    return Topic(name, fields["description"], tuple(fields["examples"]), tuple(points))


def _key_point(topic: str, title: str, table: object) -> KeyPoint:
    heading = f'{topic}.key_points."{title}"'
    fields = _checked(table, heading, sentiment="negative", examples=[])
    if (sentiment := fields["sentiment"].strip().lower()) not in SENTIMENTS:
        raise ValueError(f'[{heading}] needs "negative" or "positive", not {sentiment!r}')
    return KeyPoint(title, sentiment, tuple(fields["examples"]))


def _checked(table: object, heading: str, **defaults: Any) -> dict[str, Any]:
    """A table's fields, each of its default's kind."""
    if not isinstance(table, dict):
        raise ValueError(f"write [{heading}] on a line of its own, with its fields below it")
    kinds: dict[type, str] = {
        str: "a text",
        list: "a list of texts",
        dict: 'tables: [Topic.key_points."A title"]',
    }
    for key, value in table.items():
        if key not in defaults:
            raise ValueError(f"[{heading}] takes {' and '.join(defaults)}, not {key!r}")
        items = value if isinstance(value, list) else []
        if type(value) is not type(defaults[key]) or not all(isinstance(x, str) for x in items):
            raise ValueError(f"[{heading}] needs as {key} {kinds[type(defaults[key])]}")
    return defaults | table
