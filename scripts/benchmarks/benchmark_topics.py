"""How well named and learned topics match the benchmarks' categories, and reviewers' ratings.

    python scripts/benchmarks/benchmark_topics.py WORK SKYTRAX [MEASURE]... [--split dev]

SKYTRAX is the folder with lounge.csv of
github.com/quankiquanki/skytrax-reviews-dataset. Results go to docs/topics.json. Choose settings
with `--split dev`, which writes nothing.
"""

import json
import random
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

import spectral_absa as absa
from spectral_absa.data.readers import read_records
from spectral_absa.data.splits import without
from spectral_absa.evaluation.topic_scores import topic_accuracy
from spectral_absa.runtimes import hardware
from spectral_absa.topics.entries import topics_of

RESULTS = Path(__file__).parents[2] / "docs/topics.json"
NAMES = {
    "oats-hotels": {
        **{x: x.title() for x in ("rooms", "facilities", "service", "location")},
        **{
            "hotel": "Overall",
            "room_amenities": "Room amenities",
            "food_drinks": "Food and drinks",
        },
    },
    "acos-restaurants": {
        **{x: x.title() for x in ("food", "drinks", "service", "ambience", "location")},
        **{"restaurant": "Overall", "prices": "Price"},
    },
}
"""Seven topics for each set, by a category's attribute if that is named here, else its entity."""
MEASURES = ["names", "languages", "examples", "categories", "lounges"]
RATED = {"Staff": "staff_service", "Catering": "catering", "Cleanliness": "cleanliness"}
LOUNGE_TOPICS = [*RATED, "Drinks", "Seating", "Wifi", "Showers", "Overall"]
FEWEST_REVIEWS = 20
"""That an airline needs to be ranked."""


@dataclass
class Measures:
    work: Path
    skytrax: Path
    split: str
    model: absa.ModelOptions

    def names(self) -> dict[str, float]:
        return {
            data: topic_accuracy(absa.Topics(names.values()), coarse(data, self.split))
            for data, names in NAMES.items()
        }

    def languages(self) -> dict[str, float]:
        """SemEval-2016 has the categories of ACOS restaurants."""
        topics = absa.Topics(NAMES["acos-restaurants"].values())
        return {
            code: topic_accuracy(
                topics,
                [x | {"language": code} for x in coarse(f"semeval16-{code}", self.split)],
            )
            for code in ("es", "fr", "nl", "ru", "tr")
        }

    def examples(self) -> dict[str, float]:
        def accuracy(data: str, seed: int) -> float:
            topics = absa.Topics(NAMES[data].values()).learn(some(coarse(data, "train"), 10, seed))
            return topic_accuracy(topics, coarse(data, self.split))

        return {data: statistics.mean(accuracy(data, seed) for seed in range(3)) for data in NAMES}

    def categories(self) -> dict[str, float]:
        data = "semeval16-restaurants"
        train, test = read_records(data, "train"), read_records(data, self.split)
        train = without(train, test)
        pipeline = self.model.load(topics=absa.Topics.from_labels(train).learn(train))
        return absa.evaluate_pipeline(pipeline, test)

    def lounges(self) -> dict[str, float]:
        records = absa.Topics(LOUNGE_TOPICS).assign(self.analysed("lounge"))
        reviews = pd.read_csv(self.skytrax / "lounge.csv").groupby("airline_name")
        airlines = reviews.size().loc[lambda sizes: sizes >= FEWEST_REVIEWS].index
        table = absa.summarize(records, by="topic", group="airline_name")
        nets = table.pivot(index="airline_name", columns="topic", values="net").loc[airlines]
        return {"airlines": len(airlines)} | {
            topic: nets[topic].corr(reviews[f"{column}_rating"].mean(), method="spearman")
            for topic, column in RATED.items()
        }

    def analysed(self, name: str) -> list[Any]:
        if not (results := self.work / f"{name}.jsonl").exists():
            absa.analyze_file(self.skytrax / f"{name}.csv", results, model=self.model)
        return absa.read_results(results)


def coarse(data: str, split: str) -> list[Any]:
    """A split with its categories as the seven topics."""
    names = NAMES.get(data, NAMES["acos-restaurants"])

    def renamed(mention: Any) -> Any:
        known = [
            next((names[x] for x in name.lower().split("#")[::-1] if x in names), None)
            for name in topics_of(mention)
        ]
        first, *more = list(filter(None, known)) or [None]
        return mention | {"topic": first, "more_topics": more}

    return [x | {"mentions": list(map(renamed, x["mentions"]))} for x in read_records(data, split)]


def some(records: list[Any], count: int, seed: int) -> list[Any]:
    """This many mentions of each topic, each in a record of its own."""
    by_topic = defaultdict(list)
    for record in records:
        for mention in record["mentions"]:
            by_topic[mention["topic"]].append(record | {"mentions": [mention]})
    return [
        x
        for name in filter(None, by_topic)
        for x in random.Random(seed).sample(by_topic[name], count)
    ]


def main(
    work: Path,
    skytrax: Path,
    measures: Annotated[list[str] | None, typer.Argument()] = None,
    split: str = "test",
    model: str = "triplets",
    backend: str = "torch",
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    run = Measures(work, skytrax, split, absa.ModelOptions(model, backend=backend))
    for name in measures or MEASURES:
        print(name, result := getattr(run, name)(), flush=True)
        if split == "test":
            results = json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {}
            method = {"model": model, "backend": backend, "hardware": hardware.describe()}
            RESULTS.write_text(json.dumps(results | {name: result | method}, indent=1) + "\n")


if __name__ == "__main__":
    typer.run(main)
