"""Write the bundled models' training and dev files: restaurants and laptops together.

    python scripts/pool_data.py FOLDER

No training or dev sentence is in a test set, and no training sentence is in the dev file.
"""

import random
from pathlib import Path

import typer

from spectral_absa import read_dataset, read_semeval, write_records
from spectral_absa.data.benchmarks import Benchmark
from spectral_absa.data.records import Record
from spectral_absa.data.splits import cut_dev, without

SEMEVAL = ("semeval14-restaurants", "semeval14-laptops")
ASTE = ("aste-v2-14res", "aste-v2-14lap")
SILENT_SENTENCES = 300
"""ASTE holds only sentences with a triplet. SemEval lends some with nothing to find."""


def read(names: tuple[str, ...], split: str) -> list[Record]:
    return [row for name in names for row in read_dataset(name, split)]


def main(folder: Path) -> None:
    def write(name: str, records: list[Record], held_out: list[Record]) -> None:
        kept = without(records, held_out)
        write_records(kept, folder / f"{name}.jsonl")
        mentions = sum(len(record["mentions"]) for record in kept)
        print(
            f"{name}: {len(kept)} texts, {mentions} mentions, {len(records) - len(kept)} left out"
        )

    folder.mkdir(parents=True, exist_ok=True)
    tests = read(SEMEVAL + ASTE, "test")

    train, dev = cut_dev([record for record in read(SEMEVAL, "train") if record["mentions"]])
    write("aspects-train", train, tests + dev)
    write("aspects-dev", dev, tests)

    files = [Benchmark(name, "train").fetch() for name in SEMEVAL]
    silent = [
        r for file in files for r in read_semeval(file, keep_conflict=True) if not r["mentions"]
    ]
    train, dev = read(ASTE, "train"), read(ASTE, "dev")
    silent = random.Random(0).sample(without(silent, train), SILENT_SENTENCES)
    write("triplets-train", train + silent, tests + dev)
    write("triplets-dev", dev, tests)


if __name__ == "__main__":
    typer.run(main)
