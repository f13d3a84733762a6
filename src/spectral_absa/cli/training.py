"""The commands that train and score models."""

import json
import os
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from . import options as o


def train(
    task: Annotated[Literal["aspects", "triplets", "aesc"], Option(help="What the model does.")],
    data: Annotated[list[str], Option("--train", help=f"{o.DATA} Several may follow.")],
    output: o.ModelFolder,
    more_data: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    dev: o.Dev = None,
    encoder: Annotated[str | None, Option(help="Start anew on this encoder, or ...")] = None,
    model: Annotated[str | None, Option(help="... go on from this trained model.")] = None,
    config: o.Recipe = None,
    assignments: o.Assignments = None,
    overwrite: o.Overwrite = False,
    column: o.Column = None,
    sheet: o.Sheet = None,
) -> None:
    """Train a model. If a run is cut short, the same command resumes it."""
    from ..data.readers import read_training_data
    from ..data.tables import TableOptions
    from ..training import run
    from ..training.settings import read_settings
    from .console import quiet_libraries

    quiet_libraries()
    settings = read_settings(config, assignments or [])
    names = [*data, *(more_data or [])]
    records, dev_records = read_training_data(names, dev, TableOptions(column, sheet))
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
            data_names=[_public_name(name) for name in names],
            dev_name=_public_name(dev or ""),
        )
    _announce(output, scores)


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
    column: o.Column = None,
    sheet: o.Sheet = None,
    device: o.Device = None,
    backend: o.Backend = "torch",
    student: Annotated[
        str | None, Option(help="Go on from this trained model, such as triplets-fast.")
    ] = None,
) -> None:
    """Train a small, fast model on a large one's answers. The same command resumes a run."""
    from ..data.readers import read_training_data
    from ..data.tables import TableOptions
    from ..jobs.unlabelled import read_unlabelled
    from ..training import distillation
    from ..training.settings import read_settings
    from .console import quiet_libraries

    quiet_libraries()
    settings, options = read_settings(config, assignments or []), TableOptions(column, sheet)
    records, dev_records = read_training_data(data or [], dev)
    with redirect_stdout(sys.stderr):
        scores = distillation.distill(
            distillation.Teacher(model, finder, backend, device),
            [item for file in texts for item in read_unlabelled(file, options)],
            output,
            encoder=encoder or distillation.SMALL_ENCODER,
            student=student,
            data=records,
            dev=dev_records,
            settings=settings,
            overwrite=overwrite,
            data_names=[_public_name(name) for name in data or []],
            dev_name=_public_name(dev or ""),
        )
    _announce(output, scores)


def calibrate(
    model: o.ModelArgument,
    folder: o.NewFolder,
    data: Annotated[str, Option(help=f"Labels that the model didn't train on. {o.DATA}")],
    column: o.Column = None,
    sheet: o.Sheet = None,
    device: o.Device = None,
) -> None:
    """Write a copy of a model whose scores fit your data: 0.9 is right nine times in ten."""
    from ..data.readers import read_dataset
    from ..data.tables import TableOptions
    from ..hub import sharing
    from ..hub.loading import load
    from ..training import calibration
    from .console import quiet_libraries

    quiet_libraries()
    sharing.refuse_occupied(folder)
    records = read_dataset(data, "dev", TableOptions(column, sheet))
    pipeline = load(model, device=device)
    calibration.calibrate(pipeline, records)
    sharing.save_copy(pipeline.model, pipeline.tokenizer, Path(pipeline.model.name_or_path), folder)
    with (folder / "README.md").open("a", encoding="utf-8") as card:
        card.write(f"\n## This copy\n\nIts scores were then calibrated on {_public_name(data)}.\n")
    print(folder)


def evaluate(
    model: o.Model,
    data: Annotated[str, Option(help=o.DATA)],
    as_json: Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    column: o.Column = None,
    sheet: o.Sheet = None,
    device: o.Device = None,
    backend: o.Backend = "torch",
    min_score: o.MinScore = 0,
    implicit: o.Implicit = True,
    reliability: Annotated[
        Path | None, Option(help="Give the calibration error, and draw it in this .svg or .png.")
    ] = None,
) -> None:
    """Score a model on labelled data, from raw text as users run it."""
    from ..data.readers import read_dataset
    from ..data.tables import TableOptions
    from ..data.writers import check_output
    from ..hub.loading import load
    from ..training.calibration import Reliability
    from ..training.evaluation import Comparison
    from .console import print_table, quiet_libraries

    quiet_libraries()
    if reliability:
        from ..research import pictures

        check_output(reliability)
        pictures.picture_format(reliability)
    records = read_dataset(data, "test", TableOptions(column, sheet))
    pipeline = load(
        model, device=_join(device), backend=backend, min_score=min_score, implicit=implicit
    )
    comparison = Comparison(pipeline, records)
    scores = comparison.scores()
    if reliability and _leads():
        fit = Reliability.of(comparison.outcomes())
        scores["calibration_error"] = fit.error
        pictures.draw_reliability(fit, reliability)
    if as_json and _leads():
        print(json.dumps(scores))
    elif _leads():
        print_table(["metric", "percent"], ([k, f"{100 * v:.2f}"] for k, v in scores.items()))


def _announce(output: Path, scores: dict[str, float]) -> None:
    if _leads():
        figures = ", ".join(f"{name} {100 * value:.2f}" for name, value in scores.items())
        print(f"Saved to {output}" + (f". On dev: {figures}" if scores else ""), file=sys.stderr)


def _public_name(data: str) -> str:
    """What a model card calls the data: no local path."""
    return re.sub(r"[^\w.-]+", "-", Path(data).stem.partition(":")[0])


def _leads() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _join(device: str | None) -> Any:
    """Join the other processes of a distributed run, if any, and return this one's device."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return device
    import torch
    from accelerate import PartialState

    return PartialState(cpu=device == "cpu" or not torch.accelerator.is_available()).device
