"""How a run grows with its file, and what reading and writing cost.

    python scripts/benchmarks/benchmark_files.py WORK_FOLDER

Every sentence is made different, so the cache helps nothing. The model is a tiny one, so that the
code around it shows. Linux only.
"""

import csv
import os
import random
import subprocess
import sys
from pathlib import Path

import openpyxl
import typer

from spectral_absa.runtimes import hardware

ROOT = Path(__file__).parents[2]
TINY = ROOT / "tests/stored/format-1/aspects"
ASPECTS = ["pizza", "pasta", "service", "waiter", "prices", "wine", "coffee", "tiramisu"]

# Runs a command, and prints its seconds in all and in the pipeline, without starting and loading.
TIMED = """
import sys, time
from spectral_absa.cli import main
from spectral_absa.loading import ModelOptions
from spectral_absa.pipelines.analyzer import Analyzer

spent = {}

def timed(name, function):
    def run(*arguments, **options):
        start = time.perf_counter()
        result = function(*arguments, **options)
        spent[name] = spent.get(name, 0) + time.perf_counter() - start
        return result
    return run

records = Analyzer.records
Analyzer.records = timed("pipeline", lambda *a, **k: list(records(*a, **k)))
ModelOptions.open = timed("load", ModelOptions.open)
assert timed("all", main)(sys.argv[1:]) == 0
print(spent["all"] - spent["load"], spent["pipeline"])
"""


def write_reviews(path: Path, count: int) -> None:
    with (ROOT / "examples/made-up-reviews.csv").open(encoding="utf-8") as file:
        header, *sample = csv.reader(file)
    book, draw = openpyxl.Workbook(write_only=True), random.Random(0)
    sheet = book.create_sheet()
    sheet.append(header)
    for number in range(count):
        *cells, review = draw.choice(sample)
        sentences = review.replace("!", ".").replace("?", ".").split(".")[:-1]
        sheet.append(
            [f"{number:07}", *cells[1:], "".join(f"{s} on visit {number}." for s in sentences)]
        )
    book.save(path)


def measure(work: Path, rows: int, *command: str) -> None:
    write_reviews(work / f"{rows}.xlsx", rows)
    files = [f"{rows}.xlsx", "-o", f"{rows}-out.xlsx", "--report", f"{rows}.html"]
    arguments = [sys.executable, "-c", TIMED, *command, *files]
    with subprocess.Popen(arguments, cwd=work, stdout=subprocess.PIPE) as run:
        seconds, in_pipeline = map(float, run.stdout.read().split())
        peak = os.wait4(run.pid, 0)[2].ru_maxrss / 1024
    print(
        f"{command[0]}, {rows:,} rows: {seconds:.1f} s, peak {peak:.0f} MiB, "
        f"{1 - in_pipeline / seconds:.1%} outside the pipeline",
        flush=True,
    )


def measure_long_text(work: Path, characters: int, *command: str) -> None:
    """One text with no sentence end, in which every tenth word is an aspect."""
    draw = random.Random(0)
    parts = (f"the {draw.choice(ASPECTS)} on visit {i} was as good as ever" for i in range(30_000))
    (work / "long.txt").write_text(" ".join(parts)[:characters])
    arguments = [sys.executable, "-c", TIMED, *command, "long.txt", "-o", "long.csv"]
    seconds = float(subprocess.check_output(arguments, cwd=work).split()[0])
    size = (work / "long.csv").stat().st_size / 1e6
    print(f"one text of {characters:,} characters: {seconds:.1f} s, {size:.1f} MB", flush=True)


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    print(hardware.describe())
    tiny = "classify", f"--model={TINY}", "--topics=none", *(f"--aspect={a}" for a in ASPECTS)
    for characters in 100_000, 1_000_000:
        measure_long_text(work, characters, *tiny)
    for rows in 3_000, 30_000:
        measure(work, rows, *tiny)


if __name__ == "__main__":
    typer.run(main)
