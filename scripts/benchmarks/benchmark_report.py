"""What a report costs to make and to open, and how that grows with the reviews.

    python scripts/benchmarks/benchmark_report.py RESULTS.jsonl [--rows 12000 --rows 120000]

The results are repeated up to each size, and a number after each text makes it another review.
Copies lie too far apart for the page's compression to notice them. They do share their statements,
so give results that have their key points, which are then not part of the time. Linux only.
"""

import os
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from playwright.sync_api import sync_playwright

import spectral_absa as absa
from spectral_absa.runtimes import hardware


def make_report(results: Path, page: Path) -> str:
    """The command's time and memory."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "spectral_absa", "report", results, "-o", page]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        messages = run.stderr.read()
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(messages)
    peak = usage.ru_maxrss * 1024
    return f"made in {time.perf_counter() - start:.1f} s with {peak / 1e9:.2f} GB"


def open_report(page: Path) -> str:
    """The time from asking for the file until all of it is drawn."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri(), wait_until="commit")
        tab.wait_for_selector("#aspects td", timeout=0)
        return f"opens in {time.perf_counter() - start:.1f} s"


def main(results: Path, rows: Annotated[list[int] | None, typer.Option()] = None) -> None:
    print(hardware.describe())
    records = absa.read_results(results, scores=True)
    with TemporaryDirectory() as folder:
        file, page = Path(folder, "results.jsonl"), Path(folder, "report.html")
        for size in rows or (12_000, 120_000):
            repeated = enumerate(islice(cycle(records), size))
            absa.write_records((x | {"text": f"{x['text']} #{i}"} for i, x in repeated), file)
            made = make_report(file, page)
            megabytes = f"{page.stat().st_size / 1e6:.1f} MB"
            print(f"{size:,} reviews: {made}", megabytes, open_report(page), sep=", ", flush=True)


if __name__ == "__main__":
    typer.run(main)
