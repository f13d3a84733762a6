"""Records to files, in the format that the extension names."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..column_types import ColumnTypes
from ..files import write_atomically
from .json_files import Records, json_line, write_json, write_jsonl
from .parquet import write_parquet
from .spreadsheets import write_csv, write_excel

__all__ = ["Records", "check_output", "find_writer", "json_line", "write_records"]

WRITERS: dict[str, Callable[[Records, Path], None]] = {
    ".jsonl": write_jsonl,
    ".ndjson": write_jsonl,
    ".json": write_json,
    ".parquet": write_parquet,
    ".csv": write_csv,
    ".tsv": partial(write_csv, separator="\t"),
    ".xlsx": write_excel,
}


def write_records(records: Records, path: str | Path, types: ColumnTypes | None = None) -> None:
    """Write records in the format of the path's ending. The file appears only when it is whole.

    Args:
        records: Predictions or labelled records. CSV and Excel get a row for each mention.
        path: Ends in .jsonl, .json, .parquet, .csv, .tsv or .xlsx.
        types: Arrow types for columns whose dates or numbers the records hold as text.
    """
    write = find_writer(Path(path))
    if write in (write_parquet, write_excel):
        write = partial(write, types=types)
    with write_atomically(Path(path)) as draft:
        write(list(records) if isinstance(records, Iterator) else records, draft)


def find_writer(path: Path) -> Callable[[Records, Path], None]:
    """The writer for a path's ending."""
    if path.suffix.lower() not in WRITERS:
        raise ValueError(f"{path}: the output must end in one of {', '.join(WRITERS)}")
    return WRITERS[path.suffix.lower()]


def check_output(path: Path, *inputs: Path) -> None:
    """Refuse a path that can't or mustn't be written, before any work is done."""
    if any(_same_file(path, other) for other in inputs):
        raise ValueError(f"{path} is the input or another output, and is never overwritten")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise OSError(f"{path} can't be written; name a file in a folder that exists and is yours")


def _same_file(one: Path, other: Path) -> bool:
    return (
        one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
    )
