"""How well key points and topics agree with people, on businesses that no tuning has seen.

    python scripts/benchmarks/benchmark_key_points.py DATA WORK [MEASURE]...

DATA holds mini-bar, oposum, patient-survey and skytrax; docs/key-points.md gives their sources.
Results go to docs/key_points.json.

`reading` needs a reader's judgements. It takes them from judgements.json beside this script, and
writes the questions that have none yet to WORK/questions.json.
"""

import json
import random
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer
from key_point_data import FILES, Data, Records
from key_point_reading import Judgements, read_key_points
from sklearn.metrics import adjusted_rand_score

import spectral_absa as absa
from spectral_absa.reports.report import Report
from spectral_absa.runtimes import hardware
from spectral_absa.tasks.metrics import set_scores
from spectral_absa.topics.runs import with_topics

RESULTS = Path(__file__).parents[2] / "docs/key_points.json"
PLANTED = json.loads(Path(__file__).with_name("planted.json").read_text("utf-8"))
"""For some of the files, a made-up problem in varied words."""
APPS, KINDS = ("garmin", "huawei"), ("problem_report", "feature_request")


def groups(data: Data) -> dict[str, float]:
    """The adjusted Rand index against mini-bar's groups, in English and with French as well."""
    scores = {}
    for kind in KINDS:
        for app in APPS:
            records = data.mini_bar(app, kind)
            english = [record for record in records if record["ori_lang"] == "en"]
            scores[f"{app}, {kind}, English"] = rand_index(english)
            scores[f"{app}, {kind}, both"] = rand_index(records)
    parts = [f"{kind}, English" for kind in KINDS] + ["both"]
    return scores | {x: fmean(y for name, y in scores.items() if x in name) for x in parts}


def rand_index(records: Records) -> float:
    """A review goes to its largest key point among the complaints. One with none stands alone."""
    said = [
        {m.get("key_point") for m in record["mentions"] if m["sentiment"] == "negative"} - {None}
        for record in with_topics(records, "auto")
    ]
    sizes = Counter(title for own in said for title in own)
    ours = [max(sorted(own), key=sizes.get, default=str(n)) for n, own in enumerate(said)]
    return adjusted_rand_score([record["ground_truth"] for record in records], ours)


def names(data: Data) -> dict[str, float]:
    """F1 of topics that have only their names, on the texts that have one."""
    products = {x: f1(with_topics(found, own), gold) for x, own, found, gold in data.oposum()}
    own, found, gold = data.patients()
    means = {"oposum": fmean(products.values()), "patients": f1(with_topics(found, own), gold)}
    return products | means


def f1(records: Any, gold: list[set[str]]) -> float:
    ours = {(n, m["topic"]) for n, x in enumerate(records) for m in x["mentions"] if m["topic"]}
    theirs = {(number, topic) for number, own in enumerate(gold) for topic in own}
    return set_scores({pair for pair in ours if gold[pair[0]]}, theirs)["f1"]


def reading(data: Data) -> dict[str, Any]:
    """What a reader finds of the leading complaints in each file."""
    judgements = Judgements(Path(__file__).with_name("judgements.json"))
    scores = {name: read_key_points(data.results(name), judgements) for name in FILES}
    if judgements.missing:
        (data.work / "questions.json").write_text(json.dumps(judgements.missing, indent=1))
        raise SystemExit(f"Answer {data.work / 'questions.json'} in {judgements.path}")
    return scores


def planted(data: Data) -> dict[str, Any]:
    """The reviews get random days in four months, and 2% of the last month's a new problem."""
    outcomes = {}
    for name, sentences in PLANTED.items():
        draw, start = random.Random(0), date(2025, 1, 1)
        records = [
            {key: x[key] for key in ("text", "mentions")}
            | {"date": str(start + timedelta(draw.randrange(120)))}
            for x in data.results(name)
        ]
        last = [number for number, x in enumerate(records) if x["date"] >= "2025-04"]
        chosen = draw.sample(last, round(0.02 * len(last)))
        texts = [f"{new} {records[n]['text']}" for n, new in zip(chosen, sentences, strict=False)]
        for number, record in zip(chosen, data.of_texts(f"{name}-planted", texts), strict=True):
            records[number] |= record
        overview = Report(records, name, absa.ReportOptions(), None).overview
        rows, reviews = (
            overview.reviews.census.counted,
            overview.reviews.by_subject("key_point", -1),
        )
        members = {title: {int(rows[review]) for review in own} for title, own in reviews.items()}
        points = [point for point in overview.key_points if point.kind == "complaint"]
        best = max(points, key=lambda x: len(members[x.title] & set(chosen)) ** 2 / x.reviews)
        outcomes[name] = {
            "planted": len(chosen),
            "key_point": best.title,
            "reviews": best.reviews,
            "planted_among_them": len(members[best.title] & set(chosen)),
            "trend": best.trend and best.trend.word,
        }
    return outcomes


MEASURES = {measure.__name__: measure for measure in (groups, names, reading, planted)}


def main(
    folder: Path,
    work: Path,
    measures: Annotated[list[str] | None, typer.Argument()] = None,
    backend: str = "onnx-int8",
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    for name in measures or MEASURES:
        print(name, result := MEASURES[name](Data(folder, work, backend)), flush=True)
        results = json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {}
        method = {"backend": backend, "hardware": hardware.describe()}
        RESULTS.write_text(json.dumps(results | {name: result | method}, indent=1) + "\n")


if __name__ == "__main__":
    typer.run(main)
