"""Files as people save them: gzipped or piped, in any usual encoding."""

import gzip
import logging
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import chardet
from chardet import EncodingEra

from ..errors import DataError, saving

logger = logging.getLogger(__name__)

MAX_CELL = 1_000_000
"""Characters in one cell or text."""
MAX_ROW = 16_000_000
"""Characters in one line of a file, or in one element of a JSON array."""
BLOCK = 2**17
"""Characters that are read at a time."""
MAX_UNPACKED = 8 * 2**30
MAX_RATIO = 500
"""Of unpacked to packed size, once past 256 MiB."""


@dataclass
class Source:
    """An unpacked file that can be read more than once, and the name that messages give it."""

    path: Path
    name: str
    encoding: str | None = None
    quiet: bool = False
    """Whether the file is only glanced at, so that choices go untold."""
    _noted: set[str] = field(default_factory=set)

    @property
    def suffix(self) -> str:
        """The name's ending, under any ".gz"."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def place(self, number: int, unit: str = "line") -> str:
        """How a message names a line, or another `unit`, of this file."""
        return f"{self.name}, {unit} {number}"

    def note(self, choice: str) -> None:
        """Tell the user of a choice made in reading, once, however often the file is read."""
        if not self.quiet and choice not in self._noted:
            self._noted.add(choice)
            logger.warning("%s: %s", self.name, choice)

    @property
    def magic(self) -> bytes:
        """The first four bytes, by which a binary format is known."""
        with self.path.open("rb") as stream:
            return stream.read(4)

    @cached_property
    def start(self) -> str:
        """How the text begins, past any white space. A text format is known by it."""
        with self.open() as stream:
            return stream.read(BLOCK).lstrip()

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """The decoded text, with its line endings as they are."""
        encoding = self.encoding or self._detected_encoding
        try:
            with self.path.open(encoding=encoding, newline="") as stream:
                yield stream
        except LookupError:
            raise ValueError(f"there is no encoding {encoding!r}; check `encoding`") from None
        except UnicodeError as error:
            cause = f"this isn't text in {encoding} ({error}); name its `encoding`"
            raise DataError.at(self.name, cause) from None

    def text(self) -> str:
        """The whole text."""
        with self.open() as stream:
            return stream.read()

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        """Every line, numbered from 1, with its ending."""
        with self.open() as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_ROW + 1), ""), start=1):
                if line.count("\0") > 3:  # a stray one or two are left by databases
                    cause = "this isn't text, a workbook or Parquet; export it anew"
                    raise DataError.at(self.name, cause)
                if len(line) > MAX_ROW:
                    cause = f"a line has over {MAX_ROW:,} characters"
                    raise DataError.at(self.place(number), cause)
                yield number, line.removeprefix("\ufeff")  # left where exports were joined

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that aren't blank, numbered from 1, without their endings."""
        for number, line in self.raw_lines():
            if (line := line.rstrip("\r\n")).strip("\x1a").strip():
                yield number, line

    @cached_property
    def _detected_encoding(self) -> str:
        content = self.path.read_bytes()
        guess = chardet.detect(
            content,
            encoding_era=EncodingEra.MODERN_WEB,
            max_bytes=len(content) + 1,
            prefer_superset=True,
        )
        encoding = guess["encoding"] or "utf-8"
        if not content.isascii() and not encoding.lower().startswith("utf"):
            self.note(f"reading it as {encoding} (see `encoding`)")
        return encoding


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
            opened = nullcontext(sys.stdin.buffer) if piped else path.open("rb")
            with opened as stream, source.path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        if source.magic.startswith(b"\x1f\x8b"):
            source.path = _gunzip(source, Path(scratch, "unpacked"))
        yield source


def check_unpacked_size(source: Source, unpacked: int) -> None:
    """Refuse a file that unpacks to more than the limits allow."""
    if unpacked > min(MAX_UNPACKED, max(2**28, MAX_RATIO * source.path.stat().st_size)):
        limits = f"{MAX_UNPACKED >> 30} GiB, or {MAX_RATIO} times its size"
        raise DataError.at(source.name, f"it unpacks to over {limits}; unpack or split it first")


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.unfinished")
    try:
        with saving(path):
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
