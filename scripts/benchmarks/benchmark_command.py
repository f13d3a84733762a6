"""Time the commands as users run them, with no flags but the files.

    python scripts/benchmarks/benchmark_command.py REVIEWS.csv [--rows 2000] [--earlier CHECKOUT]

With the checkout of an earlier version, each is timed in both. A figure is the median of runs that
take turns, after a warm-up that fills the cache.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typer

from spectral_absa.runtimes import hardware

SENTENCE = "--text", "The pizza was great but the waiter was rude."
COMMANDS = {
    "analyze, with a report": ("analyze", "in.csv", "-o", "out.xlsx", "--report", "out.html"),
    "report, on results without key points": ("report", "results.jsonl", "-o", "out.html"),
    "analyze, one sentence": ("analyze", *SENTENCE),
}


def seconds_of(arguments: tuple[str, ...], folder: str, **variables: str) -> float:
    command, start = [sys.executable, "-m", "spectral_absa", *arguments], time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | variables, check=True, capture_output=True)
    return time.perf_counter() - start


def first_answer(backend: str) -> float:
    """From an empty cache, with the encoder downloaded."""
    with TemporaryDirectory() as cache:
        arguments = "analyze", *SENTENCE, "--backend", backend
        return seconds_of(arguments, cache, SPECTRAL_ABSA_CACHE=cache)


def main(
    reviews: Path,
    column: str = "content",
    rows: int = 2000,
    earlier: Path | None = None,
    repeats: int = 3,
) -> None:
    table = pd.read_csv(reviews).drop_duplicates(column).head(rows)
    print(hardware.describe(), f"{len(table):,} reviews", sep="\n", flush=True)
    with TemporaryDirectory() as folder:
        versions = {"now": {}}
        if earlier:  # in one cache, each version would delete the other's models
            source, cache = earlier.resolve() / "src", Path(folder, "cache")
            versions["earlier"] = {"PYTHONPATH": str(source), "SPECTRAL_ABSA_CACHE": str(cache)}
        table.head(20).to_csv(Path(folder, "in.csv"), index=False)
        for variables in versions.values():
            seconds_of(COMMANDS["analyze, with a report"], folder, **variables)
        table.to_csv(Path(folder, "in.csv"), index=False)
        seconds_of(("analyze", "in.csv", "-o", "results.jsonl"), folder)

        for name, arguments in COMMANDS.items():
            rounds = [
                [seconds_of(arguments, folder, **variables) for variables in versions.values()]
                for _ in range(repeats)
            ]
            medians = zip(versions, map(statistics.median, zip(*rounds, strict=True)), strict=True)
            print(f"{name}:", ", ".join(f"{x} {took:.1f} s" for x, took in medians), flush=True)
    for backend in "onnx-int8", "torch":
        took = statistics.median(first_answer(backend) for _ in range(repeats))
        print(f"the first answer, on {backend}: {took:.1f} s")


if __name__ == "__main__":
    typer.run(main)
