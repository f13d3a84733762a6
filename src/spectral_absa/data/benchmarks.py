"""Public benchmarks by name: fetched from pinned commits, checksummed and cached.

SPECTRAL_ABSA_DATA names a local folder to read them from instead, and SPECTRAL_ABSA_MIRROR a server
that stands in for raw.githubusercontent.com.
"""

import difflib
import logging
import os
import tomllib
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import pooch

from ..cache import cache_root
from ..errors import DataError, first_line
from .files import Source, open_source
from .formats.aesc import read_aesc
from .formats.app_reviews import app_reviews
from .formats.published import drop_conflict, read_published
from .formats.quadruples import parse_quoted
from .formats.semeval import parse_sentence, semeval_reviews
from .records import Checked, Record, collect_records, parse_record, parse_records
from .splits import cut_dev, cut_reviews

logger = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")


@cache
def catalogue() -> dict[str, Any]:
    """Every benchmark's entry in benchmarks.toml and its like, by name."""
    files = sorted(Path(__file__).parent.glob("benchmarks*.toml"), reverse=True)
    return tomllib.loads("".join(file.read_text("utf-8") for file in files))


@dataclass(frozen=True)
class Benchmark:
    """One split of a public set."""

    name: str
    split: str

    @property
    def is_cut(self) -> bool:
        """Whether this is a dev split that isn't published, and is cut from the training split."""
        return self.split not in catalogue()[self.name] and not self.is_whole

    @property
    def is_whole(self) -> bool:
        """Whether the set is published without splits, which are then cut by review."""
        return "whole" in catalogue()[self.name]

    def fetch(self) -> Path:
        """The split's file, or its folder if it has several."""
        entry = catalogue()[self.name]
        files = entry["whole" if self.is_whole else "train" if self.is_cut else self.split]
        paths = [_fetch(entry, name, checksum) for name, checksum in files.items()]
        return paths[0] if len(paths) == 1 else paths[0].parent

    def read(self) -> list[Record]:
        """The split's records."""
        path = self.fetch()
        if path.is_dir():
            records: list[Record] = read_aesc(path)
        else:
            with open_source(path) as source:
                records = self._read_file(source)
        return Checked(cut_dev(records)[1]) if self.is_cut else records

    def _read_file(self, source: Source) -> list[Record]:
        if self.name.startswith("m-absa"):
            records = self._read_sound_lines(source)
        elif not self.is_whole:
            return read_published(source) or []
        elif source.suffix == ".xml":
            entries = cut_reviews(semeval_reviews(source))[self.split]
            records = collect_records(entries, partial(parse_sentence, source=source))
        else:
            records = collect_records(cut_reviews(app_reviews(source))[self.split])
        return drop_conflict(records, self.name)

    def _read_sound_lines(self, source: Source) -> Checked:
        """Machine translation has broken some rows, which a user of the benchmark can't mend."""
        records, broken = [], 0
        for _, line in source.lines():
            try:
                records.append(parse_record(parse_quoted(line)))
            except ValueError:
                broken += 1
        if broken:
            logger.warning("%s: left out %d rows with broken labels", self.name, broken)
        return parse_records(records)


def find_benchmark(data: object, split: str) -> Benchmark | None:
    """The benchmark that "name" or "name:split" stands for. An existing path wins over a name."""
    if not isinstance(data, str) or Path(data).exists():
        return None
    name, _, given = data.partition(":")
    if name not in catalogue():
        if near := difflib.get_close_matches(name, catalogue(), n=1, cutoff=0.75):
            raise FileNotFoundError(
                f"{data}: no such file or benchmark; the nearest is {near[0]!r}"
            )
        return None
    if (given or split) not in SPLITS:
        raise ValueError(f"{data}: the split must be one of {', '.join(SPLITS)}")
    return Benchmark(name, given or split)


def _fetch(entry: dict[str, Any], name: str, checksum: str) -> Path:
    if local := os.environ.get("SPECTRAL_ABSA_DATA"):
        path = Path(local, entry["folder"], name)
        if not path.is_file():
            raise FileNotFoundError(f"{path}: no such file; add it, or unset SPECTRAL_ABSA_DATA")
        if pooch.file_hash(str(path)) != checksum:
            raise DataError.at(path, "its checksum isn't the benchmark's; give it by its path")
        return path
    host = os.environ.get("SPECTRAL_ABSA_MIRROR", "https://raw.githubusercontent.com")
    url = f"{host.rstrip('/')}/{entry['source']}/{name}"
    path = cache_root() / "benchmarks" / entry["folder"] / name
    try:
        return Path(pooch.retrieve(url, checksum, path.name, path.parent))
    except ValueError:
        raise DataError.at(url, "the download has the wrong checksum; try again") from None
    except OSError as error:
        raise ConnectionError(
            f"{url} can't be fetched ({first_line(error):.100}); "
            "try again, or set SPECTRAL_ABSA_DATA to a folder with the benchmarks"
        ) from None
