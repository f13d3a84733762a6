"""Topics in a TOML file: a table for each, and inside it one for each of its key points."""

import tomllib
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomli_w

from ..data.files import open_source, write_atomically
from ..data.spellings import label_key
from ..errors import DataError
from .corrections import Counted
from .entries import SENTIMENTS, KeyPoint, Topic
from .toml_errors import explain

DISCOVERED = "(discovered so far)"
"""The table that lists the titles that discovery has given, by sentiment."""
COUNTED = "(counted so far)"
"""The table that says where a report counted each statement."""

HEADER = """\
# Rename, merge, move, add or delete topics and key points. A name or a title is enough, and
# examples make it surer. To merge two, move the examples of one into the other.

"""
DISCOVERED_NOTE = (
    "\n# Leave this list as it is. By it, a key point that you delete doesn't come back.\n"
)
COUNTED_NOTE = """
# Where the report counted each statement, by its fingerprint, so that its counts stay the same.
# Delete all from here on to have them matched anew. Your names, merges and exclusions stay.
"""
_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".yaml", ".yml")
_NOT_TOML = (
    "a topics file is TOML, with a line such as [Price] for each topic; "
    "the topics command can learn one from a sheet of texts and their topics"
)
_KINDS: dict[type, str] = {
    str: 'a text in quotes, as in {key} = "..."',
    list: 'a list of texts, as in {key} = ["One", "Two"]',
    dict: 'tables, each under a heading such as [{heading}.key_points."A title"]',
}


def ready_files() -> dict[str, Path]:
    """The sets that come with the package, by name."""
    return {file.stem: file for file in sorted(Path(__file__).parent.glob("ready/*.toml"))}


def read_topics(path: Path) -> tuple[list[Topic], list[KeyPoint], Counted]:
    """The topics in a file, and the key points that were ever discovered for it, and its count."""
    tables = _parse(path)
    try:
        titles = _checked(tables.pop(DISCOVERED, {}), _key(DISCOVERED), negative=[], positive=[])
        counted = _counted(tables.pop(COUNTED, {}))
        topics = _merged(_topic(name, table) for name, table in tables.items())
    except ValueError as error:
        raise DataError.at(path, error) from None
    if not topics:
        raise DataError.at(path, "it holds no topics; write a line such as [Price] for each")
    discovered = [KeyPoint(title, sentiment) for sentiment in titles for title in titles[sentiment]]
    return topics, discovered, counted


def write_topics(
    topics: Iterable[Topic], discovered: Sequence[KeyPoint], counted: Counted, path: Path
) -> None:
    """Write a file that `read_topics` reads."""
    tables = {}
    for topic in topics:
        points = {
            x.title: _filled(sentiment=x.sentiment, examples=x.examples, excluded=x.excluded)
            for x in topic.key_points
        }
        tables[topic.name] = _filled(
            description=topic.description,
            examples=topic.examples,
            excluded=topic.excluded,
            key_points=points,
        )
    text = HEADER + tomli_w.dumps(tables)
    titles = {kind: [x.title for x in discovered if x.sentiment == kind] for kind in SENTIMENTS}
    if discovered:
        text += DISCOVERED_NOTE + tomli_w.dumps({DISCOVERED: titles})
    if any(counted):
        text += COUNTED_NOTE + tomli_w.dumps({COUNTED: counted._asdict()})
    with write_atomically(path) as draft:
        draft.write_text(text, "utf-8", errors="replace")


def _parse(path: Path) -> dict[str, Any]:
    with open_source(path) as source:
        is_other = source.suffix in _OTHER_FORMATS
        try:
            lines = [line.rstrip("\r\n\x1a") for _, line in source.raw_lines()]
            return tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError as error:
            raise DataError.at(path, _NOT_TOML if is_other else explain(error, lines)) from None
        except DataError as error:
            raise (DataError.at(path, _NOT_TOML) if is_other else error) from None


def _filled(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _key(name: str) -> str:
    """A name as a heading has it, in quotes if it needs them."""
    return tomli_w.dumps({name: {}}).strip()[1:-1]


def _merged(topics: Iterable[Topic]) -> list[Topic]:
    """Each heading of a key point names its topic anew, perhaps in another letter case."""
    merged: dict[str, Topic] = {}
    for topic in topics:
        first = merged.get(key := label_key(topic.name), Topic(topic.name))
        merged[key] = Topic(
            first.name,
            ", ".join(filter(None, [first.description, topic.description])),
            first.examples + topic.examples,
            first.key_points + topic.key_points,
            first.excluded + topic.excluded,
        )
    return list(merged.values())


def _topic(name: str, table: object) -> Topic:
    if isinstance(table, list) and table and isinstance(table[0], dict):
        raise ValueError(f"[[{_key(name)}]] has double brackets; head each topic as in [Price]")
    if not isinstance(table, dict):
        raise ValueError(f"{name!r} stands outside any topic; put a line such as [Price] above it")
    if not name.strip():
        raise ValueError(f"the heading [{_key(name)}] lacks a name, as in [Price]")
    fields = _checked(table, _key(name), description="", examples=[], excluded=[], key_points={})
    points = (_key_point(name, title, own) for title, own in fields["key_points"].items())
    examples, excluded = tuple(fields["examples"]), tuple(fields["excluded"])
    return Topic(name.strip(), fields["description"], examples, tuple(points), excluded)


def _key_point(topic: str, title: str, table: object) -> KeyPoint:
    if not isinstance(table, dict):
        heading = f'[{_key(topic)}.key_points."A title"]'
        raise ValueError(
            f"{title!r} stands under no key point; put a line such as {heading} above it"
        )
    heading = f"{_key(topic)}.key_points.{_key(title)}"
    fields = _checked(table, heading, sentiment="negative", examples=[], excluded=[])
    if (sentiment := fields["sentiment"].strip().lower()) not in SENTIMENTS:
        raise ValueError(f'[{heading}] needs "negative" or "positive", not {sentiment!r}')
    return KeyPoint(title.strip(), sentiment, tuple(fields["examples"]), tuple(fields["excluded"]))


def _counted(table: object) -> Counted:
    parts = _checked(table, _key(COUNTED), key_points={}, topics={})
    if not all(isinstance(x, str) for part in parts.values() for x in part.values()):
        raise ValueError(f"[{_key(COUNTED)}] was changed; delete all from there on")
    return Counted(**parts)


def _checked(table: object, heading: str, **defaults: Any) -> dict[str, Any]:
    """A table's fields, each of its default's kind."""
    if not isinstance(table, dict):
        raise ValueError(f"write [{heading}] on a line of its own, with its fields below it")
    for key, value in table.items():
        if key not in defaults:
            fix = _field_advice(heading, key, value, defaults)
            raise ValueError(f"[{heading}] takes {' and '.join(defaults)}, not {key!r}; {fix}")
        items = value if isinstance(value, list) else []
        if type(value) is not type(defaults[key]) or not all(isinstance(x, str) for x in items):
            kind = _KINDS[type(defaults[key])].format(key=key, heading=heading)
            raise ValueError(f"[{heading}] needs as {key} {kind}")
    return defaults | table


def _field_advice(heading: str, key: str, value: object, known: Iterable[str]) -> str:
    if meant := get_close_matches(key.lower(), list(known), 1, 0.7):
        return f"did you mean {meant[0]}?"
    if isinstance(value, dict):
        return "topics don't nest, and a name with a dot needs quotes"
    if key.lower() == "sentiment":
        return f'only a key point has one, under a heading such as [{heading}.key_points."A title"]'
    return "delete it, or start its line with #"
