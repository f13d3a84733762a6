"""Compress a trained model into the package, calibrate it there, and write its card.

    python scripts/bundle.py TASK WORK_FOLDER

The folder is that of scripts/train_bundled.
"""

import random
from pathlib import Path
from typing import Any

import typer
from card import write_bundled_card

import spectral_absa as absa
from spectral_absa.hub import bundled
from spectral_absa.hub.compression import Weights, input_moments

ENCODER, REVISION = "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
RANKS = {"aspects": 100, "triplets": 80}
"""About the most that fits the size limit."""
SAMPLE = 400
"""Training sentences that show the compression what the layers read."""


def main(task: str, work: Path) -> None:
    bundle = bundled.FOLDER / f"{task}.safetensors"
    train, dev = (absa.read_dataset(work / f"data/{task}-{x}.jsonl") for x in ("train", "dev"))
    moments = _moments(absa.load(work / task), train.to_list())
    bundled.pack(work / task, bundle, ENCODER, REVISION, RANKS[task], moments)

    packed = absa.load(task)
    print("On dev data:", absa.calibrate(packed, dev), flush=True)
    field = "score_temperature" if task == "aspects" else "score_calibration"
    bundled.update_config(bundle, **{field: getattr(packed.model.config, field)})
    write_bundled_card(task, work, RANKS[task])


def _moments(pipeline: Any, records: list[Any]) -> Weights:
    sample = random.Random(0).sample(records, SAMPLE)
    return input_moments(pipeline.model, lambda: pipeline(sample))


if __name__ == "__main__":
    typer.run(main)
