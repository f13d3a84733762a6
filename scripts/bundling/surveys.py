"""How a model reads a survey and requests, by people's labels for whole texts.

python scripts/bundling/surveys.py MODEL [--split dev] [--backend onnx]
"""

from collections.abc import Container
from statistics import fmean
from typing import Any

import typer
from facts import has_complaint
from leaks import text_keys
from public_feedback import app_reviews, patient_answers

import spectral_absa as absa
from spectral_absa.evaluation import recall

REQUEST = {"sentiment": "negative", "request": True}
Shares = dict[str, tuple[float, int]]
"""By measure, its value and the number of texts that it rests on."""


def request_scores(pipeline: Any, split: str, seen: Container[str] = ()) -> Shares:
    """Of "this review has a request". Texts with a sentence that was `seen` are left out."""
    reviews = _unseen(app_reviews(split), seen)
    gold = [{"mentions": [REQUEST] if asks else []} for asks in reviews["request"]]
    scores = recall.request_scores(list(pipeline.records(list(reviews["text"]))), gold)
    return {name.replace("_", " "): (score, len(reviews)) for name, score in scores.items()}


def answer_scores(pipeline: Any, split: str, seen: Container[str] = ()) -> Shares:
    """The shares of answers, each read with its question, that get a complaint or a request."""
    answers = _unseen(patient_answers(split), seen)
    records = list(pipeline.records(answers[["text", "question"]].to_dict("records")))
    groups = {
        "labelled 4 or 5, with a complaint": answers["mark"] >= 4,
        "labelled 1, with a complaint": answers["mark"] == 1,
        "left blank, with a complaint": answers["mark"].isna(),
    }
    heard = {
        name: [has_complaint(x) for x, is_in in zip(records, group, strict=True) if is_in]
        for name, group in groups.items()
    }
    return {name: (fmean(hits), len(hits)) for name, hits in heard.items()}


def table(pipeline: Any, split: str, seen: Container[str] = ()) -> str:
    """Both, in Markdown."""
    rows = ["| Data | Measure | Texts | Percent |", "|---|---|---|---|"]
    for data, measure in ("mini-bar", request_scores), ("patient survey", answer_scores):
        for name, (share, count) in measure(pipeline, split, seen).items():
            rows.append(f"| {data} | {name} | {count:,} | {100 * share:.1f} |")
    return "\n".join(rows)


def _unseen(rows: Any, seen: Container[str]) -> Any:
    return rows[[not any(key and key in seen for key in text_keys(x)) for x in rows["text"]]]


def main(model: str, split: str = "test", backend: str = "torch") -> None:
    print(table(absa.load(model, backend=backend), split))


if __name__ == "__main__":
    typer.run(main)
