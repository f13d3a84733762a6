"""Write the bundled models' data files, from the sources that their recipes name.

    python scripts/pool_data.py FOLDER

No training or dev sentence is in a held-out test split, and no training sentence is in a held-out
dev split. Reviews are compared sentence by sentence, without case, spaces or punctuation.
"""

import math
import random
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import typer
from variants import make_variants

from spectral_absa import read_dataset, read_semeval, write_records
from spectral_absa.data.benchmarks import Benchmark
from spectral_absa.data.collators import offsets
from spectral_absa.data.records import Record, has_implicit, parse_records
from spectral_absa.data.splits import by_sentence, pool, without

POOLS = Path(__file__).parent / "recipes/pools.toml"
WORKS = "works", "worked"


@dataclass
class Source:
    """
    Args:
        data: A benchmark's training split.
        take: Its sentences as they are labelled; rule-made `variants` of them; or, from SemEval,
            those with no aspect (`silent`) or only neutral ones (`facts`), as holding no triplet.
            List these after the sources that do have triplets for some of them. `works` shows
            once more the sentences that start with that verb.
        weights: How often a sentence comes in each mix. A fraction draws a sample, anew each time.
    """

    data: str
    weights: list[float]
    take: Literal["labelled", "variants", "works", "silent", "facts"] = "labelled"

    def read(self) -> list[Record]:
        if self.take in ("labelled", "variants", "works"):
            return read([self.data], "train")
        return semeval_with({"silent": set(), "facts": {"neutral"}}[self.take], self.data, "train")


def semeval_with(sentiments: set[str], name: str, split: str) -> list[Record]:
    """The sentences whose aspects have just these sentiments, without their labels."""
    return [
        {**record, "mentions": []}
        for record in read_semeval(Benchmark(name, split).fetch(), keep_conflict=True)
        if {mention["sentiment"] for mention in record["mentions"]} == sentiments
    ]


def read(names: Sequence[str], split: str) -> list[Record]:
    return [record for name in names for record in read_dataset(name, split)]


def clean_sentences(records: list[Record], held_out: list[Record]) -> tuple[list[Record], int]:
    """The sentences that aren't held out, and how many texts and sentences were.

    Whole texts are compared too, since two spellings of one may be cut in different places.
    """
    texts = without(records, held_out)
    sentences = by_sentence(texts)
    kept = without(sentences, held_out)
    return kept, len(records) - len(texts) + len(sentences) - len(kept)


def training_pool(
    task: str, sources: Sequence[Source], held_out: list[Record]
) -> tuple[list[list[Record]], str]:
    """The records of each mix, and their counts as a table.

    Of two sources with a sentence the first has it.
    """
    draws, taken = [], []
    rows = ["| Source | Texts | Held out | In a source above | Sentences used | Weights |"]
    rows.append("|---" * 6 + "|")
    for source in sources:
        found = source.read()
        clean, leaks = clean_sentences(found, held_out)
        if source.take == "variants":
            made = {v.record["text"]: v.record for x in make_variants(clean).values() for v in x}
            records, repeats = without(made.values(), clean + held_out), 0
        elif source.take == "works":
            settled = works_as_implicit(clean)
            records, repeats = [x for x in settled if x["text"].lower().startswith(WORKS)], 0
        else:
            records = without(clean, taken)
            repeats = len(clean) - len(records)
            taken += records
        records = for_task(task, records)
        drawn = [
            weighted(works_as_implicit(records) if mix else records, weight, seed=mix)
            for mix, weight in enumerate(source.weights)
        ]
        draws.append(drawn)
        counts = len(found), leaks, repeats, len({x["text"] for mix in drawn for x in mix})
        weights = ", ".join(map(str, source.weights))
        cells = [f"{source.data}, {source.take}", *map("{:,}".format, counts), weights]
        rows.append(f"| {' | '.join(cells)} |")
    return [pool(mix) for mix in zip(*draws, strict=True)], "\n".join(rows)


def for_task(task: str, records: list[Record]) -> list[Record]:
    """A classifier learns from the explicit aspects that have one sentiment."""
    if task != "aspects":
        return records
    kept: list[Record] = []
    for record in records:
        aspects = {
            (offsets(m["aspect"]), m["sentiment"]): m for m in record["mentions"] if m["aspect"]
        }
        sentiments = Counter(span for span, _ in aspects)
        if mentions := [m for (span, _), m in aspects.items() if sentiments[span] == 1]:
            kept.append({**record, "mentions": mentions})
    return kept


def works_as_implicit(records: list[Record]) -> list[Record]:
    """DMASTE labels "Works great" now as an aspect and its opinion, now as one opinion on an
    implicit aspect. Make it always the second, in data that has implicit aspects.
    """

    def settled(mention: Any) -> Any:
        aspect = mention["aspect"]
        if aspect and aspect["start"] == 0 and aspect["text"].lower() in WORKS:
            opinion = {"start": 0, "end": mention["opinion"]["end"]}
            return mention | {"aspect": None, "opinion": opinion}
        return mention

    if not has_implicit(records):
        return records
    return parse_records({**x, "mentions": [*map(settled, x["mentions"])]} for x in records)


def weighted(records: list[Record], weight: float, seed: int) -> list[Record]:
    fraction, whole = math.modf(weight)
    sample = random.Random(seed).sample(records, round(fraction * len(records)))
    return records * int(whole) + sample


def write_pool(task: str, recipe: dict[str, Any], folder: Path) -> None:
    tests = read([*recipe["reported"], *recipe.get("also_held_out", [])], "test")
    held_out, dev = tests + by_sentence(tests), []
    for name in recipe["dev"]:
        split = read([name], "dev")
        dev.append(for_task(task, clean_sentences(split, held_out)[0]))
        held_out += split + by_sentence(split)
    mixes, counts = training_pool(task, [Source(**x) for x in recipe["sources"]], held_out)
    spare, _ = clean_sentences(read(recipe.get("unlabelled", []), "train"), held_out)
    texts: list[Record] = [{**record, "mentions": []} for record in without(spare, mixes[1])]
    folder.mkdir(parents=True, exist_ok=True)
    files = {f"mix-{number}": mix for number, mix in enumerate(mixes, 1)}
    files |= {"dev": pool(dev), "unlabelled": texts}
    for name, records in files.items():
        write_records(records, folder / f"{task}-{name}.jsonl")
    (folder / f"{task}-counts.md").write_text(counts, "utf-8")
    print(counts)


def read_recipe(task: str) -> dict[str, Any]:
    return tomllib.loads(POOLS.read_text("utf-8"))[task]


def main(folder: Path) -> None:
    for task in "aspects", "triplets":
        write_pool(task, read_recipe(task), folder)


if __name__ == "__main__":
    typer.run(main)
