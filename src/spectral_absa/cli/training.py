"""The commands that train models."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from . import options as o
from .messages import is_main_process


@dataclass
class TrainingFlags:
    """What `train` and `distill` both take."""

    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")]
    dev: Annotated[
        str | None, Option(help="Data that chooses the best epoch and calibrates scores.")
    ] = None
    config: Annotated[Path | None, Option(help="A recipe: a TOML file of settings.")] = None
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A model or training setting. Repeatable."),
    ] = None
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the folder's content.")] = False


def train(
    data: Annotated[list[str], Option("--train", help=f"{o.DATA} Several may follow.")],
    flags: TrainingFlags,
    table: o.TableFlags,
    more_data: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    task: Annotated[
        str | None,
        Option(help="The task's name, such as triplets. With --model, by default its own."),
    ] = None,
    encoder: Annotated[str | None, Option(help="Start anew on this encoder, or ...")] = None,
    model: Annotated[str | None, Option(help="... go on from this trained model.")] = None,
) -> None:
    """Train a model. If a run is cut short, the same command resumes it."""
    from ..training import run

    fit = partial(run.train, task, encoder=encoder, model=model)
    _run(fit, flags, [*data, *(more_data or [])], table.options())


def distill(
    model: Annotated[str, Option(help="The teacher: a bundled name, a folder, or a Hub id.")],
    texts: Annotated[list[str], Option(help="A file of unlabelled text. Repeatable.")],
    flags: TrainingFlags,
    table: o.TableFlags,
    encoder: Annotated[str | None, Option(help="The student's. By default, MiniLM-L6.")] = None,
    student: Annotated[
        str | None, Option(help="Go on from this trained model, such as triplets-fast.")
    ] = None,
    data: Annotated[
        list[str] | None, Option("--train", help="Labelled data to learn from too. Repeatable.")
    ] = None,
    finder: Annotated[
        str, Option(help="Finds the aspects to ask a classifier about, in rows without 'aspects'.")
    ] = "triplets",
    device: o.Device = None,
    backend: o.Backend = None,
) -> None:
    """Train a small, fast model on a large one's answers. The same command resumes a run."""
    from ..jobs.unlabelled import read_unlabelled
    from ..training import distillation

    teacher = distillation.Teacher(model, finder, backend, device)
    unlabelled = [item for file in texts for item in read_unlabelled(file, table.options())]
    encoder = encoder or distillation.SMALL_ENCODER
    fit = partial(distillation.distill, teacher, unlabelled, encoder=encoder, student=student)
    _run(fit, flags, data or [])


def _run(fit: Callable[..., Any], flags: TrainingFlags, data: list[str], table: Any = None) -> None:
    from ..data.readers import read_training_data
    from ..training.settings import read_settings

    settings = read_settings(flags.config, flags.assignments or [])
    records, dev_records = read_training_data(data, flags.dev, table)
    with redirect_stdout(sys.stderr):  # Trainer prints its logs
        scores = fit(
            data=records,
            output=flags.output,
            dev=dev_records,
            settings=settings,
            overwrite=flags.overwrite,
            data_names=[o.public_name(name) for name in data],
            dev_name=o.public_name(flags.dev or ""),
        )
        figures = ", ".join(f"{name} {100 * value:.2f}" for name, value in scores.items())
        if is_main_process():
            print(f"Saved to {flags.output}" + (f". On dev: {figures}" if scores else ""))
