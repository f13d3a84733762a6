"""The commands that work on saved results, without running the large model again."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .console import print_summary, print_table

Results = Annotated[str, Argument(help="What analyze or classify wrote.")]


def report(
    results: Results,
    columns: o.ReportFlags,
    table: o.TableFlags,
    output: Annotated[
        Path | None,
        Option(
            *("--output", "-o", "--report"),
            help="An .html page, or an .xlsx of its tables. By default report.html or brief.html.",
        ),
    ] = None,
    topics: o.Topics = None,
    brief: Annotated[
        bool, Option("--brief", help="Two pages to print, with no text but a few masked quotes.")
    ] = False,
) -> None:
    """Make the report from saved results."""
    from ..reports.report import Report, check_report_path
    from ..reports.results import read_results
    from ..reports.summary import Tally
    from ..topics.stored_vectors import vectors_beside

    output = output or Path("brief.html" if brief else "report.html")
    check_report_path(output, Path(results), brief=brief)
    records = read_results(results, table.options())
    title = "standard input" if results == "-" else Path(results).name
    with vectors_beside(results):
        report = Report(records, title, columns.options(), topics)
        report.write(output, brief)
    tally = Tally(report.records)
    tally.overview = report.overview
    print_summary(tally)


def topics(
    results: Results,
    table: o.TableFlags,
    output: Annotated[Path, Option("--output", "-o", help="The .toml file.")] = Path("topics.toml"),
    learn: Annotated[
        bool, Option("--learn", help="Learn from labelled mentions, or a sheet of text and topic.")
    ] = False,
    start: Annotated[
        str | None, Option("--topics", help="A set to extend, or with --learn to improve.")
    ] = None,
    most: Annotated[int, Option(min=2, help="The most topics to discover.")] = 25,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    """Discover key points and topics in saved results, and write them to a file for you to edit."""
    from ..data.readers import read_topic_labels
    from ..data.writers import check_output
    from ..reports.results import read_results
    from ..topics import Topics
    from ..topics.stored_vectors import vectors_beside

    check_output(output, Path(results))
    if output.exists() and not overwrite:
        raise FileExistsError(
            f"{output} may hold your edits; choose another file, or pass --overwrite"
        )
    given = Topics.of(start) if start and start != "auto" else None
    if learn:
        labelled = read_topic_labels(results, table.options())
        found = (given or Topics.from_labels(labelled)).learn(labelled)
    else:
        records = read_results(results, table.options())
        find = Topics.discover if start == "auto" else Topics.from_results
        with vectors_beside(results):
            found = given.extend(records, most - 1) if given else find(records, most)
    found.save(output)
    rows = (
        [x.name, len(x.key_points), "; ".join([*(p.title for p in x.key_points), *x.examples][:3])]
        for x in found
    )
    print_table(["topic", "key points", "such as"], rows, stderr=True)
