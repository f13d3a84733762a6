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
from .header_signs import is_prompt
from .rows import Row, TableOptions, is_blank, is_value
from .shapes import are_whole_rows

SEPARATORS = "\t,;|"
_ONE_COLUMN = "\ud800"  # never in the text
_HINT = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)


class Dialect(NamedTuple):
    """How a file's cells are written."""

    separator: str
    padded: bool = False
    """A space follows each separator."""
    quotes: bool | None = None


class Fit(NamedTuple):
    """How well a dialect explains the first lines. The best fit sorts last."""

    names_the_text: bool
    regular_share: float
    width: int
    dialect: Dialect


def delimited_rows(source: Source, options: TableOptions) -> Iterator[Row]:
    """The rows of a table, or of plain text with one text on each line."""
    if dialect := _find_dialect(source, options):
        return name_rows(_split(source, dialect._replace(quotes=options.quotes)), source, options)
    return (Row(source.place(number), {"text": line}) for number, line in source.lines())


def _find_dialect(source: Source, options: TableOptions) -> Dialect | None:
    """None means plain text."""
    _, first = next(source.lines(), (0, None))
    if first is None:
        return None
    if hint := _HINT.fullmatch(first):
        return Dialect(hint[1])
    is_table = source.suffix in (".csv", ".tsv", ".tab") or bool(options.header_row)
    fits = (_fit(source, separator, options.first_column, is_table) for separator in SEPARATORS)
    best = max(filter(None, fits), key=lambda fit: fit[:3], default=None)

    one_name = names_text(first, options.first_column) and not re.search(f"[{SEPARATORS}]", first)
    only_commas_in_texts = best and not best.names_the_text and best.dialect.separator == ","
    if best and not (one_name and only_commas_in_texts):
        return best.dialect
    return Dialect(_ONE_COLUMN) if is_table or one_name else None


def _fit(source: Source, separator: str, column: str | None, is_table: bool) -> Fit | None:
    lines = list(islice(_split(source, Dialect(separator), sampling=True), SAMPLE))
    if not lines:
        return None
    width, index = usual_width(lines), named_header(lines, column)
    if index is not None and _is_header(lines[index], lines, is_table):
        later_names = lines[index].cells[1 : lines[index].width]
        padded = all(name.startswith(" ") for name in later_names)
        return Fit(True, 1, len(later_names), Dialect(separator, padded))
    is_wide = width > 1 or (is_table and all(len(line.cells) > 1 for line in lines))
    if not is_wide or _is_prose(lines, separator, is_table) or not (is_table or len(lines) > 1):
        return None

    dialect = Dialect(separator, separator != "\t" and _is_padded(lines))
    if dialect.padded:  # only now are the quotes after those spaces seen
        lines = list(islice(_split(source, dialect, sampling=True), SAMPLE))
        width = usual_width(lines)
    wide = [line for line in lines if len(line.cells) >= width]
    regular_share = sum(len(line.cells) == len(wide[-1].cells) for line in lines) / len(lines)
    runs_to_the_end = len(wide) > 1 and wide == lines[-len(wide) :]
    under_a_title = runs_to_the_end and looks_like_header(wide[0])
    needed = 0.5 if is_table or under_a_title else 0.9
    return Fit(False, regular_share, width, dialect) if regular_share >= needed else None


def _is_header(line: Line, lines: list[Line], is_table: bool) -> bool:
    """In plain text, "Good review, bad pizza" and the like are sentences, not headers."""
    fitting = sum(len(other.cells) == len(line.cells) for other in lines)
    return is_table or (looks_like_header(line) and 2 * fitting > len(lines))


def _is_prose(lines: list[Line], separator: str, is_table: bool) -> bool:
    """Whether the separator is punctuation: sentences put a space after it, few exports do."""
    if separator == "\t":
        return all(sum(not is_blank(cell) for cell in line.cells) < 2 for line in lines)
    if _is_padded(lines):
        with_values = sum(any(map(is_value, line.cells)) for line in lines)
        asks = is_prompt(lines[0].cells[-1]) and min(line.width for line in lines) > 1
        return not is_table or not (asks or 2 * with_values > len(lines))
    return not (is_table or any(looks_like_header(line) for line in lines[:4]))


def _is_padded(lines: list[Line]) -> bool:
    later = [cell for line in lines for cell in line.cells[1:]]
    return 2 * sum(cell.startswith(" ") for cell in later) > len(later)


def _split(source: Source, dialect: Dialect, sampling: bool = False) -> Iterator[Line]:
    """Parse by the rules of CSV. A line whose quotes break them is taken as it stands.

    A lenient parser would drop those quotes, or swallow the following rows into one cell.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL + 1))
    is_fenced = source.start.startswith("```")  # as copied from a chat or a README
    unread = (x for x in source.raw_lines() if not (is_fenced and x[1].startswith("```")))
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(unread, None)):
            taken.append(line)
            yield line[1]

    while True:
        taken.clear()
        reader = csv.reader(
            feed(),
            delimiter=dialect.separator,
            skipinitialspace=dialect.padded,
            quoting=csv.QUOTE_NONE if dialect.quotes is False else csv.QUOTE_MINIMAL,
            strict=True,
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
            del taken[1:]
        if len(taken) > 1 and dialect.quotes is None and not sampling:
            _refuse_stray_quote(source, taken, dialect.separator, len(cells))
        number, raw = taken[0]
        empty_text = dialect.separator == _ONE_COLUMN and raw.startswith('"')
        filled = any(cell.strip("\x1a").strip() for cell in cells)
        if (filled or empty_text) and not (number == 1 and _HINT.fullmatch(raw)):
            yield Line(number, cells)


def _refuse_stray_quote(
    source: Source, lines: list[tuple[int, str]], separator: str, width: int
) -> None:
    if are_whole_rows([line for _, line in lines], separator, width):
        cause = (
            f"a quote here joins the lines up to {lines[-1][0]} into one cell, but they look like "
            "rows; give `quotes=False` if they are, or else `quotes`"
        )
        raise DataError.at(source.place(lines[0][0]), cause)
