"""Any supported file as a table, whose format is found from its content."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any
from weakref import finalize

from pyarrow.types import is_temporal

from ...errors import DataError
from ..column_types import ColumnKinds, ColumnTypes
from ..files import Source
from .archives import is_archive, open_archive
from .columns import find_column, find_text_column, names_text
from .delimited import delimited_rows
from .json_rows import is_json, json_rows
from .nesting import flatten
from .parquet import PARQUET, parquet_rows
from .rows import Row, TableOptions, free_name, plain_value
from .sheets import sheet_rows
from .web_pages import is_web_page, page_tables
from .workbooks import COMPOUND_FILE, ZIP, workbook_rows

_WORKBOOKS = (ZIP, COMPOUND_FILE)
BINARY_FORMATS = (PARQUET, *_WORKBOOKS)
_UNREADABLE = (b"%PDF", b"<?xm", b"{\\rt")


class Table:
    """A file's rows, which can be iterated more than once.

    The whole file is parsed at the start, so that a bad one fails before any long work. Its rows
    then wait on disk, a line of JSON each.

    Attributes:
        total: The number of rows.
        columns: Their names, in order.
        types: Of the columns whose numbers or times the rows hold as text.
        is_workbook: Whether this is an Excel file, in which a text may be stored as a number.
    """

    def __init__(self, source: Source, options: TableOptions | None = None) -> None:
        self.source, self.options = source, options or TableOptions()
        self.is_workbook = False
        self.total = 0
        self.types: ColumnTypes = {}
        self._spool = SpooledTemporaryFile(2**24)  # noqa: SIM115
        finalize(self, self._spool.close)
        kinds = ColumnKinds()
        rows, self._nested_text_column = flatten(self._read(), source, self.options.first_column)
        for place, cells, error in rows:
            try:
                self._spool.write(json.dumps([place, plain_value(cells), error]).encode() + b"\n")
            except ValueError as limit:
                raise DataError.at(place, limit) from None
            self.total += 1
            kinds.add(cells)
        self.columns = dict.fromkeys(kinds)
        times = {x: kind for x, kind in kinds.arrow_types().items() if is_temporal(kind)}
        self.types = times | self.types

    def __iter__(self) -> Iterator[Row]:
        position = 0
        for _ in range(self.total):
            self._spool.seek(position)
            line = self._spool.readline()
            position += len(line)
            yield Row(*json.loads(line))

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        """The cells of the first rows that could be read."""
        rows = list(islice(self, 1000))
        sample = [row.cells for row in rows if "unread" not in row.cells or not row.error]
        if rows and not sample:
            raise DataError.at(rows[0].place, rows[0].error)
        return sample

    @cached_property
    def text_column(self) -> str:
        """The column with the text, or the first of those that are named."""
        if not self.sample:
            return "text"
        wanted = self.options.first_column
        if wanted and not self._nested_text_column:
            return self.find(wanted)
        column = self._nested_text_column or find_text_column(self.sample, None, self.source.name)
        if not wanted and not names_text(column):
            self.source.note(f"reading the texts in {column!r} (see `column`)")
        return column

    def find(self, wanted: str, flag: str = "column") -> str:
        """The column that a user named, by its name or by the end of a dotted path."""
        return find_column(self.columns, wanted, flag, self.source.name)

    def _read(self) -> Iterator[Row]:
        if not is_archive(self.source):
            yield from self._read_file(self.source, self.options)
            return
        with open_archive(self.source, self.options, _rows) as (files, options):
            for name, file in files.items():
                for row in self._read_file(file, options):
                    origin = {free_name("file", row.cells): name} if len(files) > 1 else {}
                    yield row._replace(cells=row.cells | origin)

    def _read_file(self, source: Source, options: TableOptions) -> Iterator[Row]:
        self.is_workbook = source.magic in _WORKBOOKS
        return _rows(source, options, self.types)


def _rows(source: Source, options: TableOptions, types: ColumnTypes | None = None) -> Iterator[Row]:
    """A file's rows as they stand. `types` gets those of the columns, where the file has any."""
    if source.magic in _WORKBOOKS:
        return workbook_rows(source, options)
    if source.magic == PARQUET:
        return parquet_rows(source, {} if types is None else types)
    if source.suffix == ".parquet" or source.magic in _UNREADABLE:
        cause = "this format can't be read; use CSV, Excel, JSON, Parquet or plain text"
        raise DataError.at(source.name, cause)
    if is_web_page(source):
        return sheet_rows(page_tables(source), source, options)
    return json_rows(source, options) if is_json(source) else delimited_rows(source, options)
