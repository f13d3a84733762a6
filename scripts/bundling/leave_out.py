"""What carries over to a language or a domain that a model never saw, after a short run.

    python scripts/bundling/leave_out.py WORK_FOLDER NAME PATTERN DATA

It follows the first recipe of a bundled model, on a sample of its mix without the benchmarks that
match PATTERN, and scores DATA. `train_bundled` has left the mix and the first model in WORK_FOLDER.
"""

import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from card import stages
from leaks import keys, unseen
from pool_data import Source, marked, read, read_recipe

import spectral_absa as absa
from spectral_absa.data.readers import read_records
from spectral_absa.runtimes.hardware import has_bfloat16
from spectral_absa.training.settings import read_settings


def main(work: Path, name: str, pattern: str, data: str, sentences: int = 7000) -> None:
    pool = name.removesuffix("-fast")
    names = {x for source in read_recipe(pool)["sources"] for x in Source(**source).names}
    left_out = sorted(x for x in names if re.search(pattern, x))
    mix = unseen(read_records(work / f"data/{pool}-mix-1.jsonl"), keys(read(left_out, "train")))
    settings = read_settings(stages(name)[0], []) | {"lr_scheduler_type": "linear"}
    settings |= {"bf16": has_bfloat16(), "num_train_epochs": 1, "save_strategy": "no"}
    with TemporaryDirectory(dir=work) as folder:
        sample, start = random.Random(0).sample(mix, sentences), work / f"{name}-start"
        absa.train(None, sample, folder, model=start, settings=settings)
        pipeline = absa.load(folder)
        pipeline.config.implied_thresholds = {"neutral": 1}
        scores = absa.evaluate_pipeline(pipeline, marked(read_records(data, "test"), "default"))
    print(f"Without {', '.join(left_out)}:", scores)


if __name__ == "__main__":
    typer.run(main)
