"""Files as people save them: gzipped or piped, in any usual encoding."""

import codecs
import gzip
import logging
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import DataError

logger = logging.getLogger(__name__)

MAX_CELL = 1_000_000
"""Characters in one cell or text."""
MAX_ROW = 16_000_000
"""Characters in one line of a file, or in one element of a JSON array."""
MAX_UNPACKED = 8 * 2**30
MAX_RATIO = 500
"""Of unpacked to packed size, once past 256 MiB."""

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WINDOWS_1252 = {
    0xDC00 + b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(128, 256)
}
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


@dataclass
class Source:
    """An unpacked file that can be read more than once, and the name that messages give it."""

    path: Path
    name: str
    encoding: str | None = None
    _said: set[str] = field(default_factory=set)

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def place(self, number: int, unit: str = "line") -> str:
        return f"{self.name}, {unit} {number}"

    def note(self, choice: str) -> None:
        """Tell the user of a choice made in reading, once, however often the file is read."""
        if choice not in self._said:
            self._said.add(choice)
            logger.warning("%s: %s", self.name, choice)

    def head(self, size: int = 4096) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)

    def pieces(self, size: int) -> Iterator[str]:
        """The text line by line, endings included, with longer lines cut at `size` characters."""
        encoding = self.encoding or _detect_encoding(self.head())
        errors = "surrogateescape" if encoding == "utf-8" else "strict"
        try:
            with self.path.open(encoding=encoding, errors=errors, newline="") as stream:
                for number, piece in enumerate(iter(partial(stream.readline, size), "")):
                    yield self._mend(piece.removeprefix("\ufeff") if number == 0 else piece)
        except LookupError:
            raise ValueError(f"there is no encoding {encoding!r}; check --encoding") from None
        except UnicodeError as error:
            cause = f"this isn't whole {encoding} text ({error}); name its --encoding"
            raise DataError.at(self.name, cause) from None

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(self.pieces(MAX_ROW + 1), start=1):
            if len(line) > MAX_ROW:
                raise DataError.at(self.place(number), f"a line has over {MAX_ROW:,} characters")
            yield number, line

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that aren't blank, numbered from 1, without their endings."""
        for number, line in self.raw_lines():
            if (line := line.removeprefix("\ufeff").rstrip("\r\n")).strip("\x1a").strip():
                yield number, line

    def _mend(self, piece: str) -> str:
        if piece.count("\0") > 3:  # a stray one or two are left by databases
            raise DataError.at(self.name, "this isn't text, a workbook or Parquet; export it anew")
        if not _NOT_UTF8.search(piece):
            return piece
        self.note("it isn't UTF-8, so it is read as Windows-1252 (see --encoding)")
        return piece.translate(_WINDOWS_1252)


@contextmanager
def open_source(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Source]:
    """Open a file, or standard input for "-"."""
    piped, path = str(path) == "-", Path(path)
    if not piped and not path.exists():
        raise FileNotFoundError(f"{path}: no such file; check the path")
    if path.is_dir():
        raise DataError.at(path, "this is a folder; name a file in it")
    with TemporaryDirectory() as scratch:
        source = Source(path, "standard input" if piped else str(path), encoding)
        if piped or not path.is_file():
            source.path = Path(scratch, "piped")
            with source.path.open("wb") as copy:
                if piped:
                    shutil.copyfileobj(sys.stdin.buffer, copy)
                else:
                    with path.open("rb") as stream:
                        shutil.copyfileobj(stream, copy)
        if source.head(2) == b"\x1f\x8b":
            source.path = _gunzip(source, Path(scratch, "unpacked"))
        yield source


def check_unpacked_size(source: Source, unpacked: int) -> None:
    if unpacked > min(MAX_UNPACKED, max(2**28, MAX_RATIO * source.path.stat().st_size)):
        limits = f"{MAX_UNPACKED >> 30} GiB, or {MAX_RATIO} times its size"
        raise DataError.at(source.name, f"it unpacks to over {limits}; unpack or split it first")


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.unfinished")
    try:
        yield draft
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _gunzip(source: Source, target: Path) -> Path:
    try:
        with gzip.open(source.path) as packed, target.open("wb") as unpacked:
            while block := packed.read(2**22):
                check_unpacked_size(source, unpacked.tell() + len(block))
                unpacked.write(block)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DataError.at(source.name, f"the archive is damaged or cut short ({error})") from None
    return target


def _detect_encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > 8 * min(even, odd):  # every other byte is zero
        return "utf-16-be" if even > odd else "utf-16-le"
    declared = re.match(rb"<\?xml[^>]+encoding=[\"'](?!utf)([\w-]+)", head, re.IGNORECASE)
    return declared[1].decode() if declared else "utf-8"
