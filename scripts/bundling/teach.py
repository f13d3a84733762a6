"""Have a teacher label the texts that recipes/taught.toml names for a model.

    python scripts/bundling/teach.py NAME TEACHER DATA_FOLDER

It adds NAME-taught.jsonl to the folder that pool_data.py wrote, and resumes if it is cut short.
"""

import random
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer
from leaks import clean_sentences, unlabelled
from marked_data import ask
from pool_data import for_task, read
from public_feedback import REVIEWS, reviews

from spectral_absa import write_records
from spectral_absa.cache import fingerprint, model_files
from spectral_absa.data.journal import open_journal
from spectral_absa.data.readers import read_records
from spectral_absa.data.splits import sentence_key
from spectral_absa.training.distillation import Teacher
from spectral_absa.training.soft_labels import with_soft_labels

TAUGHT = Path(__file__).parent / "recipes/taught.toml"
AGAINST_STARS = {1: "positive", 5: "negative"}
SURE = 0.9
"""The score that a mention needs to stand against its review's stars."""


@dataclass
class Texts:
    """Sentences for a teacher.

    Args:
        data: A benchmark's training split, or a collection of reviews in public_feedback.py.
        sentences: The most that are drawn.
        style: That of the teacher's answers.
        asked: The share that is read with some question.
    """

    data: str
    sentences: int
    style: str = "default"
    asked: float = 0

    def draw(self, task: str, excluded: set[str]) -> list[dict[str, Any]]:
        """A teacher's inputs. A classifier is asked about any labelled aspects."""
        if self.data in REVIEWS:
            found: list[Any] = [
                sentence | {"stars": stars}
                for text, stars in reviews(self.data)
                for sentence in clean_sentences([unlabelled(text)], excluded)[0]
            ]
            found = for_task("triplets", found)
        else:
            found = for_task(task, clean_sentences(read([self.data], "train"), excluded)[0])
        found = list({sentence_key(record["text"]): record for record in found}.values())
        drawn = random.Random(0).sample(found, min(self.sentences, len(found)))
        return [_as_input(task, record) for record in ask(drawn, self.asked, seed=0)]


def _as_input(task: str, record: Any) -> dict[str, Any]:
    item = {key: record[key] for key in ("text", "question", "stars") if record.get(key)}
    aspects = [mention["aspect"] for mention in record["mentions"]]
    return item | {"aspects": aspects} if task == "aspects" and aspects else item


def choose(task: str, sources: list[Texts], folder: Path, pool: str) -> dict[str, list[Any]]:
    """By style, sentences that are neither held out nor labelled in that style already."""
    held_out = set((folder / f"{pool}-held-out.txt").read_text("utf-8").split("\n"))
    taken, chosen = defaultdict(set), defaultdict(list)
    for file in folder.glob(f"{pool}-mix-*.jsonl"):
        for record in read_records(file):
            taken[record["label_style"]].add(sentence_key(record["text"]))
    for source in sources:
        items: list[Any] = source.draw(task, held_out | taken[source.style])
        taken[source.style] |= {sentence_key(item["text"]) for item in items}
        chosen[source.style] += items
    return chosen


def is_doubtful(answer: Any, stars: int | None) -> bool:
    """Whether an answer goes against its review's stars without being sure."""
    against = AGAINST_STARS.get(stars or 0)
    return any(m["sentiment"] == against and m["score"] < SURE for m in answer["mentions"])


def label(teacher: Teacher, chosen: dict[str, list[Any]], progress: Path) -> list[Any]:
    """The teacher's answers with its probabilities, less the doubtful ones."""
    analyzer = teacher.load(teacher.model)
    analyzer.processor = with_soft_labels(analyzer.processor)
    inputs = [(style, item) for style, items in chosen.items() for item in items]
    identity = fingerprint(model_files(analyzer.checkpoint), teacher, inputs)
    with open_journal(progress, identity) as journal:
        so_far: list[Any] = []
        for analyzer.config.style, items in chosen.items():
            so_far += items
            teacher.label(analyzer, so_far, journal)
        return [
            answer | {"label_style": style}
            for (style, item), answer in zip(inputs, journal, strict=True)
            if not is_doubtful(answer, item.get("stars"))
            and (answer["mentions"] or analyzer.processor.finds_aspects)
        ]


def main(name: str, teacher: str, folder: Path, backend: str = "auto") -> None:
    task, pool = name.partition("-")[0], name.removesuffix("-fast")
    sources = [Texts(**source) for source in tomllib.loads(TAUGHT.read_text("utf-8"))[name]]
    finder = name.replace("aspects", "triplets")
    chosen = choose(task, sources, folder, pool)
    records = label(Teacher(teacher, finder, backend), chosen, folder / f"{name}-taught.progress")
    write_records(records, folder / f"{name}-taught.jsonl")
    print(f"Kept {len(records):,} of {sum(map(len, chosen.values())):,} sentences")


if __name__ == "__main__":
    typer.run(main)
