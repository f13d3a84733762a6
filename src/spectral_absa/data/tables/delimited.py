"""CSV, TSV and plain text, told apart by their content."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...errors import DataError
from ..files import MAX_CELL, Source
from .columns import names_text
from .header import SAMPLE, Line, looks_like_header, name_rows, named_header, usual_width
from .rows import Row, TableOptions, is_blank

SEPARATORS = "\t,;|"
_ONE_COLUMN = "\ud800"  # never in the text
_HINT = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)


class Dialect(NamedTuple):
    separator: str
    padded: bool = False
    """A space follows each separator."""


def delimited_rows(source: Source, options: TableOptions) -> Iterator[Row]:
    if dialect := _find_dialect(source, options):
        return name_rows(_split(source, dialect), source, options)
    return (Row(source.place(number), {"text": line}) for number, line in source.lines())


def _find_dialect(source: Source, options: TableOptions) -> Dialect | None:
    """None means plain text, with one text on each line."""
    head = dict(islice(source.lines(), SAMPLE))
    if not head:
        return None
    first = next(iter(head.values()))
    if hint := _HINT.fullmatch(first):
        return Dialect(hint[1])
    is_table = source.suffix in (".csv", ".tsv", ".tab") or bool(options.header_row)

    ranked = []
    for separator in SEPARATORS:
        lines = list(islice(_split(source, Dialect(separator), sampling=True), SAMPLE))
        if not lines:
            continue
        width, index = usual_width(lines), named_header(lines, options.column)
        if index is not None and _is_header(lines[index], lines, is_table):
            names = lines[index].cells[1 : lines[index].width]
            padded = all(name.startswith(" ") for name in names)
            ranked.append((2.0, len(names), Dialect(separator, padded)))
        elif width > 1 and not _is_prose(lines, separator, is_table):
            wide = [line for line in lines if len(line.cells) >= width]
            share = sum(len(line.cells) == len(wide[-1].cells) for line in lines) / len(lines)
            titled = len(wide) > 1 and wide == lines[-len(wide) :] and looks_like_header(wide[0])
            if share >= (0.5 if is_table or titled else 0.9) and (is_table or len(lines) > 1):
                ranked.append((share, width, Dialect(separator)))
    best = max(ranked, key=lambda entry: entry[:2], default=None)
    one_name = names_text(first, options.column) and not re.search(f"[{SEPARATORS}]", first)
    if best and not (one_name and best[0] < 2 and best[2].separator == ","):
        return best[2]
    return Dialect(_ONE_COLUMN) if is_table or one_name else None


def _is_header(line: Line, lines: list[Line], is_table: bool) -> bool:
    """In plain text, "Good review, bad pizza" and the like are sentences, not headers."""
    fitting = sum(len(other.cells) == len(line.cells) for other in lines)
    return is_table or (looks_like_header(line) and 2 * fitting > len(lines))


def _is_prose(lines: list[Line], separator: str, is_table: bool) -> bool:
    """Whether the separator is punctuation: sentences put a space after it, exports don't."""
    if separator == "\t":
        return all(sum(not is_blank(cell) for cell in line.cells) < 2 for line in lines)
    later = [cell for line in lines for cell in line.cells[1:]]
    spaced = 2 * sum(cell.startswith(" ") for cell in later) > len(later)
    return spaced or not (is_table or any(looks_like_header(line) for line in lines[:4]))


def _split(source: Source, dialect: Dialect, sampling: bool = False) -> Iterator[Line]:
    """Parse by the rules of CSV. A line whose quotes break them is taken as it stands.

    A lenient parser would drop those quotes, or swallow the following rows into one cell.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL + 1))
    unread = source.raw_lines()
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(unread, None)):
            taken.append(line)
            yield line[1]

    while True:
        taken.clear()
        reader = csv.reader(
            feed(), delimiter=dialect.separator, skipinitialspace=dialect.padded, strict=True
        )
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error) and not sampling:
                cause = f"a cell has over {MAX_CELL:,} characters, or its quote is never closed"
                raise DataError.at(source.place(taken[0][0]), cause) from None
            cells = taken[0][1].rstrip("\r\n").split(dialect.separator)
            again.extendleft(reversed(taken[1:]))
        number, raw = taken[0]
        empty_text = dialect.separator == _ONE_COLUMN and raw.startswith('"')
        filled = any(cell.strip("\x1a").strip() for cell in cells)
        if (filled or empty_text) and not (number == 1 and _HINT.fullmatch(raw)):
            yield Line(number, cells)
