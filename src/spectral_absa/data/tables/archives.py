"""Zip files, of which the tables that hold the texts are read as one."""

import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ...errors import DataError, first_line
from ..files import Source, check_unpacked_size
from .columns import find_column, listing, names_reply
from .nesting import SAMPLE, likeliest_tables
from .rows import Row, TableOptions

Reader = Callable[[Source, TableOptions], Iterator[Row]]

_TABLES = {".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".parquet"}
_TABLES |= {".xls", ".xlsx", ".xlsm"}
_DOCUMENT_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}


def is_archive(source: Source) -> bool:
    """Whether this is a zip of files. A workbook is a zip too, but of its own parts."""
    if not source.magic.startswith(b"PK"):
        return False
    try:
        with zipfile.ZipFile(source.path) as archive:
            return _DOCUMENT_PARTS.isdisjoint(archive.namelist())
    except zipfile.BadZipFile:
        return source.suffix == ".zip"


@contextmanager
def open_archive(
    source: Source, options: TableOptions, read: Reader
) -> Iterator[tuple[dict[str, Source], TableOptions]]:
    """The files with the texts, by name, and the options for them: `sheet` may have named one."""
    with TemporaryDirectory() as scratch:
        files = _extract(source, Path(scratch))
        if len(files) == 1 and options.sheet not in files:
            names = list(files)
        elif options.sheet is not None:
            names = [find_column(files, options.sheet, "sheet", source.name, kind="file")]
            options = replace(options, sheet=None)
        else:
            names = _choose(files, source, options, read)
            source.note(f"reading {listing(names)}, of {len(files)} files (see `sheet`)")
        yield {name: files[name] for name in names}, options


def _extract(source: Source, folder: Path) -> dict[str, Source]:
    """The files are stored under numbers, so that no name can lead out of the folder."""
    try:
        with zipfile.ZipFile(source.path) as archive:
            check_unpacked_size(source, sum(member.file_size for member in archive.infolist()))
            names = sorted(filter(_is_visible_file, archive.namelist()))
            tables = [name for name in names if PurePosixPath(name.lower()).suffix in _TABLES]
            if not tables and len(names) != 1:
                raise DataError.at(source.name, "it holds no CSV, Excel, JSON or Parquet file")
            files = {}
            for number, name in enumerate(tables or names):
                files[name] = Source(folder / str(number), f"{source.name}/{name}", source.encoding)
                with archive.open(name) as packed, files[name].path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            return files
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        cause = f"the archive can't be unpacked ({first_line(error)}); unpack it yourself"
        raise DataError.at(source.name, cause) from None


def _is_visible_file(name: str) -> bool:
    return not name.endswith("/") and not PurePosixPath(name).name.startswith((".", "~$"))


def _choose(
    files: dict[str, Source], source: Source, options: TableOptions, read: Reader
) -> list[str]:
    """Several files are one table if they have one format and the same columns, as pages do."""
    samples = {
        name: list(islice(read(replace(file, quiet=True), options), SAMPLE))
        for name, file in files.items()
        if not names_reply(PurePosixPath(name).stem)
    }
    columns = {name: {key for row in rows for key in row.cells} for name, rows in samples.items()}
    notes = [name for name in samples if files[name].suffix == ".txt" and len(columns[name]) < 2]
    tables = {name: rows for name, rows in samples.items() if name not in notes}
    names = likeliest_tables(tables, options.first_column) or notes or list(files)
    widest = max((columns.get(name, set()) for name in names), key=len)
    parts = [name for name in names if name in columns and columns[name] <= widest]
    if parts != names or len({files[name].suffix for name in names}) > 1:
        cause = f"which file holds the texts? Give `sheet` one of {listing(names)}"
        raise DataError.at(source.name, cause)
    return names
