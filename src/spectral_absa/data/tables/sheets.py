"""Which of a file's several tables holds the texts."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from ...errors import DataError
from ..files import Source
from .columns import find_column, listing, names_text
from .header import Line, name_rows
from .rows import Row, TableOptions, is_blank

Sheets = Mapping[str, list[Line]]

RESULTS_SHEET = "mentions"
"""Ours. Rows past its limit go on in "mentions 2", and so on."""
FAR = 100
"""Empty rows, past which something beside the table is no part of it."""


def sheet_rows(
    sheets: Sheets, source: Source, options: TableOptions, hidden: Collection[str] = ()
) -> Iterator[Row]:
    """The rows of the sheet that is named, or else of the one visible sheet that has texts."""
    further = [
        x for x in sheets if RESULTS_SHEET in sheets and re.fullmatch(rf"{RESULTS_SHEET} \d+", x)
    ]
    if options.sheet is not None:
        name = find_column(sheets, options.sheet, "sheet", source.name, kind="sheet")
    else:
        first_sheets = {name: lines for name, lines in sheets.items() if name not in further}
        name = _choose(first_sheets, source, options.first_column, hidden)
    parts = {name: source}
    if name == RESULTS_SHEET and options.sheet is None:
        parts |= {x: replace(source, name=f"{source.name}, sheet {x!r}") for x in further}
    return chain.from_iterable(
        name_rows(_table(sheets[name], part), part, options, sheet=True)
        for name, part in parts.items()
    )


def _table(lines: list[Line], source: Source) -> Iterator[Line]:
    """Without empty columns, and without stray cells far below and beside the rest."""
    kept: list[Line] = []
    used: set[int] = set()
    for line in lines:
        own = {i for i, cell in enumerate(line.cells) if not is_blank(cell)}
        is_far = len(kept) > 1 and line.number > kept[-1].number + FAR
        if is_far and len(own) == 1 and own.isdisjoint(used):
            source.note(f"left out the stray cell in row {line.number}")
        else:
            kept.append(line)
            used |= own
    columns = sorted(used)
    return (x._replace(cells=[x.cells[i] for i in columns if i < len(x.cells)]) for x in kept)


def _choose(sheets: Sheets, source: Source, column: str | None, hidden: Collection[str]) -> str:
    def names_the_text(name: str) -> bool:
        return any(
            names_text(cell, column) for line in sheets[name][:20][:-1] for cell in line.cells
        )

    filled = [name for name, lines in sheets.items() if lines]
    visible = [name for name in filled if name not in hidden] or filled
    choices = list(filter(names_the_text, visible)) or visible or list(sheets)[:1]
    if len(choices) > 1:
        cause = f"which sheet holds the texts? Give `sheet` one of {listing(choices)}"
        raise DataError.at(source.name, cause)
    if len(filled) > 1:
        source.note(f"reading the sheet {choices[0]!r} (see `sheet`)")
    return choices[0]
