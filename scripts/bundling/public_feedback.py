"""Public surveys and reviews that have labels for whole texts only, or none.

They are read from the folder that SPECTRAL_ABSA_DATA names; marked/README.md lists the files.
"""

import hashlib
import os
from functools import cache
from pathlib import Path

import pandas as pd

from spectral_absa.data.splits import sentence_key

SPLITS = {"train": range(60), "dev": range(60, 75), "test": range(75, 100)}
"""Of a hundred parts into which a hash puts the survey's respondents."""
DEV_REVIEWS = range(80, 100)
"""Likewise, of the reviews of the app that is trained on."""
REVIEWS = "amazon-electronics", "amazon-fashion", "amazon-home", "apps"


def part_of(key: object) -> int:
    """From 0 to 99, and always the same."""
    return int(digest(str(key)), 16) % 100


def digest(text: str) -> str:
    """By which a public sentence is known here."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


@cache
def patient_answers(split: str) -> pd.DataFrame:
    """`text`, `question`, and a labeller's `mark` from 1 (best) to 5, where there is one."""
    rows = pd.read_csv(_files("patient-survey/answers.csv")[0])
    rows = rows[rows["Respondent ID"].map(part_of).isin(SPLITS[split])]
    names = {"FFT answer": "text", "FFT question": "question", "Comment sentiment": "mark"}
    return rows[list(names)].rename(columns=names).dropna(subset="text")


@cache
def app_reviews(split: str) -> pd.DataFrame:
    """mini-bar's English reviews: `text`, `stars` and `request`. The test is of another app.

    Those that people have grouped, which test the key points, are in neither of the other splits.
    """
    app = "garmin" if split == "test" else "huawei"
    rows = pd.read_csv(_files(f"mini-bar/kinds/{app}.en.csv")[0])
    if split != "test":
        grouped = pd.concat(map(pd.read_csv, _files("mini-bar/clusters/*.csv")))["data"]
        rows = rows[~rows["data"].map(sentence_key).isin(grouped.map(sentence_key))]
        rows = rows[rows["data"].map(part_of).isin(DEV_REVIEWS) == (split == "dev")]
    names = {"data": "text", "score": "stars", "feature_request": "request"}
    return rows[list(names)].rename(columns=names)


def held_out_texts() -> list[str]:
    """Those of the dev and test splits."""
    tables = (read(x) for read in (patient_answers, app_reviews) for x in ("dev", "test"))
    return [text for table in tables for text in table["text"]]


def training_texts(source: str) -> list[str]:
    """The texts from which the sentences of a file in marked/public come."""
    if source == "patient-survey":
        return list(patient_answers("train")["text"])
    if source == "mini-bar":
        return list(app_reviews("train")["text"])
    collections = ["apps"] if source == "app-reviews" else [x for x in REVIEWS if x != "apps"]
    return [text for name in collections for text, _ in reviews(name)]


def reviews(name: str) -> list[tuple[str, int | None]]:
    """The texts of one of `REVIEWS`, with their stars where it has them."""
    if name == "apps":
        books = (pd.read_excel(x, engine="calamine") for x in _files("app-reviews/collected/*"))
        return [(str(text), None) for book in books for text in book["Content"]]
    [file] = _files(f"amazon-stars/{name.removeprefix('amazon-')}.txt")
    rows = (line.partition("####") for line in file.read_text("utf-8").split("\n") if line)
    return [(text.strip(), int(float(stars))) for stars, _, text in rows]


def _files(pattern: str) -> list[Path]:
    if not (files := sorted(Path(os.environ.get("SPECTRAL_ABSA_DATA", ".")).glob(pattern))):
        raise FileNotFoundError(f"{pattern}: not in the folder that SPECTRAL_ABSA_DATA names")
    return files
