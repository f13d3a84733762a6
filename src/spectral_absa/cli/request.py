"""What `analyze` and `classify` do."""

import io
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..data.files import open_source
from ..data.tables import Table, TableOptions
from ..data.tables.columns import find_column
from ..data.writers import Records, check_output, find_writer, json_line, write_records
from ..hub.cache import fingerprint, model_files
from ..hub.loading import load
from ..jobs.job import FileJob
from ..jobs.journal import Journal, open_journal
from ..jobs.questions import Question, about_aspects, whole_text
from ..models.pipeline_base import PassagePipeline
from ..reports.dates import find_dates
from ..reports.page import check_report_path, write_report
from ..reports.summary import Tally
from ..runtimes.cluster import spread
from ..runtimes.local_ray import ray_session
from .console import MOST_ROWS, print_mentions, print_summary, quiet_libraries

logger = logging.getLogger(__name__)


@dataclass
class Request:
    """The commands' options. `aspect` is None for `analyze`."""

    aspect: list[str] | None
    model: str
    output: Path | None
    report: Path | None
    column: str | None
    sheet: str | None
    header_row: int | None
    encoding: str | None
    group: list[str] | None
    date_column: str | None
    date_order: str | None
    device: str | None
    backend: str
    min_score: float = 0
    implicit: bool = True
    engine: str = "local"
    workers: int | None = None
    ray_address: str | None = None

    def __post_init__(self) -> None:
        if self.engine != "ray" and (self.workers or self.ray_address):
            raise ValueError("--workers and --ray-address need --engine ray")

    def run_text(self, text: str) -> None:
        self._check_outputs()
        if self.engine == "ray":
            raise ValueError("--engine ray is for files; leave it out with --text")
        if self.aspect == []:
            raise ValueError("which aspects? Pass --aspect, or let `analyze` find them")
        records = list(self._load().records([{"text": text, "aspects": self.aspect}]))
        self._stream(records)
        self._deliver(records, "Text", numbered=False)

    def run_file(self, file: str) -> None:
        self._check_outputs(Path(file))
        with ExitStack() as stack:
            source = stack.enter_context(open_source(file, self.encoding))
            options = TableOptions(self.column, self.sheet, self.header_row)
            job = FileJob(Table(source, options))
            question = (
                whole_text if self.aspect is None else about_aspects(self.aspect, job.columns)
            )
            if self.report:  # ask now what the report would ask at the end
                find_dates(job, self.date_column, self.date_order, source.name)
                for name in self.group or ():
                    find_column(job.names.values(), name, "--group", source.name)
            pipeline = self._load()

            if target := self.output or self.report:
                path = target.with_name(f"{target.name}.progress")
                model = model_files(Path(pipeline.model.name_or_path))
                identity = fingerprint([source.path, *model], self._settings(options))
            else:
                path, identity = Path(stack.enter_context(TemporaryDirectory()), "progress"), ""
            journal = stack.enter_context(open_journal(path, identity))
            if len(journal):
                logger.info("Carrying on after row %d of %d", len(journal), job.total)
            try:
                self._stream(journal)
                for records in self._chunks(job, pipeline, question, journal):
                    self._stream(records)
                self._deliver(journal, Path(source.name).name, numbered=True)
            except (KeyboardInterrupt, OSError):
                if target:
                    logger.warning("Stopped. The same command carries on from here.")
                raise
            if len(journal) > MOST_ROWS and not target and sys.stdout.isatty():
                logger.warning("Only the first %d rows are shown; -o saves them all", MOST_ROWS)
            print_summary(Tally(journal))

    def _chunks(
        self, job: FileJob, pipeline: PassagePipeline, question: Question, journal: Journal
    ) -> Iterator[list[dict[str, Any]]]:
        if self.engine != "ray":
            yield from job.run(pipeline, question, journal)
            return
        with ray_session(self.ray_address, cpus=self.workers):
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            engine = partial(spread, model=self.model, workers=self.workers, **self._load_options)
            yield from job.run_at_once(engine, question, journal)

    def _settings(self, options: TableOptions) -> tuple[Any, ...]:
        """What the records depend on. Filters that are off leave a stored job's identity alone."""
        filters = (self.min_score, self.implicit) if self.min_score or not self.implicit else ()
        return options, self.encoding, self.aspect, self.backend, *filters

    @property
    def _load_options(self) -> dict[str, Any]:
        names = "device", "backend", "min_score", "implicit"
        return {name: getattr(self, name) for name in names}

    def _check_outputs(self, *inputs: Path) -> None:
        if self.output:
            check_output(self.output, *inputs)
            find_writer(self.output)
        if self.report:
            check_report_path(self.report, *inputs, *filter(None, [self.output]))

    def _load(self) -> PassagePipeline:
        quiet_libraries()
        options = self._load_options
        if self.engine == "ray":
            options["device"] = "cpu"  # the GPUs are the workers'
        pipeline = load(self.model, **options)
        if (pipeline.model.config.task == "aspects") == (self.aspect is None):
            raise ValueError(
                f"{self.model} classifies aspects that you name: use `classify`, or another model"
                if self.aspect is None
                else f"{self.model} finds the aspects itself: use `analyze`, or another model"
            )
        return pipeline

    def _stream(self, records: Iterable[Any]) -> None:
        if self.output or sys.stdout.isatty():
            return
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        sys.stdout.writelines(json_line(record) + "\n" for record in records)
        sys.stdout.flush()

    def _deliver(self, records: Records, title: str, numbered: bool) -> None:
        if self.output:
            write_records(records, self.output)
        elif sys.stdout.isatty() and not self.report:
            print_mentions(islice(records, MOST_ROWS), numbered=numbered)
        if self.report:
            write_report(
                records,
                self.report,
                title=title,
                groups=self.group or (),
                date_column=self.date_column,
                date_order=self.date_order,
            )
