"""Labelled data to `datasets.Dataset`s of records."""

import logging
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from datasets import Dataset, Features, List, Value

from ..errors import DataError
from .benchmarks import Benchmark, find_benchmark
from .files import Source, open_source
from .formats.aesc import aesc_entries
from .formats.app_reviews import TEXT, app_reviews
from .formats.aste import SEPARATOR, aste_entries
from .formats.labelled_tables import table_records
from .formats.quadruples import ACOS_LABEL, acos_entries, memd_entries, quoted_entries
from .formats.semeval import semeval_entries, semeval_reviews
from .formats.twitter import POLARITIES, TARGET, twitter_entries
from .records import CONFLICT, FLAGS, Record, collect_records
from .splits import cut_dev, cut_reviews, pool, without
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
_OPTIONAL_FIELDS = {"opinion_implied": Value("bool"), "topic": Value("string")}
_OPTIONAL_COLUMNS = dict.fromkeys(FLAGS, Value("bool")) | {"label_style": Value("string")}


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
        if re.search(rf"{SEPARATOR}\[\[['\"]", first):
            return collect_records(quoted_entries(source))
        if ACOS_LABEL.fullmatch(first.rpartition("\t")[2]):
            return collect_records(acos_entries(source))
        if re.match(rb'\W*\[\s*\{\s*"raw_words"', source.head()):
            return collect_records(memd_entries(source))
        if SEPARATOR in first and not first.startswith(('{"', "[{")):
            return collect_records(aste_entries(source))
        if TARGET in first and third in POLARITIES:
            return collect_records(twitter_entries(source))
    return table_records(Table(source, options))


def _read_benchmark(benchmark: Benchmark) -> Dataset:
    if benchmark.is_whole:
        with open_source(benchmark.fetch()) as source:
            if source.suffix == ".xml":
                reviews = list(semeval_reviews(source))
            else:
                reviews = app_reviews(Table(source, TableOptions(TEXT)))
            records = collect_records(cut_reviews(reviews)[benchmark.split])
        return _dataset(benchmark.name, _without_conflict(records, benchmark.name))
    dataset = read_dataset(benchmark.fetch())
    return _dataset(benchmark.name, cut_dev(dataset.to_list())[1]) if benchmark.is_cut else dataset


def _semeval_records(source: Source, keep_conflict: bool) -> list[Record]:
    records = collect_records(semeval_entries(source))
    return records if keep_conflict else _without_conflict(records, source.name)


def _without_conflict(records: list[Record], name: str) -> list[Record]:
    dropped = 0
    for record in records:
        kept = [mention for mention in record["mentions"] if mention["sentiment"] != CONFLICT]
        dropped += len(record["mentions"]) - len(kept)
        record["mentions"] = kept
    if dropped:
        logger.warning("%s: left out %d aspects labelled %r", name, dropped, CONFLICT)
    return records


def _dataset(name: object, records: list[Record]) -> Dataset:
    """With a column or a mention's field for each optional key that occurs."""
    if not records:
        raise DataError.at(name, "it holds no records")
    keys = {key for record in records for part in (record, *record["mentions"]) for key in part}
    fields = {key: kind for key, kind in _OPTIONAL_FIELDS.items() if key in keys}
    features = Features(FEATURES | {"mentions": List(FEATURES["mentions"].feature | fields)})
    features |= {key: kind for key, kind in _OPTIONAL_COLUMNS.items() if key in keys}
    blanks = {key: False if key in FLAGS else None for key in _OPTIONAL_COLUMNS if key in keys}
    return Dataset.from_list([blanks | record for record in records], features)
