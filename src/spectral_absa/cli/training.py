"""The commands that train and score models."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from . import groups as g
from . import options as o
from .groups import with_groups
from .scoring import calibrate as calibrate
from .scoring import evaluate as evaluate
from .scoring import leads, public_name


@with_groups(table=g.table)
def train(
    data: Annotated[list[str], Option("--train", help=f"{o.DATA} Several may follow.")],
    output: o.ModelFolder,
    more_data: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    task: Annotated[
        str | None, Option(help="aspects, triplets or aesc. With --model, by default that model's.")
    ] = None,
    dev: o.Dev = None,
    encoder: Annotated[str | None, Option(help="Start anew on this encoder, or ...")] = None,
    model: Annotated[str | None, Option(help="... go on from this trained model.")] = None,
    config: o.Recipe = None,
    assignments: o.Assignments = None,
    overwrite: o.Overwrite = False,
    *,
    table: Any,
) -> None:
    """Train a model. If a run is cut short, the same command resumes it."""
    from ..data.readers import read_training_data
    from ..training import run
    from ..training.settings import read_settings
    from .console import quiet_libraries

    quiet_libraries()
    settings = read_settings(config, assignments or [])
    names = [*data, *(more_data or [])]
    records, dev_records = read_training_data(names, dev, table)
    with redirect_stdout(sys.stderr):  # Trainer prints its logs
        scores = run.train(
            task,
            records,
            output,
            encoder=encoder,
            model=model,
            dev=dev_records,
            settings=settings,
            overwrite=overwrite,
            data_names=[public_name(name) for name in names],
            dev_name=public_name(dev or ""),
        )
    _announce(output, scores)


@with_groups(table=g.table)
def distill(
    model: Annotated[str, Option(help="The teacher: a bundled name, a folder, or a Hub id.")],
    texts: Annotated[list[str], Option(help="A file of unlabelled text. Repeatable.")],
    output: o.ModelFolder,
    encoder: Annotated[str | None, Option(help="The student's. By default, MiniLM-L6.")] = None,
    data: Annotated[
        list[str] | None, Option("--train", help="Labelled data to learn from too. Repeatable.")
    ] = None,
    dev: o.Dev = None,
    finder: Annotated[
        str, Option(help="Finds the aspects to ask a classifier about, in rows without 'aspects'.")
    ] = "triplets",
    config: o.Recipe = None,
    assignments: o.Assignments = None,
    overwrite: o.Overwrite = False,
    device: o.Device = None,
    backend: o.Backend = "torch",
    student: Annotated[
        str | None, Option(help="Go on from this trained model, such as triplets-fast.")
    ] = None,
    *,
    table: Any,
) -> None:
    """Train a small, fast model on a large one's answers. The same command resumes a run."""
    from ..data.readers import read_training_data
    from ..jobs.unlabelled import read_unlabelled
    from ..training import distillation
    from ..training.settings import read_settings
    from .console import quiet_libraries

    quiet_libraries()
    settings = read_settings(config, assignments or [])
    records, dev_records = read_training_data(data or [], dev)
    with redirect_stdout(sys.stderr):
        scores = distillation.distill(
            distillation.Teacher(model, finder, backend, device),
            [item for file in texts for item in read_unlabelled(file, table)],
            output,
            encoder=encoder or distillation.SMALL_ENCODER,
            student=student,
            data=records,
            dev=dev_records,
            settings=settings,
            overwrite=overwrite,
            data_names=[public_name(name) for name in data or []],
            dev_name=public_name(dev or ""),
        )
    _announce(output, scores)


def _announce(output: Path, scores: dict[str, float]) -> None:
    if leads():
        figures = ", ".join(f"{name} {100 * value:.2f}" for name, value in scores.items())
        print(f"Saved to {output}" + (f". On dev: {figures}" if scores else ""), file=sys.stderr)
