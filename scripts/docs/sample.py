"""Write the made-up sample, and the picture of its report.

    python scripts/docs/sample.py

Three things are planted for the report to find: slow service costs many stars, prices are
faulted more from September on, and the Station branch is noisy.
"""

import csv
import random
import shutil
import tomllib
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import spectral_absa as absa

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "examples/made-up-reviews.csv"
POINTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
REVIEWS = 600


def review(draw: random.Random, day: date, branch: str) -> tuple[int, str]:
    stars, sentences = draw.gauss(4.2, 0.5), []
    for point in POINTS.values():
        share = point.get("later", point["share"]) if day.month >= 9 else point["share"]
        if draw.random() < (point.get("station", share) if branch == "Station" else share):
            sentences.append(draw.choice(point["said"]))
            stars += point["stars"]
    draw.shuffle(sentences)
    return min(max(round(stars), 1), 5), " ".join(sentences or ["We came on a Tuesday."])


def main() -> None:
    draw = random.Random(0)
    with SAMPLE.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["id", "date", "branch", "stars", "review"])
        for number in range(REVIEWS):
            day = date(2025, 1, 1) + timedelta(days=365 * number // REVIEWS)
            branch = draw.choice(["Harbour", "Old Town", "Station"])
            table.writerow([f"{number + 1:03}", day, branch, *review(draw, day, branch)])
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        absa.analyze_file(SAMPLE, report=(report := Path(folder, "r.html")))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.goto(report.as_uri())
        page.wait_for_selector("body:not([aria-busy])")
        page.screenshot(path=ROOT / "docs/images/report.png")


if __name__ == "__main__":
    main()
