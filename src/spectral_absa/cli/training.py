"""The commands that need labelled data."""

import json
import os
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from . import options as o

_DATA = "A file, an AESC folder, or a benchmark's name such as aste-v2-14res[:split]."


def train(
    task: Annotated[Literal["aspects", "triplets", "aesc"], Option(help="What the model does.")],
    data: Annotated[list[str], Option("--train", help=f"{_DATA} Several may follow.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    more_data: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    dev: Annotated[str | None, Option(help="Data that chooses the best epoch.")] = None,
    encoder: Annotated[str | None, Option(help="Start anew on this encoder, or ...")] = None,
    model: Annotated[str | None, Option(help="... go on from this trained model.")] = None,
    config: Annotated[Path | None, Option(help="A recipe: a TOML file of settings.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A model or training setting. Repeatable."),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace what is in the folder.")
    ] = False,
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
    if _leads():
        figures = ", ".join(f"{name} {100 * value:.2f}" for name, value in scores.items())
        print(f"Saved to {output}" + (f". On dev: {figures}" if scores else ""), file=sys.stderr)


def evaluate(
    model: o.Model,
    data: Annotated[str, Option(help=_DATA)],
    as_json: Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    column: o.Column = None,
    sheet: o.Sheet = None,
    device: o.Device = None,
    backend: o.Backend = "torch",
) -> None:
    """Score a model on labelled data, from raw text as users run it."""
    from ..data.readers import read_dataset
    from ..data.tables import TableOptions
    from ..hub.loading import load
    from ..training.evaluation import evaluate_pipeline
    from .console import print_table, quiet_libraries

    quiet_libraries()
    records = read_dataset(data, "test", TableOptions(column, sheet))
    scores = evaluate_pipeline(load(model, device=_join(device), backend=backend), records)
    if as_json and _leads():
        print(json.dumps(scores))
    elif _leads():
        print_table(["metric", "percent"], ([k, f"{100 * v:.2f}"] for k, v in scores.items()))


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
