"""Labelled data to `datasets.Dataset`s of records."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from datasets import Dataset, Features, List, Value

from ..errors import DataError
from .benchmarks import Benchmark, find_benchmark
from .files import Source, open_source
from .formats.aesc import aesc_entries
from .formats.aste import SEPARATOR, aste_entries
from .formats.labelled_tables import table_records
from .formats.semeval import semeval_entries
from .formats.twitter import POLARITIES, TARGET, twitter_entries
from .records import CONFLICT, Record, collect_records
from .splits import cut_dev, pool, without
from .tables import Table, TableOptions
from .tables.table import BINARY_FORMATS

logger = logging.getLogger(__name__)

StrPath = str | PathLike[str]

_SPAN = {"text": Value("string"), "start": Value("int64"), "end": Value("int64")}
FEATURES = Features(
    text=Value("string"),
    mentions=List({"aspect": _SPAN, "opinion": _SPAN, "sentiment": Value("string")}),
    opinions=List(_SPAN),
)


def read_dataset(
    data: StrPath, split: str = "train", options: TableOptions | None = None
) -> Dataset:
    """Read a file in any known format, which is found from its content, a folder, or a benchmark.

    Args:
        data: A path, or a benchmark's name such as "aste-v2-14res" or "aste-v2-14res:dev".
        split: Of a benchmark whose name gives none.
        options: The text column or the sheet, where a table leaves them open.
    """
    if benchmark := find_benchmark(data, split):
        return _read_benchmark(benchmark)
    if Path(data).is_dir():
        return _dataset(data, collect_records(aesc_entries(Path(data))))
    with open_source(data) as source:
        return _dataset(data, _read_source(source, options or TableOptions()))


def read_training_data(
    train: Sequence[str], dev: str | None, options: TableOptions | None = None
) -> tuple[list[Record], list[Record]]:
    """Pooled training records, and dev records. A dev split cut from training data leaves it."""
    records = pool(read_dataset(data, "train", options).to_list() for data in train)
    if dev is None:
        return records, []
    dev_records, benchmark = read_dataset(dev, "dev", options).to_list(), find_benchmark(dev, "dev")
    return without(records, dev_records) if benchmark and benchmark.is_cut else records, dev_records


def read_jsonl(path: StrPath) -> Dataset:
    """Read our own records, one on each line."""
    with open_source(path) as source:
        return _dataset(path, table_records(Table(source)))


def read_aste(path: StrPath) -> Dataset:
    """Read ASTE-Data-V1 or V2, or DMASTE."""
    with open_source(path) as source:
        return _dataset(path, collect_records(aste_entries(source)))


def read_semeval(path: StrPath, *, keep_conflict: bool = False) -> Dataset:
    """Read SemEval-2014, SemEval-2016 or MAMS. Like the papers, leave "conflict" aspects out."""
    with open_source(path) as source:
        return _dataset(path, _semeval_records(source, keep_conflict))


def _read_source(source: Source, options: TableOptions) -> list[Record]:
    if source.head(4) not in BINARY_FORMATS:
        pieces = (piece.strip() for piece in source.pieces(2**20))
        first, _, third = (next(filter(None, pieces), "") for _ in range(3))
        if first.startswith("<"):
            return _semeval_records(source, keep_conflict=False)
        if SEPARATOR in first and not first.startswith(('{"', "[{")):
            return collect_records(aste_entries(source))
        if TARGET in first and third in POLARITIES:
            return collect_records(twitter_entries(source))
    return table_records(Table(source, options))


def _read_benchmark(benchmark: Benchmark) -> Dataset:
    dataset = read_dataset(benchmark.fetch())
    return _dataset(benchmark.name, cut_dev(dataset.to_list())[1]) if benchmark.is_cut else dataset


def _semeval_records(source: Source, keep_conflict: bool) -> list[Record]:
    records, dropped = collect_records(semeval_entries(source)), 0
    for record in records:
        kept = [m for m in record["mentions"] if keep_conflict or m["sentiment"] != CONFLICT]
        dropped += len(record["mentions"]) - len(kept)
        record["mentions"] = kept
    if dropped:
        logger.warning("%s: left out %d aspects labelled %r", source.name, dropped, CONFLICT)
    return records


def _dataset(name: object, records: list[Record]) -> Dataset:
    if not records:
        raise DataError.at(name, "it holds no records")
    if any("implicit_unlabelled" in record for record in records):
        rows = [{"implicit_unlabelled": False, **record} for record in records]
        return Dataset.from_list(rows, Features(**FEATURES, implicit_unlabelled=Value("bool")))
    return Dataset.from_list(records, features=FEATURES)
