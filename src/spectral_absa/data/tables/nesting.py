"""Finding the reviews however deep they lie in a file's rows, and giving each a row of its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from statistics import fmean
from typing import Any, NamedTuple

from ...errors import DataError
from ..files import Source
from .columns import count_words, ends_with, fold, listing, names_reply, names_text
from .packed_cells import addresses, unpack
from .rows import MAX_DEPTH, Row, is_blank, is_empty

Path = tuple[str, ...]

SAMPLE = 200

_ANSWERS = re.compile("respon|answer")
_REVIEWS = re.compile("(review|feedback|testimonial)s?(list|data|items|json)?$")
_LABELLED = ({"mentions"}, {"annotations"}, {"text", "aspect"})
"""The keys of rows that are records already."""
_WRAPPER_KEYS = {"label", "value", "raw", "rendered", "original", "plain", "en", "t", ""}
"""Keys that only hold the value of the key above them."""


class Rank(NamedTuple):
    """How likely a path is to lead to the texts. The likeliest sorts last."""

    is_no_reply: bool
    in_reviews: bool
    is_named: bool
    nearness: int
    """Among reviews: minus the lists on the way. A list within a review comments on it."""
    on_top: bool


class Fields:
    """The strings in a sample of items.

    Attributes:
        texts: By the keys that lead to them.
        lists: The paths at which there is a list.
    """

    def __init__(self, items: Iterable[Any]) -> None:
        self.texts: dict[Path, list[str]] = defaultdict(list)
        self.lists: set[Path] = set()
        for item in items:
            self._visit(item, (), 0)

    def ranks(self, among: Iterable[Path] | None = None) -> dict[Path, Rank]:
        """The rank of each path that has free text, or a name for it."""
        paths = list(self.texts if among is None else among)
        # Beside a review an answer is the owner's. In a survey there are only answers.
        has_review = any(_is_named(path) and not _is_reply(path, True) for path in paths)
        ranks = {x: self._rank(x, has_review) for x in paths if self._may_be_texts(x)}
        if ranks and not any(rank.is_no_reply for rank in ranks.values()):  # reviews of stars only
            ranks |= {x: self._rank(x, has_review) for x in paths if _is_named(x)}
        return ranks

    def likeliest(self, among: Iterable[Path] | None = None) -> list[Path]:
        """The paths of the best rank, but for those with far fewer words than another."""
        words = {x: sum(map(count_words, set(self.texts[x]))) for x in _best(self.ranks(among))}
        return [path for path in words if 2 * words[path] > max(words.values())] or list(words)

    def _may_be_texts(self, path: Path) -> bool:
        counts = [count_words(cell) for cell in self.texts[path] if cell.strip()]
        return any(counts) and (_is_named(path) or fmean(counts) >= 2.5)

    def _rank(self, path: Path, has_review: bool) -> Rank:
        lists = [key for end, key in enumerate(path, start=1) if path[:end] in self.lists]
        in_reviews = any(_REVIEWS.search(fold(key)) for key in lists)
        first, *others = self.texts[path]
        is_status = len(path) > 1 and not lists and set(others) == {first}
        is_named = _is_named(path) and not is_status
        return Rank(
            is_no_reply=not _is_reply(path, has_review),
            in_reviews=in_reviews,
            is_named=is_named,
            nearness=-len(lists) if in_reviews else 0,
            on_top=is_named and len(path) == 1,
        )

    def _visit(self, value: Any, path: Path, lists: int) -> None:
        if len(path) + lists > MAX_DEPTH:
            return
        if isinstance(value, dict):
            for key, inner in value.items():
                self._visit(inner, (*path, str(key)), lists)
        elif isinstance(value, list):
            self.lists.add(path)
            for inner in value[:SAMPLE]:
                self._visit(inner, path, lists + 1)
        elif isinstance(value, str) and path:
            self.texts[path].append(value)


def flatten(
    rows: Iterator[Row], source: Source, wanted: str | None
) -> tuple[Iterator[Row], str | None]:
    """A row for each text, and the texts' column. That is None if the rows were flat already.

    The fields on the way to a text come along as columns. What lies off that way stays packed.
    """
    head = list(islice(rows, SAMPLE))
    rows, sample = chain(head, rows), [row.cells for row in head if not row.error]
    if any(keys <= cells.keys() for cells in sample for keys in _LABELLED):
        return rows, None
    packed = addresses(sample, wanted)
    fields = Fields(row.cells for row in (unpack(x, packed) for x in head) if not row.error)
    if (path := _text_path(fields, source, wanted)) is None:
        return rows, None
    on_the_way = {name: address for name, address in packed.items() if address[0] == path[0]}
    rows = (unpack(row, on_the_way) for row in rows)
    return _unnest(rows, path, fields.lists, source), ".".join(path)


def likeliest_tables(tables: Mapping[str, Sequence[Row]], wanted: str | None) -> list[str]:
    """Which of several tables hold the texts, going by their first rows."""
    ranks = {}
    for name, rows in tables.items():
        packed = addresses([row.cells for row in rows], wanted)
        fields = Fields(unpack(row, packed).cells for row in rows if not row.error)
        among = [path for path in fields.texts if wanted is None or ends_with(path, wanted)]
        if found := fields.ranks(among).values():
            ranks[name] = max(found)._replace(in_reviews=False, nearness=0, on_top=False)
    return _best(ranks)


def likeliest_lists(lists: Mapping[str, list[Any]]) -> list[str]:
    """Which of an object's lists hold the texts."""
    ranks = Fields([lists]).ranks()
    return list(dict.fromkeys(path[0] for path in _best(ranks)))


def holds_reviews(text_key: str, lists: list[str]) -> bool:
    """Whether an object's own text only introduces its `lists`, as a server's message does."""
    others = [name for name in lists if not names_reply(name) and "comment" not in name.lower()]
    return bool(lists if fold(text_key) == "message" else others)


def _best(ranks: Mapping[Any, Rank]) -> list[Any]:
    best = max(ranks.values(), default=None)
    return [key for key, rank in ranks.items() if rank == best]


def _text_path(fields: Fields, source: Source, wanted: str | None) -> Path | None:
    """The keys down to the texts, or None if they are in a plain column."""
    if wanted is None:
        choices = fields.likeliest()
    elif under := [path for path in fields.texts if fold(path[0]) == fold(wanted)]:
        choices = [path for path in under if len(path) == 1] or fields.likeliest(under)
    else:
        choices = [path for path in fields.texts if fold(".".join(path)) == fold(wanted)]
        choices = choices or [path for path in fields.texts if ends_with(path, wanted)]
        choices = [path for path in choices if not _is_reply(path, False)] or choices
    if all(len(path) == 1 and path not in fields.lists for path in choices):
        return None
    if len(choices) > 1:
        dotted = listing(".".join(path) for path in choices)
        raise DataError.at(
            source.name, f"which field holds the text? Give `column` one of {dotted}"
        )
    return choices[0]


def _is_named(path: Path) -> bool:
    return names_text(path[-2] if len(path) > 1 and fold(path[-1]) in _WRAPPER_KEYS else path[-1])


def _is_reply(path: Path, answers_too: bool) -> bool:
    """The innermost key that tells decides: `response.reviews` are reviews."""
    for key in reversed(path):
        if names_reply(key) or (answers_too and _ANSWERS.search(fold(key))):
            return True
        if _REVIEWS.search(fold(key)):
            return False
    return False


def _unnest(rows: Iterable[Row], path: Path, lists: set[Path], source: Source) -> Iterator[Row]:
    for row in rows:
        if row.error:
            yield row
            continue
        found = list(_descend(row.cells, path, (), {}, lists))
        if not found:
            source.note(f"items with no list, or an empty one, at {'.'.join(path)!r} give no row")
        for number, cells in enumerate(found, start=1):
            yield Row(f"{row.place}, text {number}" if len(found) > 1 else row.place, cells)


def _descend(
    value: Any, path: Path, above: Path, outer: dict[str, Any], lists: set[Path]
) -> Iterator[dict[str, Any]]:
    """The text is under its dotted path, and every other field under its shortest free name."""
    if isinstance(value, list):
        for inner in _joined(value, path[0]) if path else value:
            yield from _descend(inner, path, above, outer, lists)
    elif not path or not isinstance(value, dict):
        yield outer | {".".join((*above, *path)): value}
    else:
        cells = dict(outer)
        for name, cell in _dotted({k: v for k, v in value.items() if k != path[0]}):
            cells[".".join((*above, name)) if name in cells else name] = cell
        key, below = path[0], (*above, path[0])
        if below in lists and is_blank(value.get(key)):
            return
        if key in value:
            yield from _descend(value[key], path[1:], below, cells, lists)
        else:
            yield cells


def _joined(items: list[Any], key: str) -> list[Any]:
    """Objects with no field in common are parts of one, as a user's comment and its reply are."""
    if len(items) < 2 or not all(isinstance(item, dict) for item in items):
        return items
    parts = [(name, x) for item in items for name, x in item.items() if not is_empty(x)]
    whole = dict(parts)
    has_parts = isinstance(whole.get(key), dict) or any(map(names_reply, whole))
    return [whole] if has_parts and len(whole) == len(parts) else items


def _dotted(fields: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict) and value and depth < 4:
            yield from ((f"{key}.{name}", cell) for name, cell in _dotted(value, depth + 1))
        else:
            yield str(key), value
