"""What is made of the finished records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, cast

from ..data.column_types import ColumnTypes
from ..data.views import listed
from ..data.writers import Records, check_output, find_writer, write_records
from ..data.writers.label_studio import write_tasks
from ..data.writers.spreadsheets import refuse_too_wide
from ..reports.overview import Overview
from ..reports.report import Report, check_report_path
from ..reports.reviews import ReportOptions, Reviews
from ..topics import Topics, TopicsSource
from ..topics.encoder import open_encoder
from ..topics.runs import with_key_points, with_topics
from ..topics.updating import with_earlier_topics
from .job import FileJob
from .updates import Update, refuse_losing_sheets


@dataclass(frozen=True)
class Outputs:
    """The files that a run writes.

    Attributes:
        records: A .jsonl, .json, .parquet, .csv, .tsv or .xlsx file.
        report: An .html page, or an .xlsx workbook of its tables.
        label_studio: A .json file of tasks to correct. Their labelling config goes beside it.
        topics: Names, a ready set's name, a path, a `Topics`, or "auto" to discover them.
        report_options: The columns that the report uses.
        key_points: Find them even without a report.
    """

    records: str | PathLike[str] | None = None
    report: str | PathLike[str] | None = None
    label_studio: str | PathLike[str] | None = None
    topics: TopicsSource | None = None
    report_options: ReportOptions = field(default_factory=ReportOptions)
    key_points: bool = False

    @property
    def progress(self) -> Path | None:
        """Where an unfinished run is kept."""
        target = self.records or self.report or self.label_studio
        return Path(f"{Path(target)}.progress") if target else None

    @property
    def waits_for_all(self) -> bool:
        """Whether the topics are given once all records are there, so that they can learn from all.

        Only records that stream to a listener alone get theirs one by one.
        """
        has_topics = self.topics not in (None, "none")
        return has_topics and bool(self.topics == "auto" or self.progress or self.key_points)

    def check(self, *inputs: Path, earlier: str | PathLike[str] | None = None) -> None:
        """Refuse now what would fail at the end. Only the records may replace `earlier` ones."""
        taken = list(inputs)
        if self.records:
            check_output(Path(self.records), *taken)
            find_writer(Path(self.records))
            taken.append(Path(self.records))
        if earlier:
            refuse_losing_sheets(Path(earlier), Path(self.records or ""))
            taken.append(Path(earlier))
        if self.report:
            check_report_path(Path(self.report), *taken)
        if self.label_studio:
            if (tasks := Path(self.label_studio)).suffix.lower() != ".json":
                raise ValueError(f"{tasks}: Label Studio's tasks must end in .json")
            check_output(tasks, *taken)
            check_output(tasks.with_suffix(".xml"), *taken)
        if self._topics not in (None, "none"):
            open_encoder()

    def check_columns(self, job: FileJob, name: str, update: Update | None = None) -> None:
        """Ask now what the writers would ask at the end."""
        if str(self.records).lower().endswith(".xlsx"):
            refuse_too_wide(len(job.names) + 13)
        if self.report:
            rows = (
                dict.fromkeys(job.added) | record for record in (update.records if update else job)
            )
            Reviews(rows, self.report_options, name).check()

    def with_topics(self, records: Iterable[Any]) -> Sequence[Any]:
        """The records, with topics if any are asked for."""
        records = listed(records)
        if self._topics in (None, "none"):
            return records
        if not self.waits_for_all:
            return self._topics.assign(records, adapt=False)
        label = with_key_points if self.report or self.key_points else with_topics
        return label(records, self._topics)

    def with_earlier_topics(self, update: Update) -> Sequence[Any]:
        """All the records of an update, under the topics that the earlier ones have."""
        if self.topics == "none":
            return list(with_topics(update.records, "none"))
        if not update.has("topic") and not update.has("key_point"):
            return self.with_topics(update.records)
        given = None if self.topics == "auto" else self._topics
        discover = self.report or self.key_points or self.topics == "auto"
        discover = bool(discover or getattr(given, "key_points", None))
        return with_earlier_topics(update.records, update.is_earlier, given, discover)

    def write(
        self, records: Records, title: str, labels: Sequence[str], types: ColumnTypes | None = None
    ) -> Overview | None:
        """Write each file that is wanted, all with the same topics and key points.

        Args:
            records: As `with_topics` gives them.
        """
        report = None
        has_key_points = self.topics == "auto" or getattr(self._topics, "key_points", None)
        if self.report or self.key_points or (has_key_points and self.waits_for_all):
            topics = "none" if self.topics == "none" else None  # else they have theirs already
            report = Report(records, title, self.report_options, topics)
            report.given = self._topics if isinstance(self._topics, Topics) else None
            records = records if topics else cast(Records, report.records)
        if self.records:
            write_records(records, Path(self.records), types)
        if report and self.report:
            report.write(Path(self.report))
        elif report:
            report.reviews.ignore_unclear_columns()
        if self.label_studio:
            write_tasks(records, Path(self.label_studio), labels)
        return report.overview if report else None

    @cached_property
    def _topics(self) -> Any:
        return self.topics if self.topics in (None, "auto", "none") else Topics.of(self.topics)
