"""Write the bundled models' training and dev files: restaurants and laptops together.

    python scripts/pool_data.py BENCHMARKS OUTPUT

No training or dev sentence is in a test set, and no training sentence is in the dev file.
"""

import json
import random
from pathlib import Path

import typer

from spectral_absa import read_aste, read_semeval
from spectral_absa.data.records import Record
from spectral_absa.data.splits import cut_dev, without

SILENT_SENTENCES = 300
"""ASTE holds only sentences with a triplet. SemEval lends some with nothing to find."""


def main(benchmarks: Path, output: Path) -> None:
    def semeval(split: str, keep_conflict: bool = False) -> list[Record]:
        files = (benchmarks / f"semeval14/{name}_{split}.xml" for name in ("Restaurants", "Laptop"))
        return [row for file in files for row in read_semeval(file, keep_conflict=keep_conflict)]

    def aste(split: str) -> list[Record]:
        files = (benchmarks / f"aste-v2/{name}/{split}_triplets.txt" for name in ("14res", "14lap"))
        return [row for file in files for row in read_aste(file)]

    def write(name: str, records: list[Record], held_out: list[Record]) -> None:
        kept = without(records, held_out)
        (output / f"{name}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in kept))
        mentions = sum(len(record["mentions"]) for record in kept)
        print(
            f"{name}: {len(kept)} texts, {mentions} mentions, {len(records) - len(kept)} held out"
        )

    output.mkdir(parents=True, exist_ok=True)
    tests = semeval("Test") + aste("test")

    train, dev = cut_dev([record for record in semeval("Train") if record["mentions"]])
    write("aspects-train", train, tests + dev)
    write("aspects-dev", dev, tests)

    silent = [record for record in semeval("Train", keep_conflict=True) if not record["mentions"]]
    silent = random.Random(0).sample(without(silent, aste("train")), SILENT_SENTENCES)
    write("triplets-train", aste("train") + silent, tests + aste("dev"))
    write("triplets-dev", aste("dev"), tests)


if __name__ == "__main__":
    typer.run(main)
