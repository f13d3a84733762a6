"""The commands that run a model on texts."""

import logging
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from . import options as o
from .console import Screen, print_summary

logger = logging.getLogger(__name__)


@dataclass(kw_only=True)
class JobFlags:
    """What `analyze` and `classify` read, what they write, and where they run."""

    file: Annotated[
        str | None,
        Argument(
            help="CSV, Excel, JSON Lines, JSON, Parquet or text, gzipped or not; - is a pipe."
        ),
    ] = None
    text: Annotated[str | None, Option(help="One text, in place of a file.")] = None
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .jsonl, .json, .parquet, .csv, .tsv or .xlsx file."),
    ] = None
    report: Annotated[
        Path | None, Option(help="Write a report to this .html, or its tables to .xlsx.")
    ] = None
    topics: o.Topics = None
    label_studio: Annotated[
        Path | None, Option(help="Write Label Studio's tasks, least sure first, to this .json.")
    ] = None
    table: o.TableFlags
    columns: o.ReportFlags
    loading: o.ModelFlags
    engine: Annotated[
        Literal["local", "ray"], Option(help="ray shares a file between many processes.")
    ] = "local"
    workers: Annotated[
        int | None, Option(min=1, help="Ray's workers. By default, one for each CPU.")
    ] = None
    ray_address: Annotated[str | None, Option(help="A cluster to join, not a local Ray.")] = None

    def __post_init__(self) -> None:
        if self.engine != "ray" and (self.workers or self.ray_address):
            raise ValueError("--workers and --ray-address need --engine ray")
        if self.file is not None and self.text is not None:
            raise ValueError("give either a file or --text, not both")
        if self.file is None and self.text is None and sys.stdin.isatty():
            raise ValueError("give a file, - for standard input, or --text")
        if self.text is not None and self.engine == "ray":
            raise ValueError("--engine ray is for files; leave it out with --text")


def analyze(
    job: JobFlags,
    model: o.Model = "auto",
    question: Annotated[
        str | None, Option(help="What the texts answer. By default a header that is a question.")
    ] = None,
    question_column: Annotated[str | None, Option(help="Holds each row's question.")] = None,
    positive_column: Annotated[str | None, Option(help='Answers to "What did you like?".')] = None,
    negative_column: Annotated[
        str | None, Option(help='Answers to "What didn\'t you like?".')
    ] = None,
    implicit: o.Implicit = True,
    implied_opinions: o.ImpliedOpinions = True,
    update: Annotated[
        Path | None,
        Option(help="Earlier results, to which the file's new reviews are added. -o may be these."),
    ] = None,
) -> None:
    """Find the aspects in texts, with the opinion and the sentiment on each."""
    table = job.table.options(
        question=question,
        question_column=question_column,
        positive_column=positive_column,
        negative_column=negative_column,
    )
    for flag, value in ("--update", update), ("--question-column", question_column):
        if value and job.text is not None:
            raise ValueError(f"{flag} is for files; leave it out with --text")
    _run(job, table, None, update, name=model, implicit=implicit, implied_opinions=implied_opinions)


def classify(
    job: JobFlags,
    aspect: Annotated[
        list[str] | None,
        Option(help="An aspect to look for. Repeatable. By default, each row's own 'aspects'."),
    ] = None,
    model: o.Model = "auto",
) -> None:
    """Give the sentiment on aspects that you name."""
    _run(job, job.table.options(), aspect or [], name=model)


def explain(
    text: Annotated[str, Option(help="A sentence, or a few.")],
    output: Annotated[Path, Option("--output", "-o", help="An .svg or .png file.")],
    aspect: Annotated[str | None, Option(help="Draw the word graph for this aspect.")] = None,
    model: o.Model = "auto",
    device: o.Device = None,
) -> None:
    """Draw what a model sees: the word graph and its frequencies, or the pair table."""
    from ..data.language import looks_foreign
    from ..data.writers import check_output
    from ..hub.bundled import ROUTES
    from ..loading import load
    from ..research import explanations, pictures

    check_output(output)
    if model in ROUTES:
        model = "triplets" if aspect is None else "aspects"
        model += "-multilingual" if looks_foreign(text) else ""
    pipeline = load(model, device=device)
    pictures.draw(explanations.explain(pipeline, text, aspect), output)


def _run(
    job: JobFlags,
    table: Any,
    aspects: list[str] | None,
    update: Path | None = None,
    **model_fields: Any,
) -> None:
    from ..jobs.outputs import Outputs
    from ..jobs.workflow import RayOptions, analyze_file, analyze_text
    from ..loading import ModelOptions

    model = ModelOptions(**vars(job.loading), **model_fields)
    files = job.output, job.report, job.label_studio
    screen = Screen(streams=not job.output, shows=not any(files))
    key_points = screen.shows and job.text is None
    outputs = Outputs(*files, job.topics, job.columns.options(), key_points)
    if job.text is not None:
        screen.add([analyze_text(job.text, outputs, model, aspects, table.question)])
        screen.close(numbered=False)
        return
    ray = RayOptions(job.workers, job.ray_address) if job.engine == "ray" else None
    settings = {"model": model, "aspects": aspects, "table": table, "ray": ray, "update": update}
    tally = analyze_file(job.file or "-", outputs, listener=screen.add, **settings)
    screen.close(numbered=True)
    print_summary(tally)
    if update and not job.output and not screen.streams:
        logger.warning("%s is as it was; to save the new reviews in it, add -o %s", update, update)
    if tally.texts and tally.errors == tally.texts:
        raise ValueError("no row could be analysed; each has its cause under 'error'")
