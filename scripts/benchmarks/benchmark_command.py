"""Time the commands as users run them, with no flags but the files.

    python scripts/benchmarks/benchmark_command.py REVIEWS.csv [--rows 12000] [--earlier CHECKOUT]

With the checkout of an earlier version, each is timed in both. A figure is the median of runs that
take turns, after a warm-up that fills the cache.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typer

import spectral_absa as absa
from spectral_absa.runtimes import hardware

ANALYZE = "analyze", "in.csv", "-o", "out.xlsx", "--report", "out.html"
REPORT = "report", "results.jsonl", "-o", "out.html"
SENTENCE = "analyze", "--text", "The pizza was great but the waiter was rude."
FOREIGN = "La aplicación es muy lenta y se cierra cuando abro las fotos."
"""Has the warm-up prepare the multilingual models too."""

Variables = Mapping[str, str]


def seconds_of(arguments: tuple[str, ...], folder: Path, variables: Variables) -> float:
    command, start = [sys.executable, "-m", "spectral_absa", *arguments], time.perf_counter()
    environment = {**os.environ, **variables}
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def first_answer(backend: str) -> float:
    """From an empty cache, with the encoder downloaded."""
    with TemporaryDirectory() as cache:
        arguments = *SENTENCE, "--backend", backend
        return seconds_of(arguments, Path(cache), {"SPECTRAL_ABSA_CACHE": cache})


def write_without_topics(results: Path, path: Path) -> None:
    records = absa.read_results(results, scores=True)
    for mention in (mention for record in records for mention in record["mentions"]):
        mention.pop("topic", None)
        mention.pop("key_point", None)
    absa.write_records(records, path)


def main(
    reviews: Path,
    column: str = "content",
    rows: int = 12_000,
    earlier: Path | None = None,
    repeats: int = 3,
) -> None:
    table = pd.read_csv(reviews).drop_duplicates(column).head(rows)
    print(hardware.describe(), f"{len(table):,} reviews", sep="\n", flush=True)
    with TemporaryDirectory() as name:
        folder, now = Path(name), {"now": {}}
        versions: dict[str, Variables] = dict(now)
        if earlier:  # in one cache, each version would delete the other's models
            own = {"PYTHONPATH": earlier.resolve() / "src", "SPECTRAL_ABSA_CACHE": folder / "cache"}
            versions = {"earlier": {key: str(path) for key, path in own.items()}, **now}

        def compare(title: str, arguments: tuple[str, ...], again: bool = False) -> None:
            """Only a command that is run `again` finds the vectors of the run before."""
            seconds: dict[str, list[float]] = {x: [] for x in (now if again else versions)}
            for version in repeats * list(seconds):
                for file in [] if again else folder.glob("*.vectors"):
                    file.unlink()
                seconds[version].append(seconds_of(arguments, folder, versions[version]))
            medians = (f"{x} {statistics.median(own):.1f} s" for x, own in seconds.items())
            print(f"{title}:", ", ".join(medians), flush=True)

        few = pd.DataFrame({column: [*table[column][:20], FOREIGN]})
        few.to_csv(folder / "in.csv", index=False)
        for variables in versions.values():
            seconds_of(ANALYZE, folder, variables)
        table.to_csv(folder / "in.csv", index=False)
        compare("analyze, with a report", ANALYZE)
        write_without_topics(folder / "out.xlsx", folder / "results.jsonl")
        compare("report, on results without key points", REPORT)
        compare("the same again", REPORT, again=True)
        compare("analyze, one sentence", SENTENCE)
    for backend in "onnx-int8", "torch":
        took = statistics.median(first_answer(backend) for _ in range(repeats))
        print(f"the first answer, on {backend}: {took:.1f} s")


if __name__ == "__main__":
    typer.run(main)
