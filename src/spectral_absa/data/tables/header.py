"""A grid of cells to named rows: finding the header under any title, or noticing there is none."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import Any, NamedTuple

from ...errors import DataError
from ..files import Source
from .columns import names_text
from .header_signs import count_subheaders, is_header, is_label, is_statement
from .rows import Row, TableOptions, is_blank, is_value
from .shapes import ColumnProfile

SAMPLE = 200


class Line(NamedTuple):
    """A row of a grid, before its cells have names."""

    number: int
    cells: list[Any]
    error: str | None = None

    @property
    def width(self) -> int:
        """Up to the last cell that isn't blank."""
        return max((i + 1 for i, cell in enumerate(self.cells) if not is_blank(cell)), default=0)


def name_rows(
    lines: Iterable[Line], source: Source, options: TableOptions, *, sheet: bool = False
) -> Iterator[Row]:
    """In a `sheet` a cell beyond the header is one more column; in text it is a stray separator."""
    lines = iter(lines)
    if not (head := list(islice(lines, SAMPLE))):
        return
    index = _find_header(head, source, options)
    if index is None:
        header, body = [None] * max(line.width for line in head), head
        note = "no header found, so every line is a row"
    else:
        header, body = head[index].cells, head[index + 1 :]
        used = max(line.width for line in head[index:])
        header = header[: used if sheet else min(used, len(header))]
        note = f"took line {head[index].number} as the header, and what is above it as a title"
    if index != 0 and options.header_row is None:
        source.note(f"{note} (see `header_row`)")
    if index is not None and (extra := count_subheaders([x.cells for x in head[index:]])):
        source.note(f"took {extra + 1} lines as the header")
        header = [
            name or below for name, below in zip_longest(header, body[0].cells[: len(header)])
        ]
        body = body[extra:]

    names, profile = _names(header), ColumnProfile([line.cells for line in body], len(header))
    for line in chain(body, lines):
        keys, error = names, line.error
        if len(line.cells) > len(names) and line.width > len(names):
            keys = _names(header + [None] * (line.width - len(names)))
            if not sheet:
                error = f"{line.width} cells under {len(names)} names; quote cells with a separator"
        elif not sheet and profile.are_shifted(line.cells):
            error = "its cells don't fit their columns; quote cells with a separator"
        cells = zip_longest(keys, line.cells[: len(keys)], fillvalue=None if sheet else "")
        place = source.place(line.number, "row" if sheet else "line")
        yield Row(place, dict(cells), error)  # type: ignore[arg-type]


def usual_width(lines: Sequence[Line]) -> int:
    """The commonest width, and among equals the largest."""
    counts = Counter(line.width for line in lines)
    return max(counts, key=lambda width: (counts[width], width))


def named_header(lines: Sequence[Line], wanted: str | None) -> int | None:
    """The line of several names of which one is the text column's.

    A title such as "Reviews, March" is one too, so the first that spans the table wins.
    """
    found = []
    for index, line in enumerate(lines[:20]):
        names = [cell for cell in line.cells if not is_blank(cell)]
        if line.width > 1 and any(names_text(name, wanted) for name in names):
            # "comment" may as well be a value, in a column of kinds of text.
            column = next(i for i, cell in enumerate(line.cells) if names_text(cell, wanted))
            recurs = sum(other.cells[column:][:1] == [line.cells[column]] for other in lines) > 2
            if index == 0 or not (recurs or any(map(is_value, names))):
                found.append(index)
    width = usual_width(lines)
    return max(found, key=lambda index: lines[index].width >= width, default=None)


def looks_like_header(line: Line) -> bool:
    """Whether no cell is a number, a date or a statement."""
    return not any(is_value(cell) or is_statement(cell) for cell in line.cells)


def _find_header(lines: list[Line], source: Source, options: TableOptions) -> int | None:
    if options.header_row is not None:
        numbers = [line.number for line in lines]
        if options.header_row and options.header_row not in numbers:
            raise DataError.at(source.place(options.header_row), "no header here; see `header_row`")
        return numbers.index(options.header_row) if options.header_row else None
    if (index := named_header(lines, options.first_column)) is not None:
        return index
    width = usual_width(lines)
    if width <= 1 and lines[0].width <= 1:
        named = [
            i for i, line in enumerate(lines[:3]) if names_text(line.cells[0], options.first_column)
        ]
        return named[0] if named else _find_label(lines, source)
    index = next(
        i for i, line in enumerate(lines) if line.width >= min(width, 2) and _wide(line, width)
    )
    first, *rest = (line.cells for line in lines[index:])
    return index if is_header(first, rest) else None


def _find_label(lines: list[Line], source: Source) -> int | None:
    """A single column's name is on top, or under a title that a gap or a "#" sets apart."""
    cells = [str(line.cells[0] or "") for line in lines]
    start = 0
    for index, (above, line) in enumerate(pairwise(lines[:4]), start=1):
        if is_statement(cells[index - 1]):
            break
        if cells[index - 1][:1] in ("", "#") or line.number > above.number + 1:
            start = index
    is_title = len(cells[0].split()) > 1 and not cells[0].endswith("?")
    if is_title and start and is_label(cells[start], cells[start + 1 :]):
        return start
    if not is_label(cells[0], cells[1:]):
        return None
    source.note(f"took line {lines[0].number} as the header (see `header_row`)")
    return 0


def _wide(line: Line, width: int) -> bool:
    return line.width >= width or (line.width > 2 and looks_like_header(line))


def _names(header: list[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, start=1):
        name = f"column {number}" if is_blank(cell) else str(cell).strip()
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
