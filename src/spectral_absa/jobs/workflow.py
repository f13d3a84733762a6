"""From a file of texts to its records, its report and its tasks for labelling."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, fields, replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..cache import fingerprint, model_files
from ..data.files import open_source
from ..data.journal import Journal, open_journal
from ..data.language import looks_foreign
from ..data.tables import Table, TableOptions
from ..hub.bundled import ROUTES
from ..hub.locating import ModelName
from ..model_options import ModelOptions
from ..models.reader import Reader
from ..reports.summary import Tally
from .job import FileJob
from .local_ray import ray_session
from .outputs import Outputs
from .questions import Question, about_aspects, whole_text

logger = logging.getLogger(__name__)

MULTILINGUAL_VOCABULARY = 100_000
"""Tokens. An encoder for one language has fewer."""

Listener = Callable[[list[dict[str, Any]]], None]


@dataclass(frozen=True)
class RayOptions:
    """How to spread a file over Ray's processes.

    Attributes:
        workers: By default, one for each CPU.
        address: Of a cluster. By default Ray starts on this computer.
    """

    workers: int | None = None
    address: str | None = None


def analyze_file(
    file: str | PathLike[str],
    output: str | PathLike[str] | Outputs | None = None,
    *,
    model: ModelName | ModelOptions | None = None,
    aspects: Sequence[str] | None = None,
    table: TableOptions | None = None,
    ray: RayOptions | None = None,
    listener: Listener | None = None,
    **outputs: Any,
) -> Tally:
    """Run a model over a file. If a run with an output is cut short, the same call carries on.

    Args:
        file: Any table of texts, or "-" for standard input.
        output: The file for the records, or `Outputs`.
        model: By default "triplets", or with `aspects` "aspects".
        aspects: Classify these wherever they occur; with an empty list, each row's own.
        table: The text columns and the like, where the file leaves them open.
        ray: Spread the work over many processes.
        listener: Is called with the records as they are finished, a list at a time.
        **outputs: Fields of `Outputs`, such as `report="report.html"` or `topics="hotels"`.

    Returns:
        The counts of rows, errors and mentions. Its `table()` has a row for each aspect.
    """
    wanted = output if isinstance(output, Outputs) else Outputs(output, **outputs)
    model, table = _model_options(model, aspects), table or TableOptions()
    wanted.check(Path(file))
    with ExitStack() as stack:
        source = stack.enter_context(open_source(file, table.encoding))
        job = FileJob(Table(source, table), ["language"] if model.name in ROUTES else [])
        question = whole_text if aspects is None else about_aspects(aspects, job.columns)
        if job.sentiments and aspects is not None:
            raise ValueError(
                "`positive_column` and `negative_column` are for analyze, not classify"
            )
        job.note_unread_columns()
        wanted.check_columns(job, source.name)
        pipeline = _load(model, aspects, on_cpu=bool(ray))

        if path := wanted.progress:
            files = [source.path, *model_files(pipeline.checkpoint)]
            identity = fingerprint(files, _settings(table, aspects, model))
        else:
            path, identity = Path(stack.enter_context(TemporaryDirectory()), "progress"), ""
        journal = stack.enter_context(open_journal(path, identity))
        job.check_journal(journal)
        if len(journal):
            logger.info("Carrying on after row %d of %d", len(journal), job.total)
        chunks = (
            _on_ray(job, question, journal, model, ray)
            if ray
            else job.run(pipeline, question, journal)
        )
        try:
            tally, records = _follow(journal, chunks, wanted, listener)
            types = {
                job.names[x]: kind for x, kind in job.table.contents.types.items() if x in job.names
            }
            title, labels = Path(source.name).name, pipeline.config.labels
            tally.overview = wanted.write(records, title, labels, types)
        except (KeyboardInterrupt, OSError):
            if wanted.progress:
                logger.warning("Stopped. The same command carries on from here.")
            raise
    _note_languages(
        model, pipeline, tally.foreign, f"{tally.foreign:,} of {tally.texts:,} rows are"
    )
    return tally


def analyze_text(
    text: str, outputs: Outputs, model: ModelOptions, aspects: Sequence[str] | None = None
) -> dict[str, Any]:
    """As `analyze_file`, for one text, which must hold the `aspects`. Returns its record."""
    outputs.check()
    model = _model_options(model, aspects)
    if aspects is not None and not aspects:
        raise ValueError("which aspects? Give `aspect`, or let `analyze` find them")
    pipeline = _load(model, aspects)
    [record] = outputs.with_topics(pipeline.records([{"text": text, "aspects": aspects}]))
    outputs.write([record], "Text", pipeline.config.labels)
    _note_languages(model, pipeline, looks_foreign(text), "The text is")
    return record


def _model_options(model: ModelName | ModelOptions | None, aspects: Any) -> ModelOptions:
    if not isinstance(model, ModelOptions):
        model = ModelOptions(model or ("triplets" if aspects is None else "aspects"))
    classifies_any = model.name == "auto" and aspects is not None
    return replace(model, name="aspects-auto") if classifies_any else model


def _note_languages(model: ModelOptions, pipeline: Reader, foreign: int, subject: str) -> None:
    reads_many = model.name in ROUTES or len(pipeline.tokenizer) > MULTILINGUAL_VOCABULARY
    if foreign and not reads_many:
        logger.warning(
            "%s not in English, and may be misread; for those, use `model` auto", subject
        )


def _load(model: ModelOptions, aspects: Any, on_cpu: bool = False) -> Reader:
    pipeline = model.load(device="cpu") if on_cpu else model.open()  # the GPUs are the workers'
    if (aspects is None) != pipeline.finds_aspects:
        raise ValueError(
            f"{model.name} classifies aspects that you name: use `classify`, or another model"
            if aspects is None
            else f"{model.name} finds the aspects itself: use `analyze`, or another model"
        )
    return pipeline


def _settings(table: TableOptions, aspects: Any, model: ModelOptions) -> tuple[Any, ...]:
    """What the records depend on. A setting at its default leaves a stored job's identity alone."""
    filters = (model.min_score, model.implicit) if model.min_score or not model.implicit else ()
    later = [
        (x.name, getattr(table, x.name))
        for x in fields(table)
        if not x.repr and x.name != "encoding"
    ]
    later += [("implied_opinions", model.implied_opinions and None), ("style", model.style)]
    later += [("routed", model.name in ROUTES or None)]
    given = [(name, value) for name, value in later if value is not None]
    return (
        table,
        table.encoding,
        aspects if aspects is None else list(aspects),
        model.backend,
        *filters,
        *given,
    )


def _on_ray(
    job: FileJob, question: Question, journal: Journal, model: ModelOptions, ray: RayOptions
) -> Iterator[list[dict[str, Any]]]:
    from .cluster import spread  # imports torch

    options = asdict(model)
    with ray_session(ray.address, cpus=ray.workers):
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        engine = partial(spread, model=options.pop("name"), workers=ray.workers, **options)
        yield from job.run_at_once(engine, question, journal)


def _follow(
    journal: Journal,
    chunks: Iterable[list[dict[str, Any]]],
    outputs: Outputs,
    listener: Listener | None,
) -> tuple[Tally, Iterable[dict[str, Any]]]:
    """Count and pass on the records as they come. The journal holds no topics: they may change."""
    tally, kept = Tally(), []
    stored = iter(journal)
    earlier = iter(lambda: list(islice(stored, 1024)), [])
    chunks = chain(earlier, chunks)
    if outputs.waits_for_all:
        chunks = [[record for chunk in chunks for record in chunk]]
    for chunk in map(outputs.with_topics, chunks):
        for record in chunk:
            tally.add(record)
        kept += chunk if outputs.waits_for_all else []
        if listener:
            listener(chunk)
    return tally, kept or journal
