"""What a report costs to make and to open, and how that grows with the reviews.

    python scripts/benchmarks/benchmark_report.py RESULTS.jsonl [--rows 12000 --rows 120000]

The results are repeated up to each size, and a number after each text makes it another review.
Copies lie too far apart for the page's compression to notice them. They do share their statements,
so give results that have their key points, which are then not part of the time. To time those too,
`--discover` takes the topics out, and rewords the copies. Linux only.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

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


def reworded(record: dict[str, Any], other: str, draw: random.Random) -> dict[str, Any]:
    """A fifth of the words give way to others as long, so that statements seldom recur."""
    words = re.findall(r"\w+", f"{other} {record['text']}")

    def swap(word: re.Match[str]) -> str:
        is_kept = draw.random() > 0.2
        return word[0] if is_kept else draw.choice([x for x in words if len(x) == len(word[0])])

    def moved(span: dict[str, Any] | None) -> dict[str, Any] | None:
        return span and span | {"text": text[span["start"] : span["end"]]}

    text = re.sub(r"\w+", swap, record["text"])
    mentions = [
        {key: x for key, x in mention.items() if key not in ("topic", "key_point")}
        | {role: moved(mention[role]) for role in ("aspect", "opinion")}
        for mention in record["mentions"]
    ]
    return record | {"text": text, "mentions": mentions}


def main(
    results: Path, rows: Annotated[list[int] | None, typer.Option()] = None, discover: bool = False
) -> None:
    print(hardware.describe())
    records, draw = absa.read_results(results, scores=True), random.Random(0)
    with TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        for size in rows or (12_000, 120_000):
            copies = islice(cycle(records), size)
            if discover:
                copies = (reworded(x, draw.choice(records)["text"], draw) for x in copies)
            numbered = (x | {"text": f"{x['text']} #{i}"} for i, x in enumerate(copies))
            absa.write_records(numbered, file := Path(folder, f"{size}.jsonl"))
            made = make_report(file, page)
            megabytes = f"{page.stat().st_size / 1e6:.1f} MB"
            print(f"{size:,} reviews: {made}", megabytes, open_report(page), sep=", ", flush=True)


if __name__ == "__main__":
    typer.run(main)
