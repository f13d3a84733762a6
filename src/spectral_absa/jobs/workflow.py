"""From a file of texts to its records, its report and its tasks for labelling."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..cache import fingerprint, model_files
from ..data.files import open_source
from ..data.journal import Journal, open_journal
from ..data.language import count_languages, looks_foreign
from ..data.tables import Table, TableOptions
from ..data.tables.columns import fold
from ..hub.bundled import ROUTES
from ..hub.locating import ModelName
from ..loading import ModelOptions
from ..pipelines.analyzer import Analyzer
from ..reports.summary import Tally
from ..topics.stored_vectors import vectors_beside
from .cluster import records_on_ray
from .inputs import MakeInput, about_aspects, whole_text
from .job import FileJob
from .local_ray import ray_session
from .outputs import Outputs
from .updates import Update

logger = logging.getLogger(__name__)

MULTILINGUAL_VOCABULARY = 100_000
"""Tokens. An encoder for one language has fewer."""
LANGUAGE_SAMPLE = 2000
"""About as many rows, from all over a file, show which languages it is in."""

IN_MEMORY = 20_000
"""Records. Of more, each is read from the journal whenever topics or a report need it."""

Listener = Callable[[list[dict[str, Any]]], None]


@dataclass(frozen=True)
class RayOptions:
    """How to share a file between Ray's processes.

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
    update: str | PathLike[str] | None = None,
    **outputs: Any,
) -> Tally:
    """Run a model over a file. If a run with an output is cut short, the same call carries on.

    Args:
        file: Any table of texts, or "-" for standard input.
        output: The file for the records, or `Outputs`.
        model: By default "auto", which chooses a bundled one for each text by its language.
        aspects: Classify these wherever they occur; with an empty list, each row's own.
        table: The text columns and the like, where the file leaves them open.
        ray: Share the work between many processes.
        listener: Is called with the records as they are finished, a list at a time.
        update: Earlier results. Only the file's new and edited reviews are analysed, and the
            outputs hold these with the earlier ones, under their topics. `output` may be this file.
        **outputs: Fields of `Outputs`, such as `report="report.html"` or `topics="hotels"`.

    Returns:
        The counts of rows, errors and mentions. Its `table()` has a row for each aspect.
    """
    wanted = output if isinstance(output, Outputs) else Outputs(output, **outputs)
    model, table = _model_options(model, aspects), table or TableOptions()
    if wanted.topics is None:  # the journal holds no topics, so that they may change
        wanted = replace(wanted, topics=model.topics)
    model = replace(model, topics=None)
    wanted.check(Path(file), earlier=update)
    with ExitStack() as stack:
        stack.enter_context(vectors_beside(wanted.records, update))
        source = stack.enter_context(open_source(file, table.encoding))
        job = FileJob(Table(source, table), ["language"] if model.name in ROUTES else [])
        make_input = whole_text if aspects is None else about_aspects(aspects, job.columns)
        if job.sentiments and aspects is not None:
            raise ValueError(
                "`positive_column` and `negative_column` are for analyze, not classify"
            )
        job.note_unread_columns()
        wanted = _with_kept_names(wanted, job)
        merged = Update(update, job) if update else None
        if merged and merged.has("key_point") and wanted.topics != "none":
            wanted = replace(wanted, key_points=True)
        wanted.check_columns(job, source.name, merged)
        if model.name in ROUTES and model.languages is None:
            sample = islice(job, 0, None, 1 + job.total // LANGUAGE_SAMPLE)
            model = replace(model, languages=count_languages(x["text"] for x in sample))
        if merged:
            job.keep_only(merged.pending)
        analyzer = _open(model.for_driver() if ray else model, aspects)

        if table.question or table.question_column:
            analyzer.note_unread_question()
        elif job.questions.column and analyzer.config.read_questions:
            source.note(f"reading each text as an answer to its {job.questions.column!r}")

        if path := wanted.progress:
            files = [source.path, *model_files(analyzer.checkpoint)]
            runtime = type(analyzer.runtime).__name__  # the default depends on the computer
            options = replace(model, name="", device=None), model.name in ROUTES, runtime
            chosen = [list(merged.pending)] if merged else []
            identity = fingerprint(files, astuple(table), aspects, options, *chosen)
        else:
            path, identity = Path(stack.enter_context(TemporaryDirectory()), "progress"), ""
        journal = stack.enter_context(open_journal(path, identity))
        job.check_journal(journal)
        if len(journal):
            logger.info("Carrying on after row %d of %d", len(journal), job.total)
        if ray and job.total:
            chunks = _on_ray(job, make_input, journal, model, ray)
        else:
            engine = partial(analyzer.records, keep_going=True, cache=journal)
            chunks = job.run(engine, make_input, journal)
        try:
            types = {job.names[x]: kind for x, kind in job.table.types.items() if x in job.names}
            if merged:
                records = _updated(merged, journal, chunks, wanted, listener)
                types = merged.fitting(types)
            else:
                records = _follow(journal, chunks, wanted, listener)
            tally = Tally(records)
            title = Path((wanted.records or update) if update else source.name).name
            labels = analyzer.config.labels
            tally.overview = wanted.write(records, title, labels, types)
        except (KeyboardInterrupt, OSError):
            if wanted.progress:
                logger.warning("Stopped. The same command carries on from here.")
            raise
        _note_languages(model, analyzer, records, f"{{:,}} of {tally.texts:,} rows are")
    return tally


def analyze_text(
    text: str,
    outputs: Outputs,
    model: ModelOptions,
    aspects: Sequence[str] | None = None,
    question: str | None = None,
) -> dict[str, Any]:
    """As `analyze_file`, for one text, which must hold the `aspects`. Returns its record."""
    outputs.check()
    model = _model_options(model, aspects)
    if aspects is not None and not aspects:
        raise ValueError("which aspects? Give `aspect`, or let `analyze` find them")
    analyzer = _open(model, aspects)
    found = analyzer.records([{"text": text, "aspects": aspects}], question=question)
    [record] = outputs.with_topics(found)
    outputs.write([record], "Text", analyzer.config.labels)
    _note_languages(model, analyzer, [record], "The text is")
    return record


def _model_options(model: ModelName | ModelOptions | None, aspects: Any) -> ModelOptions:
    if not isinstance(model, ModelOptions):
        model = ModelOptions(model or "auto")
    classifies_any = model.name == "auto" and aspects is not None
    return replace(model, name="aspects-auto") if classifies_any else model


def _with_kept_names(outputs: Outputs, job: FileJob) -> Outputs:
    """A group is named as in the file, though the records may call its column `input_language`."""
    kept = {fold(name): new_name for name, new_name in job.names.items() if new_name != name}
    groups = [kept.get(fold(name), name) for name in outputs.report_options.groups]
    return replace(outputs, report_options=replace(outputs.report_options, groups=groups))


def _note_languages(
    model: ModelOptions, analyzer: Analyzer, records: Iterable[Any], subject: str
) -> None:
    """`subject` has a place for the number of texts that aren't in English."""
    if model.name in ROUTES or len(analyzer.processor.tokenizer) > MULTILINGUAL_VOCABULARY:
        return
    if foreign := sum(looks_foreign(record["text"]) for record in records):
        logger.warning(
            "%s not in English, which %s may misread; without `model`, any language is read",
            subject.format(foreign),
            model.name,
        )


def _open(model: ModelOptions, aspects: Any) -> Analyzer:
    analyzer = model.open()
    if (aspects is None) != analyzer.processor.finds_aspects:
        raise ValueError(
            f"{model.name} classifies aspects that you name: use `classify`, or another model"
            if aspects is None
            else f"{model.name} finds the aspects itself: use `analyze`, or another model"
        )
    return analyzer


def _on_ray(
    job: FileJob, make_input: MakeInput, journal: Journal, model: ModelOptions, ray: RayOptions
) -> Iterator[list[dict[str, Any]]]:
    with ray_session(ray.address, cpus=ray.workers):
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        engine = partial(records_on_ray, model=model, workers=ray.workers)
        yield from job.run_at_once(engine, make_input, journal)


def _follow(
    journal: Journal,
    chunks: Iterable[list[dict[str, Any]]],
    outputs: Outputs,
    listener: Listener | None,
) -> Iterable[dict[str, Any]]:
    """Pass on the records as they come, and return them all. The journal holds no topics."""
    stored = iter(journal)
    chunks = chain(iter(lambda: list(islice(stored, 1024)), []), chunks)
    records: Sequence[dict[str, Any]] | None = None
    if outputs.waits_for_all:
        deque(chunks, 0)
        records = outputs.with_topics(_finished(journal))
        chunks = (list(records[i : i + IN_MEMORY]) for i in range(0, len(records) or 1, IN_MEMORY))
    else:
        chunks = (list(outputs.with_topics(chunk)) for chunk in chunks)
    deque(map(listener, chunks) if listener else chunks, 0)
    return records or (_finished(journal) if outputs.report or outputs.key_points else journal)


def _finished(journal: Journal) -> Sequence[dict[str, Any]]:
    return journal.view() if len(journal) > IN_MEMORY else list(journal)


def _updated(
    update: Update,
    journal: Journal,
    chunks: Iterable[list[dict[str, Any]]],
    outputs: Outputs,
    listener: Listener | None,
) -> Iterable[dict[str, Any]]:
    """As `_follow`, with the earlier records. They are passed on together, at the end."""
    update.add([*journal, *chain.from_iterable(chunks)])
    records = outputs.with_earlier_topics(update)
    if listener:
        listener(list(records))
    return records
