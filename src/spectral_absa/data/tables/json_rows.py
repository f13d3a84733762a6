"""JSON Lines, JSON arrays, and objects that hold an array."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import DataError
from ..files import BLOCK, MAX_ROW, Source
from .columns import find_column, listing, names_text
from .nesting import holds_reviews, likeliest_lists
from .rows import MAX_DEPTH, TOO_DEEP, Row, TableOptions, free_name

_AFTER_ITEM = re.compile(r"\s*(,|(?=\]))")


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
    return named or bool(re.match(r'\{\s*["}]|\[\s*[{"]|\[\s*\]\s*$', source.start))


def json_rows(source: Source, options: TableOptions) -> Iterator[Row]:
    """A row for each item or line."""
    is_jsonl = source.suffix in (".jsonl", ".ndjson")
    has_many_arrays = is_jsonl and re.search(r"\]\s*\n\s*[\[{]", source.start)
    if source.start.startswith("[") and not has_many_arrays:
        items: Iterable[Any] = _array_items(source)
    elif (document := _single_object(source, is_jsonl)) is not None:
        items = _unwrap(document, source, options)
    else:
        return (_parse_line(source.place(number), line) for number, line in source.lines())
    return (_row(source.place(number, "item"), item) for number, item in enumerate(items, start=1))


def _parse_line(place: str, line: str) -> Row:
    try:
        return _row(place, _DECODER.decode(line.rstrip().removesuffix(",")))
    except RecursionError:
        raise DataError.at(place, TOO_DEEP) from None
    except ValueError as error:
        return Row(place, {"unread": line}, f"{_cause(error)}; write one object on each line")


def _row(place: str, value: Any) -> Row:
    if isinstance(value, str):
        return Row(place, {"text": value})
    if isinstance(value, dict):
        return Row(place, value)
    return Row(place, {"unread": value}, "a row must be an object or a string")


def _single_object(source: Source, is_jsonl: bool) -> dict[str, Any] | None:
    """The file's content if it is a single object, rather than one on each line."""
    if not source.start.startswith("{") or re.search(r"\n\{|\}\s*\n\s*\{", source.start):
        return None
    is_indented = source.start.splitlines()[0].strip() == "{"
    if is_jsonl and not is_indented:
        return None
    text = source.text()
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        if is_indented or (source.suffix == ".json" and "Extra data" not in str(error)):
            raise DataError.at(source.place(getattr(error, "lineno", 1)), _cause(error)) from None
        return None


def _unwrap(document: dict[str, Any], source: Source, options: TableOptions) -> list[Any]:
    """The rows in an object: itself, a list at any depth, or its columns as pandas writes them."""
    lists = dict(_lists(document))
    if options.sheet is not None:
        return lists[find_column(lists, options.sheet, "sheet", source.name, kind="list")]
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

    worded = likeliest_lists({name: lists[name] for name in tables})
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


def _array_items(source: Source) -> Iterator[Any]:
    """The items of a top-level array, without holding all of it in memory.

    ijson, DuckDB and pyarrow refuse the raw line breaks and the cut emoji that scrapers write.
    """
    with source.open() as stream:
        number, buffer = 1, stream.read(BLOCK).lstrip().removeprefix("[")
        while not (buffer := buffer.lstrip()).startswith("]"):
            try:
                item, end = _DECODER.raw_decode(buffer)
                if not (separator := _AFTER_ITEM.match(buffer, end)):
                    raise ValueError("no ',' or ']' follows this item; is the file cut short?")
            except (ValueError, RecursionError) as error:  # the rest may just not be read yet
                if len(buffer) > MAX_ROW or not (more := stream.read(BLOCK + len(buffer))):
                    raise DataError.at(source.place(number, "item"), _cause(error)) from None
                buffer += more
            else:
                yield item
                number, buffer = number + 1, buffer[separator.end() :]
        if (buffer[1:] + stream.read(MAX_ROW)).strip():
            raise DataError.at(source.name, "more follows the array; put all rows into one array")


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}, at column {error.colno})"
    return TOO_DEEP if isinstance(error, RecursionError) else str(error)
