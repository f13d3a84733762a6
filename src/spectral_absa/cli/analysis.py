"""The commands that run a model on texts."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from . import groups as g
from . import options as o
from .groups import with_groups
from .reporting import report as report

_GROUPS: dict[str, Any] = {
    "files": g.files,
    "table": g.table,
    "view": g.view,
    "running": g.running,
    "ray": g.ray,
}


@with_groups(**_GROUPS, kinds=g.kinds)
def analyze(
    file: o.File = None,
    text: o.Text = None,
    model: o.Model = "triplets",
    positive_column: o.PositiveColumn = None,
    negative_column: o.NegativeColumn = None,
    *,
    files: Any,
    table: Any,
    view: Any,
    running: Any,
    ray: Any,
    kinds: Any,
) -> None:
    """Find the aspects in texts, with the opinion and the sentiment on each."""
    from ..jobs.outputs import Outputs
    from ..loading import ModelOptions

    table = replace(table, positive_column=positive_column, negative_column=negative_column)
    outputs, options = (
        Outputs(**files, report_options=view),
        ModelOptions(model, **running, **kinds),
    )
    _run(file, text, outputs, model=options, aspects=None, table=table, ray=ray)


@with_groups(**_GROUPS)
def classify(
    file: o.File = None,
    text: o.Text = None,
    aspect: Annotated[
        list[str] | None,
        Option(help="An aspect to look for. Repeatable. By default, each row's own 'aspects'."),
    ] = None,
    model: o.Model = "aspects",
    *,
    files: Any,
    table: Any,
    view: Any,
    running: Any,
    ray: Any,
) -> None:
    """Give the sentiment on aspects that you name."""
    from ..jobs.outputs import Outputs
    from ..loading import ModelOptions

    outputs, options = Outputs(**files, report_options=view), ModelOptions(model, **running)
    _run(file, text, outputs, model=options, aspects=aspect or [], table=table, ray=ray)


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
    from ..loading import load
    from ..research import explanations, pictures
    from .console import quiet_libraries

    quiet_libraries()
    check_output(output)
    pipeline = load(model or ("triplets" if aspect is None else "aspects"), device=device)
    pictures.draw(explanations.explain(pipeline, text, aspect), output)


def _run(file: str | None, text: str | None, outputs: Any, **job: Any) -> None:
    if file is not None and text is not None:
        raise ValueError("give either a file or --text, not both")
    if file is None and text is None and sys.stdin.isatty():
        raise ValueError("give a file, - for standard input, or --text")
    if text is not None and job["ray"]:
        raise ValueError("--engine ray is for files; leave it out with --text")
    from ..jobs.workflow import analyze_file, analyze_text
    from .console import Screen, print_summary, quiet_libraries

    quiet_libraries(needs_transformers=job["model"].backend.startswith("torch"))
    screen = Screen(streams=not outputs.records, shows=not outputs.progress)
    if text is not None:
        screen.add([analyze_text(text, outputs, job["model"], job["aspects"])])
        screen.close(numbered=False)
        return
    outputs = replace(outputs, key_points=screen.shows)
    tally = analyze_file(file or "-", outputs, listener=screen.add, **job)
    screen.close(numbered=True)
    print_summary(tally)
    if tally.texts and tally.errors == tally.texts:
        raise ValueError("no row could be analysed; each has its cause under 'error'")
