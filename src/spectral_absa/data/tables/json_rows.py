"""JSON Lines, JSON arrays, and objects that hold an array."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from ...errors import DataError
from ..files import MAX_ROW, Source
from .columns import find_column, listing, names_text
from .nesting import ends_with, has_texts, holds_reviews
from .rows import MAX_DEPTH, Row, TableOptions, free_name

_BLOCK = 2**16
_TOO_DEEP = f"values are nested over {MAX_DEPTH} deep; flatten them"


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} appears twice; keep one")
        fields[key] = value
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys, strict=False)


def is_json(source: Source) -> bool:
    """By its name, or else by how it starts."""
    named = source.suffix in (".json", ".jsonl", ".ndjson")
    return named or bool(re.match(r'\{\s*["}]|\[\s*[{"]|\[\s*\]\s*$', _start(source)))


def json_rows(source: Source, options: TableOptions) -> Iterator[Row]:
    """A row for each item or line."""
    start = _start(source)
    lines_by_name = source.suffix in (".jsonl", ".ndjson")
    if start.startswith("[") and not (lines_by_name and re.search(r"\]\s*\n\s*[\[{]", start)):
        yield from _items(_array(source), source)
    elif (document := _one_object(source, start, lines_by_name)) is not None:
        yield from _items(_unwrap(document, source, options), source)
    else:
        for number, line in source.lines():
            yield _line(source.place(number), line)


def _start(source: Source) -> str:
    start = ""
    for piece in source.pieces(_BLOCK):
        if len(start := (start + piece).lstrip()) > _BLOCK:
            break
    return start


def _line(place: str, line: str) -> Row:
    try:
        return _row(place, _DECODER.decode(line.rstrip().removesuffix(",")))
    except RecursionError:
        raise DataError.at(place, _TOO_DEEP) from None
    except ValueError as error:
        return Row(place, {"unread": line}, f"{_cause(error)}; write one object on each line")


def _items(values: Any, source: Source) -> Iterator[Row]:
    return (_row(source.place(number, "item"), value) for number, value in enumerate(values, 1))


def _row(place: str, value: Any) -> Row:
    if isinstance(value, str):
        return Row(place, {"text": value})
    if isinstance(value, dict):
        return Row(place, value)
    return Row(place, {"unread": value}, "a row must be an object or a string")


def _one_object(source: Source, start: str, lines_by_name: bool) -> dict[str, Any] | None:
    """The file's content if it is a single object, rather than one on each line."""
    if not start.startswith("{") or re.search(r"\n\{|\}\s*\n\s*\{", start):
        return None
    spread = start.splitlines()[0].strip() == "{"
    if lines_by_name and not spread:
        return None
    try:
        return _DECODER.decode("".join(source.pieces(_BLOCK)))
    except RecursionError:
        raise DataError.at(source.name, _TOO_DEEP) from None
    except ValueError as error:
        if spread or (source.suffix == ".json" and "Extra data" not in str(error)):
            raise DataError.at(source.place(getattr(error, "lineno", 1)), _cause(error)) from None
        return None


def _unwrap(document: dict[str, Any], source: Source, options: TableOptions) -> list[Any]:
    """The rows in an object: itself, a list at any depth, or its columns as pandas writes them."""
    lists = dict(_lists(document))
    if options.sheet is not None:
        ending = [name for name in lists if ends_with(tuple(name.split(".")), options.sheet)]
        wanted = ending[0] if len(ending) == 1 else options.sheet
        return lists[find_column(lists, wanted, "sheet", source.name, kind="list")]
    column = options.first_column
    key = next((key for key in document if names_text(key, column)), "")
    text, values = document.get(key), list(document.values())
    alike = all(isinstance(x, dict) and x.keys() == values[0].keys() for x in values)
    if isinstance(text, dict) and alike and not lists:
        return [{name: cells[index] for name, cells in document.items()} for index in text]
    if alike and len(values) > 1:  # an object for each id
        return [{free_name("key", row): name} | row for name, row in document.items()]
    tables = [name for name, items in lists.items() if any(isinstance(x, dict) for x in items)]
    only_columns = isinstance(text, list) and not tables and lists.keys() == document.keys()
    if only_columns and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]

    worded = [name for name in tables if has_texts(lists[name][:200])]
    is_a_review = isinstance(text, str) and not holds_reviews(key, worded)
    if is_a_review or "mentions" in document or "annotations" in document or not lists:
        return [document]
    if len(choices := worded or tables or list(lists)) > 1:
        cause = f"which list holds the texts? Give `sheet` one of {listing(choices)}"
        raise DataError.at(source.name, cause)
    return lists[choices[0]]


def _lists(document: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """The outermost lists, by their dotted paths."""
    for key, value in document.items():
        if isinstance(value, list):
            yield key, value
        elif isinstance(value, dict) and depth < MAX_DEPTH:
            yield from ((f"{key}.{name}", items) for name, items in _lists(value, depth + 1))


def _array(source: Source) -> Iterator[Any]:
    """The elements of a top-level array, without holding all of it in memory.

    ijson would refuse the NaN and the raw line breaks that scrapers write, and change cut emoji.
    """
    pieces, buffer = source.pieces(_BLOCK), ""

    def read_more() -> bool:
        nonlocal buffer
        before = len(buffer)
        for piece in pieces:
            if len(buffer := buffer + piece) > 2 * before + 1024:
                break
        return len(buffer) > before

    def peek() -> str:
        nonlocal buffer
        while not (buffer := buffer.lstrip()) and read_more():
            continue
        return buffer[:1]

    peek()
    for number in count(1):
        place, buffer = source.place(number, "item"), buffer[1:]  # past "[" or ","
        if peek() == "]":
            break
        while True:
            try:
                value, end = _DECODER.raw_decode(buffer)
                if end < len(buffer) - 32 or not read_more():  # a number may go on
                    break
            except RecursionError:
                raise DataError.at(place, _TOO_DEEP) from None
            except ValueError as error:
                if len(buffer) > MAX_ROW or not read_more():
                    raise DataError.at(place, _cause(error)) from None
        yield value
        buffer = buffer[end:]
        if peek() == "]":
            break
        if peek() != ",":
            raise DataError.at(place, "no ',' or ']' follows this item; is the file cut short?")
    buffer = buffer[1:]
    if peek():
        raise DataError.at(source.name, "more follows the array; put all rows into one array")


def _cause(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}, at column {error.colno})"
    return str(error)
