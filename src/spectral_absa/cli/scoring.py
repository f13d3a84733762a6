"""The commands that hold a model against labelled data."""

import json
import logging
import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from . import options as o
from .console import print_table
from .messages import is_main_process

logger = logging.getLogger(__name__)


def calibrate(
    model: o.ModelArgument,
    folder: o.NewFolder,
    data: Annotated[str, Option(help=f"Labels that the model didn't train on. {o.DATA}")],
    table: o.TableFlags,
    device: o.Device = None,
    style: o.Style = None,
) -> None:
    """Write a copy of a model whose scores fit your data: 0.9 is right nine times in ten."""
    from ..data.readers import read_records
    from ..evaluation import calibration
    from ..loading import load
    from ..sharing.folders import refuse_occupied, save_copy

    refuse_occupied(folder)
    records = read_records(data, "dev", table.options())
    pipeline = load(model, device=device, style=style)
    calibration.calibrate(pipeline, records)
    save_copy(pipeline.model, pipeline.tokenizer, Path(pipeline.model.name_or_path), folder)
    with (folder / "README.md").open("a", encoding="utf-8") as card:
        card.write(f"\n## This copy\n\nIts scores were then calibrated on {o.public_name(data)}.\n")
    print(folder)


def evaluate(
    model: o.Model,
    data: Annotated[str, Option(help=o.DATA)],
    table: o.TableFlags,
    loading: o.ModelFlags,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    topics: Annotated[
        str | None, Option(help="Score these against the data's categories; auto for their names.")
    ] = None,
    reliability: Annotated[
        Path | None, Option(help="Give the calibration error, and draw it in this .svg or .png.")
    ] = None,
    errors: Annotated[Path | None, Option(help="List each mistake in this table.")] = None,
    implicit: o.Implicit = True,
    implied_opinions: o.ImpliedOpinions = True,
) -> None:
    """Score a model on labelled data, from raw text as users run it."""
    from ..data.readers import read_records
    from ..data.writers import check_output, find_writer
    from ..evaluation.comparison import Comparison, evaluate_pipeline
    from ..loading import ModelOptions
    from ..research.pictures import picture_format
    from ..topics import Topics

    for path, check_format in (reliability, picture_format), (errors, find_writer):
        if path:
            check_output(path, Path(data))
            check_format(path)
    records = read_records(data, "test", table.options())
    loading.device = _distributed_device(loading)
    kinds: Any = {"implicit": implicit, "implied_opinions": implied_opinions}
    pipeline = ModelOptions(model, **vars(loading), **kinds).open()
    has_topics = any(m.get("topic") for record in records for m in record["mentions"])
    has_aspects = any(m["aspect"] for record in records for m in record["mentions"])
    if topics == "auto" or (not topics and has_topics and not has_aspects):
        pipeline.topics = Topics.from_labels(records)
    elif topics:
        pipeline.topics = Topics.of(topics)
    elif has_topics:
        logger.info("The data has categories too; --topics scores them")

    if reliability or errors:
        comparison = Comparison(pipeline, records)
        scores = comparison.scores()
        if is_main_process():
            scores |= _details(comparison, reliability, errors)
    else:
        scores = evaluate_pipeline(pipeline, records)
    if as_json and is_main_process():
        print(json.dumps(scores))
    elif is_main_process():
        print_table(["metric", "percent"], ([k, f"{100 * v:.2f}"] for k, v in scores.items()))


def _details(comparison: Any, reliability: Path | None, errors: Path | None) -> dict[str, float]:
    from ..data.writers import write_records
    from ..evaluation.calibration import Reliability
    from ..evaluation.mistakes import KINDS, list_mistakes
    from ..research.pictures import draw_reliability

    if errors:
        write_records(mistakes := list_mistakes(comparison), errors)
        counts = Counter(mistake["kind"] for mistake in mistakes)
        logger.info("Mistakes: %s", ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS))
    if not reliability:
        return {}
    draw_reliability(fit := Reliability.of(comparison.outcomes()), reliability)
    return {"calibration_error": fit.error}


def _distributed_device(loading: o.ModelFlags) -> Any:
    """Join the other processes of a distributed run, if any, and return this one's device."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return loading.device
    from accelerate import PartialState

    from ..runtimes.hardware import default_device

    may_use_gpu = loading.backend in (None, "torch", "auto")
    device = loading.device or (default_device() if may_use_gpu else "cpu")
    return PartialState(cpu=device == "cpu").device
