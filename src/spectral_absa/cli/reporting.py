"""The commands that work on saved results, without running the large model again."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from . import groups as g
from . import options as o
from .groups import with_groups

Results = Annotated[str, Argument(help="What analyze or classify wrote.")]


@with_groups(view=g.view, table=g.table)
def report(
    results: Results,
    output: Annotated[
        Path, Option("--output", "-o", "--report", help="An .html page, or an .xlsx of its tables.")
    ] = Path("report.html"),
    topics: o.Topics = None,
    *,
    view: Any,
    table: Any,
) -> None:
    """Make the report from saved results."""
    from ..reports.report import check_report_path, write_report
    from ..reports.results import read_results
    from ..reports.tally import Tally
    from .console import print_summary, quiet_libraries

    quiet_libraries()
    check_report_path(output, Path(results))
    records = read_results(results, table)
    title = "standard input" if results == "-" else Path(results).name
    write_report(records, output, title=title, topics=topics, **asdict(view))
    print_summary(Tally(records))


@with_groups(table=g.table)
def topics(
    results: Results,
    output: Annotated[Path, Option("--output", "-o", help="The .toml file.")] = Path("topics.toml"),
    learn: Annotated[
        bool, Option("--learn", help="Learn from mentions that are labelled with a topic.")
    ] = False,
    start: Annotated[
        str | None, Option("--topics", help="With --learn, the set to improve.")
    ] = None,
    most: Annotated[int, Option(min=2, help="The most topics to discover.")] = 25,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file.")] = False,
    *,
    table: Any,
) -> None:
    """Discover topics in saved results, and write them to a file for you to edit."""
    from ..data.readers import read_records
    from ..data.writers import check_output
    from ..reports.results import read_results
    from ..topics import Topics
    from .console import print_table, quiet_libraries

    quiet_libraries()
    check_output(output, Path(results))
    if output.exists() and not overwrite:
        raise FileExistsError(
            f"{output} may hold your edits; choose another file, or pass --overwrite"
        )
    if learn or start:
        labelled = read_records(results, "train", table)
        found = (Topics.of(start) if start else Topics.from_labels(labelled)).learn(labelled)
    else:
        found = Topics.discover(read_results(results, table), most)
    found.save(output)
    print_table(
        ["topic", "examples"], ([x.name, ", ".join(x.examples[:5])] for x in found), stderr=True
    )
