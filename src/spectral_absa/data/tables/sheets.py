"""Which of a file's several tables holds the texts."""

from collections.abc import Collection, Iterator, Mapping

from ...errors import DataError
from ..files import Source
from .columns import find_column, listing, names_text
from .header import Line, name_rows
from .rows import Row, TableOptions, is_blank

Sheets = Mapping[str, list[Line]]


def sheet_rows(
    sheets: Sheets, source: Source, options: TableOptions, hidden: Collection[str] = ()
) -> Iterator[Row]:
    """The rows of the sheet that is named, or else of the one visible sheet that has texts."""
    if options.sheet is not None:
        name = find_column(sheets, options.sheet, "sheet", source.name, kind="sheet")
    else:
        name = _choose(sheets, source, options.first_column, hidden)
    return name_rows(_without_margin(sheets[name]), source, options, sheet=True)


def _without_margin(lines: list[Line]) -> Iterator[Line]:
    """A table need not start in column A."""
    filled = (i for line in lines for i, cell in enumerate(line.cells) if not is_blank(cell))
    margin = min(filled, default=0)
    return (line._replace(cells=line.cells[margin:]) for line in lines)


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
