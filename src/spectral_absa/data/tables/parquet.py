"""Parquet files."""

from collections.abc import Iterator

import pyarrow
import pyarrow.parquet

from ...errors import DataError, first_line
from ..column_types import ColumnTypes, scalar_types
from ..files import Source, check_unpacked_size
from .rows import Row

PARQUET = b"PAR1"


def parquet_rows(source: Source, types: ColumnTypes) -> Iterator[Row]:
    """The rows. `types` gets those of the columns of numbers and times."""
    try:
        # Spark's and Hive's INT96 times would be read as nanoseconds, which wrap around in 2262.
        with pyarrow.parquet.ParquetFile(
            source.path, buffer_size=2**20, pre_buffer=False, coerce_int96_timestamp_unit="us"
        ) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_unpacked_size(source, sum(group.total_byte_size for group in groups))
            if len(set(names := file.schema_arrow.names)) < len(names):
                raise DataError.at(source.name, "two columns have the same name; rename one")
            types |= scalar_types(file.schema_arrow)
            rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
            for number, cells in enumerate(rows, start=1):
                yield Row(source.place(number, "row"), cells)
    except OverflowError:
        cause = "a date lies outside the years 1 to 9999; export that column as text"
        raise DataError.at(source.name, cause) from None
    except (pyarrow.ArrowException, OSError) as error:
        raise DataError.at(source.name, f"damaged Parquet ({first_line(error)})") from None
