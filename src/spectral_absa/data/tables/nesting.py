"""Rows whose texts lie deeper in JSON: inside an object, or in a list within each item."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ...errors import DataError
from ..files import Source
from .columns import count_words, ends_with, fold, listing, names_text
from .rows import MAX_DEPTH, Row

Path = tuple[str, ...]

_REPLIES = re.compile("repl(y|ies)|respon|answer")
_REVIEWS = re.compile("review|feedback|testimonial")
_WRAPPER_KEYS = {"label", "value", "raw", "rendered", "original", "plain", "en", "t", ""}
"""Keys that only hold the value of the key above them."""


class Rank(NamedTuple):
    """How likely a path is to lead to the texts. The likeliest sorts last."""

    is_no_reply: bool
    is_named: bool
    in_reviews: bool
    on_top: bool


def unnest(rows: Iterable[Row], path: Path, source: Source) -> Iterator[Row]:
    """A row for each text. The fields on the way to it come along as columns."""
    for row in rows:
        if row.error:
            yield row
            continue
        found = list(_descend(row.cells, path, (), {}))
        if not found:
            source.note(f"items with an empty list on the way to {'.'.join(path)!r} give no row")
        for number, cells in enumerate(found, start=1):
            yield Row(f"{row.place}, text {number}" if len(found) > 1 else row.place, cells)


def text_path(items: list[dict[str, Any]], source: Source, wanted: str | None) -> Path | None:
    """The keys down to the texts, or None if the items are plain rows."""
    if any("mentions" in item or "annotations" in item for item in items):
        return None
    texts, listed = _strings(items)
    if wanted is not None:
        if any(names_text(key, wanted) for item in items for key in item):
            texts = {path: cells for path, cells in texts.items() if fold(path[0]) == fold(wanted)}
            choices = [path for path in texts if len(path) == 1] or _likeliest(texts, listed)
        else:
            choices = [path for path in texts if fold(".".join(path)) == fold(wanted)]
            choices = choices or [path for path in texts if ends_with(path, wanted)]
    else:
        choices = _likeliest(texts, listed)
    if all(len(path) == 1 and path not in listed for path in choices):
        return None
    if len(choices) > 1:
        dotted = listing(".".join(path) for path in choices)
        raise DataError.at(
            source.name, f"which field holds the text? Give `column` one of {dotted}"
        )
    return choices[0]


def has_texts(items: list[Any]) -> bool:
    """Whether any field of these items looks like free text."""
    return bool(_likeliest(*_strings([item for item in items if isinstance(item, dict)])))


def holds_reviews(text_key: str, lists: list[str]) -> bool:
    """Whether an object's own text only introduces its `lists`, as a server's message does."""
    others = [name for name in lists if not re.search("repl(y|ies)|comment", name.lower())]
    return bool(lists if fold(text_key) == "message" else others)


def _strings(items: list[dict[str, Any]]) -> tuple[dict[Path, list[str]], set[Path]]:
    """The strings at each path, and the paths that pass through a list."""
    texts: dict[Path, list[str]] = defaultdict(list)
    listed: set[Path] = set()

    def visit(value: Any, path: Path, lists: int) -> None:
        if len(path) + lists > MAX_DEPTH:
            return
        if isinstance(value, dict):
            for key, inner in value.items():
                visit(inner, (*path, key), lists)
        elif isinstance(value, list):
            for inner in value[:200]:
                visit(inner, path, lists + 1)
        elif isinstance(value, str):
            texts[path].append(value)
            listed.update([path] if lists else [])

    for item in items:
        visit(item, (), 0)
    return texts, listed


def _likeliest(texts: Mapping[Path, list[str]], listed: set[Path]) -> list[Path]:
    words = {path: sum(map(count_words, cells)) for path, cells in texts.items()}

    # Beside a review an answer is the owner's. In a survey there are only answers.
    has_review = any(_is_named(path) and not _is_reply(path) for path in texts)

    def rank(path: Path) -> Rank:
        return Rank(
            is_no_reply=not (has_review and _is_reply(path)),
            is_named=_is_named(path),
            in_reviews=path in listed and any(_REVIEWS.search(fold(x)) for x in path[:-1] or path),
            on_top=_is_named(path) and len(path) == 1,
        )

    candidates = [
        path
        for path, cells in texts.items()
        if words[path] >= 2.5 * len(cells) or (words[path] and rank(path).is_named)
    ]
    best = max(map(rank, candidates), default=None)
    equals = [path for path in candidates if rank(path) == best]
    most = max((words[path] for path in equals), default=0)
    return [path for path in equals if words[path] > most / 2]


def _is_named(path: Path) -> bool:
    return names_text(path[-2] if len(path) > 1 and fold(path[-1]) in _WRAPPER_KEYS else path[-1])


def _is_reply(path: Path) -> bool:
    return any(_REPLIES.match(fold(key)) for key in path[:-1])


def _descend(
    value: Any, path: Path, above: Path, outer: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """The text is under its dotted path, and every other field under its shortest free name."""
    if isinstance(value, list):
        for inner in value:
            yield from _descend(inner, path, above, outer)
    elif not path or not isinstance(value, dict):
        yield outer | {".".join((*above, *path)): value}
    else:
        cells = dict(outer)
        for name, cell in _flatten({k: v for k, v in value.items() if k != path[0]}):
            cells[".".join((*above, name)) if name in cells else name] = cell
        if path[0] in value:
            yield from _descend(value[path[0]], path[1:], (*above, path[0]), cells)
        else:
            yield cells


def _flatten(fields: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict) and value and depth < 4:
            yield from ((f"{key}.{name}", cell) for name, cell in _flatten(value, depth + 1))
        else:
            yield key, value
