"""Topics in a TOML file: a table for each, with a description and examples if you like."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

import tomli_w

from ..data.files import open_source, write_atomically
from ..errors import DataError
from .phrases import Topic

READY = Path(__file__).parent / "ready"
_HEADER = "# Rename, merge, add or delete topics. A name is enough; examples make it surer.\n\n"


def read_topics(path: Path) -> list[Topic]:
    """The topics in a file."""
    with open_source(path) as source:
        try:
            tables = tomllib.loads("\n".join(line.rstrip("\r\n") for _, line in source.raw_lines()))
        except tomllib.TOMLDecodeError as error:
            raise DataError.at(
                path, f'{error}; a name with spaces needs quotes, as in ["Leg room"]'
            ) from None
    if not tables:
        raise DataError.at(path, "it holds no topics; write a line such as [Price] for each")
    return [_topic(name, table, path) for name, table in tables.items()]


def write_topics(topics: Iterable[Topic], path: Path) -> None:
    """Write a file that `read_topics` reads."""
    tables = {
        topic.name: {
            key: value for key, value in topic._asdict().items() if value and key != "name"
        }
        for topic in topics
    }
    with write_atomically(path) as draft:
        draft.write_text(_HEADER + tomli_w.dumps(tables), "utf-8")


def _topic(name: str, table: object, path: Path) -> Topic:
    if not isinstance(table, dict):
        raise DataError.at(
            path, f"{name!r} stands outside any topic; put a line such as [Price] above it"
        )
    if unknown := sorted(table.keys() - {"description", "examples"}):
        raise DataError.at(path, f"[{name}] takes description and examples, not {unknown[0]!r}")
    description, examples = table.get("description", ""), table.get("examples", [])
    if not isinstance(examples, list) or not all(
        isinstance(x, str) for x in [description, *examples]
    ):
        raise DataError.at(
            path, f"[{name}] needs a text as description, and a list of texts as examples"
        )
    return Topic(name, description, tuple(examples))
