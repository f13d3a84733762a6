"""Time the command as users run it: on a file of whole reviews, and on one sentence.

    python scripts/benchmarks/benchmark_command.py REVIEWS.csv [--column content]

Each figure is the median of runs that take turns, after a warm-up.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typer

import spectral_absa as absa
from spectral_absa.runtimes import hardware

SENTENCE = "The pizza was great but the waiter was rude."


def run_python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def median_seconds(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(own) for name, own in seconds.items()}


def main(
    reviews: Path,
    column: str = "content",
    rows: int = 2000,
    model: str = "triplets-fast",
    backend: str = "onnx-int8",
    repeats: int = 3,
) -> None:
    table = pd.read_csv(reviews).drop_duplicates(column).head(rows)
    pipeline, texts = absa.load(model, backend=backend), table[column].tolist()
    pipeline(texts[:50])
    analyze = partial(
        run_python, "-m", "spectral_absa", "analyze", "--model", model, "--backend", backend
    )
    analyze("--text", SENTENCE)
    with TemporaryDirectory() as folder:
        file, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        table.to_csv(file, index=False)
        jobs = {
            "the pipeline on a list": partial(pipeline, texts),
            "CSV to CSV": partial(analyze, file, "--column", column, "-o", output),
            "one sentence": partial(analyze, "--text", SENTENCE),
            "importing transformers": partial(
                run_python, "-c", "from transformers import pipeline"
            ),
        }
        seconds = median_seconds(jobs, repeats)
    print(hardware.describe(), f"{len(texts)} reviews", sep="\n")
    for name, value in seconds.items():
        print(f"{name}: {value:.2f} s")
    on_list, on_file, start, importing = seconds.values()
    print(f"its rate against the pipeline's, less start-up: {on_list / (on_file - start):.2f}")
    print(f"one sentence against the import: {start / importing:.2f}")


if __name__ == "__main__":
    typer.run(main)
