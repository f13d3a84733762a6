"""Any supported file as a table, whose format is found from its content."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import pyarrow
import pyarrow.parquet

from ...errors import DataError, first_line
from ..files import Source, check_unpacked_size
from .columns import find_text_column, names_text
from .delimited import delimited_rows
from .json_rows import is_json, json_rows
from .rows import Row, TableOptions, plain_value
from .workbooks import COMPOUND_FILE, ZIP, workbook_rows

PARQUET = b"PAR1"
BINARY_FORMATS = (PARQUET, ZIP, COMPOUND_FILE)


@dataclass
class Table:
    """Can be iterated more than once. Rows are streamed, never held."""

    source: Source
    options: TableOptions = field(default_factory=TableOptions)

    def __iter__(self) -> Iterator[Row]:
        for place, cells, error in self._read():
            try:
                yield Row(place, plain_value(cells), error)
            except ValueError as limit:
                raise DataError.at(place, limit) from None

    @cached_property
    def is_workbook(self) -> bool:
        return self.source.head(4) in (ZIP, COMPOUND_FILE)

    @cached_property
    def text_column(self) -> str:
        rows = list(islice(self, 1000))
        sample = [row for row in rows if "unread" not in row.cells or not row.error]
        if rows and not sample:
            raise DataError.at(rows[0].place, rows[0].error)
        column = find_text_column(sample, self.options.column, self.source.name) if rows else "text"
        if not names_text(column, self.options.column):
            self.source.note(f"reading the texts in {column!r} (see --column)")
        return column

    def _read(self) -> Iterator[Row]:
        if self.is_workbook:
            return workbook_rows(self.source, self.options)
        if self.source.head(4) == PARQUET:
            return _parquet_rows(self.source)
        if self.source.suffix == ".parquet" or self.source.head(5) in (
            b"%PDF-",
            b"<?xml",
            b"{\\rtf",
        ):
            cause = "this format can't be read; use CSV, Excel, JSON, Parquet or plain text"
            raise DataError.at(self.source.name, cause)
        return (json_rows if is_json(self.source) else delimited_rows)(self.source, self.options)


def _parquet_rows(source: Source) -> Iterator[Row]:
    try:
        with pyarrow.parquet.ParquetFile(source.path, buffer_size=2**20, pre_buffer=False) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_unpacked_size(source, sum(group.total_byte_size for group in groups))
            if len(set(names := file.schema_arrow.names)) < len(names):
                raise DataError.at(source.name, "two columns have the same name; rename one")
            rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
            for number, cells in enumerate(rows, start=1):
                yield Row(source.place(number, "row"), cells)
    except (pyarrow.ArrowException, OSError) as error:
        raise DataError.at(source.name, f"damaged Parquet ({first_line(error)})") from None
