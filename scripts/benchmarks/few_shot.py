"""How many labelled reviews does a new domain need? A triplet model, fine-tuned on DMASTE fashion.

    python scripts/benchmarks/few_shot.py WORK_FOLDER --model MODEL

To the bundled `triplets` that domain is not new, so name a model that has seen no DMASTE.
Default settings, no dev data, explicit aspects only. Each sample of reviews holds the smaller ones.
"""

import json
import random
import time
from pathlib import Path

import typer

import spectral_absa as absa
from spectral_absa.data.splits import without
from spectral_absa.runtimes import hardware

SIZES = (0, 25, 100, 400)


def main(work: Path, model: str = "triplets", seed: int = 42) -> None:
    test = absa.read_dataset("dmaste-fashion", "test").to_list()
    pool = without(absa.read_dataset("dmaste-fashion", "train").to_list(), test)
    random.Random(seed).shuffle(pool)
    work.mkdir(parents=True, exist_ok=True)
    print(f"{hardware.describe()}, seed {seed}")
    for size in SIZES:
        folder, result = work / f"{size}-{seed}", work / f"{size}-{seed}.json"
        if not result.exists():
            start = time.monotonic()
            if size:
                settings = {"seed": seed}
                absa.train(
                    "triplets", pool[:size], folder, model=model, settings=settings, overwrite=True
                )
            minutes = (time.monotonic() - start) / 60
            scores = absa.evaluate_pipeline(absa.load(folder if size else model), test)
            result.write_text(json.dumps({"reviews": size, "minutes": minutes, **scores}))
        print(result.read_text(), flush=True)


if __name__ == "__main__":
    typer.run(main)
