"""The commands that run a model on texts."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from . import options as o


def analyze(
    file: o.File = None,
    text: o.Text = None,
    model: o.Model = "triplets",
    output: o.Output = None,
    report: o.Report = None,
    column: o.Column = None,
    sheet: o.Sheet = None,
    header_row: o.HeaderRow = None,
    encoding: o.Encoding = None,
    group: o.Groups = None,
    date_column: o.DateColumn = None,
    date_order: o.DateOrder = None,
    device: o.Device = None,
    backend: o.Backend = "torch",
    min_score: o.MinScore = 0,
    engine: o.Engine = "local",
    workers: o.Workers = None,
    ray_address: o.RayAddress = None,
    implicit: o.Implicit = True,
) -> None:
    """Find the aspects in texts, with the opinion and the sentiment on each."""
    _run(aspect=None, **locals())


def classify(
    file: o.File = None,
    text: o.Text = None,
    aspect: Annotated[
        list[str] | None,
        Option(help="An aspect to look for. Repeatable. By default, each row's own 'aspects'."),
    ] = None,
    model: o.Model = "aspects",
    output: o.Output = None,
    report: o.Report = None,
    column: o.Column = None,
    sheet: o.Sheet = None,
    header_row: o.HeaderRow = None,
    encoding: o.Encoding = None,
    group: o.Groups = None,
    date_column: o.DateColumn = None,
    date_order: o.DateOrder = None,
    device: o.Device = None,
    backend: o.Backend = "torch",
    min_score: o.MinScore = 0,
    engine: o.Engine = "local",
    workers: o.Workers = None,
    ray_address: o.RayAddress = None,
) -> None:
    """Give the sentiment on aspects that you name."""
    aspect = aspect or []
    _run(**locals())


def report(
    results: Annotated[str, Argument(help="What analyze or classify wrote.")],
    output: Annotated[Path, Option("--output", "-o", "--report", help="The HTML file.")] = Path(
        "report.html"
    ),
    group: o.Groups = None,
    date_column: o.DateColumn = None,
    date_order: o.DateOrder = None,
) -> None:
    """Make the HTML report from saved results."""
    from ..data.files import open_source
    from ..data.tables import Table
    from ..reports.page import check_report_path, write_report
    from ..reports.results import SavedResults
    from ..reports.summary import Tally
    from .console import print_summary

    check_report_path(output, Path(results))
    with open_source(results) as source:
        records = SavedResults(Table(source))
        write_report(
            records,
            output,
            title=Path(source.name).name,
            groups=group or (),
            date_column=date_column,
            date_order=date_order,
        )
        print_summary(Tally(records))


def explain(
    text: Annotated[str, Option(help="A sentence, or a few.")],
    output: Annotated[Path, Option("--output", "-o", help="An .svg or .png file.")],
    aspect: Annotated[str | None, Option(help="Draw the word graph for this aspect.")] = None,
    model: Annotated[
        str | None, Option(help="By default 'aspects' with --aspect, else 'triplets'.")
    ] = None,
    device: o.Device = None,
) -> None:
    """Draw what a model sees: the word graph and its frequencies, or the pair table."""
    from ..data.writers import check_output
    from ..hub.loading import load
    from ..research import explanations, pictures
    from .console import quiet_libraries

    quiet_libraries()
    check_output(output)
    pipeline = load(model or ("triplets" if aspect is None else "aspects"), device=device)
    pictures.draw(explanations.explain(pipeline, text, aspect), output)


def _run(file: str | None, text: str | None, **settings: Any) -> None:
    if file is not None and text is not None:
        raise ValueError("give either a file or --text, not both")
    if file is None and text is None and sys.stdin.isatty():
        raise ValueError("give a file, - for standard input, or --text")
    from .request import Request

    request = Request(**settings)
    if text is None:
        request.run_file(file or "-")
    else:
        request.run_text(text)
