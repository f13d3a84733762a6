"""Labelled data to `datasets.Dataset`s of records."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path

import pyarrow as pa
from datasets import Dataset, Features, List, Value

from ..errors import DataError
from .benchmarks import Benchmark, find_benchmark
from .files import Source, open_source
from .formats.aesc import aesc_entries
from .formats.app_reviews import TEXT, app_reviews
from .formats.aste import SEPARATOR, aste_entries
from .formats.labelled_tables import table_records
from .formats.multilingual import dimabsa_entries, m_absa_entries, opener_entries
from .formats.quadruples import ACOS_LABEL, acos_entries, memd_entries, quoted_entries
from .formats.semeval import semeval_entries, semeval_reviews
from .formats.topic_sheets import is_topic_sheet, topic_sheet_entries
from .formats.twitter import POLARITIES, TARGET, twitter_entries
from .label_checks import conflicts
from .records import (
    CONFLICT,
    FLAGS,
    MENTION_KEYS,
    Checked,
    Entry,
    Record,
    collect_records,
    parse_record,
)
from .splits import cut_dev, cut_reviews, pool, without
from .tables import Table, TableOptions
from .tables.table import BINARY_FORMATS
from .tables.web_pages import is_web_page

logger = logging.getLogger(__name__)

StrPath = str | PathLike[str]

_SPAN = {"text": Value("string"), "start": Value("int64"), "end": Value("int64")}
FEATURES = Features(
    text=Value("string"),
    mentions=List({"aspect": _SPAN, "opinion": _SPAN, "sentiment": Value("string")}),
    opinions=List(_SPAN),
)
_OPTIONAL_COLUMNS = dict.fromkeys(FLAGS, Value("bool")) | {"label_style": Value("string")}


def read_dataset(
    data: StrPath, split: str = "train", options: TableOptions | None = None
) -> Dataset:
    """Read a file in any known format, which is found from its content, a folder, or a benchmark.

    Args:
        data: A path, or a benchmark's name such as "aste-v2-14res" or "aste-v2-14res:dev".
        split: Of a benchmark whose name gives none.
        options: The text column, the sheet and the like, where a file leaves them open.

    Returns:
        A row for each text, with `text`, `mentions` and `opinions`.
    """
    return _dataset(data, read_records(data, split, options))


def read_records(
    data: StrPath, split: str = "train", options: TableOptions | None = None
) -> list[Record]:
    """As `read_dataset`, but a list."""
    options = options or TableOptions()
    if benchmark := find_benchmark(data, split):
        records = _read_benchmark(benchmark)
    elif Path(data).is_dir():
        records = collect_records(aesc_entries(Path(data)))
    else:
        with open_source(data, options.encoding) as source:
            records = _read_source(source, options)
    if not records:
        raise DataError.at(data, "it holds no records")
    return records


def read_topic_labels(data: StrPath, options: TableOptions | None = None) -> list[Record]:
    """As `read_records`, which may also be a plain sheet of texts and their topics."""
    options = options or TableOptions()
    if find_benchmark(data, "train") or Path(data).is_dir():
        return read_records(data, "train", options)
    with open_source(data, options.encoding) as source:
        is_table = source.head(4) in BINARY_FORMATS or not _published_format(source)
        if is_table and is_topic_sheet(table := Table(source, options)):
            return collect_records(topic_sheet_entries(table))
        return _read_source(source, options)


def read_training_data(
    train: Sequence[str], dev: str | None, options: TableOptions | None = None
) -> tuple[list[Record], list[Record]]:
    """Pooled training records, and dev records. A dev split cut from training data leaves it."""
    records = pool(read_records(data, "train", options) for data in train)
    if dev is None:
        return Checked(records), []
    dev_records, benchmark = read_records(dev, "dev", options), find_benchmark(dev, "dev")
    is_cut = benchmark and benchmark.is_cut
    return Checked(without(records, dev_records) if is_cut else records), dev_records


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
    if source.head(4) in BINARY_FORMATS or not (read := _published_format(source)):
        return table_records(Table(source, options))
    records = _without_conflict(collect_records(read(source)), source.name)
    if count := sum(1 for record in records for _ in conflicts([("", record)])):
        logger.warning("%s: %d terms have two sentiments, and keep both", source.name, count)
    return records


def _published_format(source: Source) -> Callable[[Source], Iterator[Entry]] | None:
    """The reader of the benchmarks' format that a text file is in, if any."""
    pieces = filter(None, (piece.strip() for piece in source.pieces(2**20)))
    first, second, third = (next(pieces, "") for _ in range(3))
    head = "\n".join([first, second, third, *islice(pieces, 50)])  # the first may have no label
    if first.startswith("<"):
        return None if is_web_page(source) else semeval_entries
    if re.match(r'\[\s*\{\s*"raw_words"', first + second + third):
        return memd_entries
    if first.startswith("[") and re.search(r'"Polar_expression"\s*:\s*\[', head):
        return opener_entries
    if first.startswith("{") and '"Quadruplet"' in first:
        return dimabsa_entries
    if first.startswith(('{"', "[{")):
        return None
    if SEPARATOR in first and (quoted := re.search(rf"{SEPARATOR}\[(\[['\"].*?['\"]\])", head)):
        has_opinions = not re.search(r"(itive|ative|tral|flict)['\"]\]$", quoted[1])
        return quoted_entries if has_opinions else m_absa_entries
    if SEPARATOR in first:
        return aste_entries
    if ACOS_LABEL.fullmatch(first.rpartition("\t")[2]):
        return acos_entries
    return twitter_entries if TARGET in first and third in POLARITIES else None


def _read_benchmark(benchmark: Benchmark) -> list[Record]:
    if benchmark.name.startswith("m-absa"):
        with open_source(benchmark.fetch(), "utf-8") as source:
            readable = collect_records(_readable(m_absa_entries(source), benchmark.name))
        return _without_conflict(readable, benchmark.name)
    if not benchmark.is_whole:
        records = read_records(benchmark.fetch())
        return Checked(cut_dev(records)[1]) if benchmark.is_cut else records
    with open_source(benchmark.fetch()) as source:
        if source.suffix == ".xml":
            reviews = list(semeval_reviews(source))
        else:
            reviews = app_reviews(Table(source, TableOptions(TEXT)))
        records = collect_records(cut_reviews(reviews)[benchmark.split])
    return _without_conflict(records, benchmark.name)


def _readable(entries: Iterator[Entry], name: str) -> Iterator[Entry]:
    """Machine translation has broken some rows, which a user of the benchmark can't mend."""
    broken = 0
    for place, read in entries:
        try:
            yield place, parse_record(read())
        except ValueError:
            broken += 1
    if broken:
        logger.warning("%s: left out %d rows whose labels don't parse or fit", name, broken)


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
    keys = {key for record in records for key in record}
    values = defaultdict(list)
    for mention in (mention for record in records for mention in record["mentions"]):
        for key in mention.keys() - MENTION_KEYS:
            values[key].append(mention[key])  # type: ignore[literal-required]
    try:
        fields = Features.from_arrow_schema(
            pa.schema({x: pa.array(values[x]).type for x in sorted(values)})
        )
    except pa.ArrowException as error:
        raise DataError.at(
            name, f"a key of the mentions has values of mixed kinds ({error})"
        ) from None
    features = Features(FEATURES | {"mentions": List(FEATURES["mentions"].feature | fields)})
    features |= {key: kind for key, kind in _OPTIONAL_COLUMNS.items() if key in keys}
    blanks = {key: False if key in FLAGS else None for key in _OPTIONAL_COLUMNS if key in keys}
    return Dataset.from_list([blanks | record for record in records], features)
