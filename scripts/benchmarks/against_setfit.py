"""Our classifier and SetFit ABSA's, trained on the same few sentences. Needs `setfit[absa]`.

    python scripts/benchmarks/against_setfit.py WORK_FOLDER

Both keep their default settings, but that SetFit's pairs are capped at MOST_STEPS batches. Both are
given the gold aspects, so SetFit needs spaCy only to split words.
"""

import json
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import setfit
import typer
from datasets import Dataset
from pandas import DataFrame
from sklearn.metrics import accuracy_score, f1_score

import spectral_absa as absa
from spectral_absa.data.readers import read_records
from spectral_absa.data.splits import without
from spectral_absa.runtimes import hardware
from spectral_absa.training.distillation import SMALL_ENCODER

DATA = "memd-books"
SIZES = 8, 32, 128
MOST_STEPS = 150


def explicit(split: str) -> list[Any]:
    """The sentences that name an aspect, with each aspect once."""
    records = (
        x
        | {
            "mentions": list(
                {m["aspect"]["start"]: m for m in x["mentions"] if m["aspect"]}.values()
            )
        }
        for x in read_records(DATA, split)
    )
    return [record for record in records if record["mentions"]]


def as_spans(records: list[Any]) -> Dataset:
    return Dataset.from_list(
        [
            {
                "text": record["text"],
                "span": mention["aspect"]["text"],
                "label": mention["sentiment"],
                "ordinal": record["text"].count(
                    mention["aspect"]["text"], 0, mention["aspect"]["start"]
                ),
            }
            for record in records
            for mention in record["mentions"]
        ]
    )


def ours(train: list[Any], folder: Path, **start: str) -> Callable[[list[Any]], list[str]]:
    absa.train("aspects", train, folder, overwrite=True, **start)
    return lambda test: [m["sentiment"] for own in absa.load(folder)(test) for m in own]


def theirs(train: list[Any], folder: Path) -> Callable[[list[Any]], list[str]]:
    model = setfit.AbsaModel.from_pretrained(SMALL_ENCODER, spacy_model="blank:en")
    pairs = len(as_spans(train)) ** 2
    steps = MOST_STEPS if pairs > 16 * MOST_STEPS else -1
    args = setfit.TrainingArguments(
        str(folder), max_steps=steps, save_strategy="no", report_to="none"
    )
    setfit.AbsaTrainer(model, args, train_dataset=as_spans(train)).train_polarity()
    return lambda test: list(model.predict(as_spans(test))["pred_polarity"])


def main(work: Path, seed: int = 42) -> None:
    test = explicit("test")
    pool, gold = without(explicit("train"), test), list(as_spans(test)["label"])
    random.Random(seed).shuffle(pool)
    methods = {
        "SetFit": theirs,
        "Ours, from the encoder": partial(ours, encoder=SMALL_ENCODER),
        "Ours, from aspects-fast": partial(ours, model="aspects-fast"),
    }
    rows = []
    for size in SIZES:
        for name, method in methods.items():
            start = time.perf_counter()
            predict = method(pool[:size], work / "model")
            seconds, found = time.perf_counter() - start, list(map(str, predict(test)))
            scores = accuracy_score(gold, found), f1_score(gold, found, average="macro")
            rows.append([size, name, *(round(100 * x, 1) for x in scores), round(seconds)])
            print(json.dumps(rows[-1]), flush=True)
    print(DataFrame(rows, columns=["sentences", "method", "accuracy", "macro-F1", "seconds"]))
    commonest = max(map(gold.count, set(gold))) / len(gold)
    print(f"{len(gold)} aspects, {commonest:.1%} alike;", setfit.__version__, hardware.describe())


if __name__ == "__main__":
    typer.run(main)
