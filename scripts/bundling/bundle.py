"""Compress a trained model into the package, calibrate and trace it, and write its card.

    python scripts/bundling/bundle.py NAME TRAINED_MODEL DATA_FOLDER [--no-card]

The data is what scripts/bundling/pool_data.py writes.
"""

import random
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import thresholds
import typer
from card import training_records, write_bundled_card
from graphs import trace_bundled
from pool_data import read, read_recipe

import spectral_absa as absa
from spectral_absa.data.readers import read_records
from spectral_absa.data.splits import without
from spectral_absa.hub import bundled
from spectral_absa.hub.compression import Weights, input_moments

REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
RANKS = {"aspects": 92, "triplets": 90, "aspects-fast": 192, "triplets-fast": 192}
RANKS |= {"aspects-multilingual": 100, "triplets-multilingual": 100}
"""For the large models, about the most that fits the size limit."""
SAMPLE = 400
"""Training sentences that show the compression what the layers read."""


def main(name: str, model: Path, data: Path, card: bool = True) -> None:
    bundle = bundled.FOLDER / f"{name}.safetensors"
    trained = absa.load(model)
    task, encoder = trained.model.config.task, trained.model.config.base_encoder
    pool = name.removesuffix("-fast")
    train, dev = training_records(name, data), read_records(data / f"{pool}-dev.jsonl")
    moments = _moments(trained, train)
    with TemporaryDirectory(dir=data) as folder:
        trained.model.save_pretrained(folder)
        bundled.pack(Path(folder), bundle, encoder, REVISIONS[encoder], RANKS[name], moments)

    packed, fitted = absa.load(name, backend="onnx"), {}  # torch's answers, sooner
    config = packed.model.config
    if task == "triplets":
        thresholds.remember_logits(packed)
        recall_dev = without(read(read_recipe(pool).get("recall_dev", []), "dev"), train)
        fitted = thresholds.choose(packed, dev, recall_dev)
    # A classifier has one temperature, which the default style, coming last, decides.
    for style, records in reversed(thresholds.by_style(dev).items()):
        config.style = style or None
        print(f"On dev data, {style}:", absa.calibrate(packed, records), flush=True)
    field = config.calibration_field
    bundled.update_config(bundle, **fitted, **{field: getattr(config, field)})
    trace_bundled(name)
    if card:
        write_bundled_card(name, data)


def _moments(pipeline: Any, records: list[Any]) -> Weights:
    sample = random.Random(0).sample(records, SAMPLE)
    return input_moments(pipeline.model, lambda: pipeline(sample))


if __name__ == "__main__":
    typer.run(main)
