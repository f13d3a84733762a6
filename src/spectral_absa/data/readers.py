"""Labelled data to `datasets.Dataset`s of records."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

import pyarrow as pa
from datasets import Dataset, Features, List, Value

from ..errors import DataError
from .benchmarks import find_benchmark
from .files import open_source
from .formats.aesc import read_aesc
from .formats.aste import parse_aste
from .formats.labelled_tables import table_records, topic_records
from .formats.published import drop_conflict, line_entries, read_published, semeval_records
from .records import FLAGS, MENTION_KEYS, Checked, Record, collect_records
from .splits import pool, without
from .tables import Table, TableOptions

StrPath = str | PathLike[str]

_SPAN = {"text": Value("string"), "start": Value("int64"), "end": Value("int64")}
FEATURES = Features(
    text=Value("string"),
    mentions=List({"aspect": _SPAN, "opinion": _SPAN, "sentiment": Value("string")}),
    opinions=List(_SPAN),
)
_OPTIONAL_COLUMNS = dict.fromkeys(FLAGS, Value("bool"))
_OPTIONAL_COLUMNS |= dict.fromkeys(["question", "label_style"], Value("string"))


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
    return _read(data, split, options or TableOptions(), table_records)


def read_topic_labels(data: StrPath, options: TableOptions | None = None) -> list[Record]:
    """As `read_records`, which may also be a plain sheet of texts and their topics."""
    return _read(data, "train", options or TableOptions(), topic_records)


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
        return _dataset(path, collect_records(line_entries(source), parse_aste))


def read_semeval(path: StrPath, *, keep_conflict: bool = False) -> Dataset:
    """Read SemEval-2014, SemEval-2016 or MAMS. Like the papers, leave "conflict" aspects out."""
    with open_source(path) as source:
        records = semeval_records(source)
    return _dataset(path, records if keep_conflict else drop_conflict(records, source.name))


def _read(
    data: StrPath, split: str, options: TableOptions, read_table: Callable[[Table], list[Record]]
) -> list[Record]:
    if benchmark := find_benchmark(data, split):
        return benchmark.read()
    if Path(data).is_dir():
        records: list[Record] = read_aesc(Path(data))
    else:
        with open_source(data, options.encoding) as source:
            published = read_published(source)
            records = read_table(Table(source, options)) if published is None else published
    if not records:
        raise DataError.at(data, "it holds no records")
    return records


def _dataset(name: object, records: list[Record]) -> Dataset:
    """With a column or a mention's field for each optional key that occurs."""
    if not records:
        raise DataError.at(name, "it holds no records")
    keys = {key for record in records for key in record}
    mentions = (mention for record in records for mention in record["mentions"])
    further = [{key: x for key, x in m.items() if key not in MENTION_KEYS} for m in mentions]
    try:
        fields = Features.from_arrow_schema(pa.schema(pa.array([{}, *further]).type))
    except pa.ArrowException as error:
        cause = f"a key of the mentions has values of mixed kinds ({error})"
        raise DataError.at(name, cause) from None
    fields = dict(sorted(fields.items()))
    features = Features(FEATURES | {"mentions": List(FEATURES["mentions"].feature | fields)})
    features |= {key: kind for key, kind in _OPTIONAL_COLUMNS.items() if key in keys}
    blanks = {key: False if key in FLAGS else None for key in _OPTIONAL_COLUMNS if key in keys}
    return Dataset.from_list([blanks | record for record in records], features)
