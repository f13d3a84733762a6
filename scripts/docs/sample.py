"""Write the made-up sample, and the picture of its report.

    python scripts/docs/sample.py

Three things are planted for the report to find: poor service costs the most stars, prices are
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
SUBJECTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
REVIEWS = 600


def review(draw: random.Random, day: date, branch: str) -> tuple[int, str]:
    worse = {"price": day.month >= 9, "noise": branch == "Station"}
    stars, sentences = draw.gauss(4.2, 0.5), []
    for name, subject in SUBJECTS.items():
        if draw.random() < subject["raised"] + 0.25 * worse.get(name, 0):
            is_complaint = draw.random() < subject["faulted"] + 0.45 * worse.get(name, 0)
            sentences.append(draw.choice(subject["complaints" if is_complaint else "praise"]))
            stars += -subject["costs"] if is_complaint else 0.15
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
        absa.analyze_file(SAMPLE, report=(report := Path(folder, "r.html")), topics="restaurants")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 1130})
        page.goto(report.as_uri())
        page.screenshot(path=ROOT / "docs/images/report.png")


if __name__ == "__main__":
    main()
