"""Write the bundled models' data files, from the sources that their recipes name.

    python scripts/bundling/pool_data.py FOLDER [POOL]... [--hold-out TEXTS.jsonl]

No training or dev sentence is in a held-out test split, and no training sentence is in a held-out
dev split. Reviews are compared sentence by sentence.
"""

import json
import math
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from facts import has_complaint, plain_facts
from leaks import clean_sentences, keys, text_keys, translations, unlabelled, unseen
from marked_data import ask, marked_names, read_marked
from public_feedback import held_out_texts
from synthetic import make_sentences
from variants import make_variants

from spectral_absa import read_semeval, write_records
from spectral_absa.data.benchmarks import Benchmark
from spectral_absa.data.label_checks import conflicts
from spectral_absa.data.readers import read_records
from spectral_absa.data.records import (
    Record,
    has_implicit,
    has_implied,
    has_requests,
    parse_record,
)
from spectral_absa.data.splits import sentence_key
from spectral_absa.tasks.base import offsets

POOLS = Path(__file__).parent / "recipes/pools.toml"
SYNTHETIC = "synthetic"
SYNTHETIC_SENTENCES = 12_000
MOST_WORDS = 60
"""The table of a longer sentence takes too long to train on."""
PRONOUNS = {"it", "its", "they", "them", "this", "these", "that", "those", "one"}
PRONOUNS |= {"he", "she", "him", "her"}


@dataclass
class Source:
    """A part of the training data.

    Args:
        data: A benchmark's training split, a file in marked/ such as "made_up/stories", or
            "synthetic" for the sentences of synthetic.py.
        weights: How often a sentence comes in each mix. A fraction draws a sample, anew each time.
        take: Its sentences as they are `labelled`; only the `opinionated` ones, that have a label;
            rule-made `variants` of them; or the plain `facts` among the unlabelled ones.
        style: The model's style that its labels teach.
        complaints: Multiplies the weights of sentences that have one.
        asked: For each mix, the share of its sentences that is read with some question, of those
            whose meaning depends on none.
        languages: Make a source of each, with the code in the place of "{}" in `data`.
    """

    data: str
    weights: list[float]
    take: Literal["labelled", "opinionated", "variants", "facts"] = "labelled"
    style: str | None = None
    complaints: float = 1
    asked: Sequence[float] = ()
    languages: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        """Those of its benchmarks."""
        return [self.data.format(language) for language in self.languages or [""]]

    def select(self, sentences: list[Record]) -> list[Record]:
        """What this source takes of its data's sentences."""
        if self.take == "facts":
            return [unlabelled(record["text"]) for record in plain_facts(sentences)]
        if self.take == "variants":
            stated = [x for x in sentences if not has_implied([x])]
            changed = (
                variant.record for kind in make_variants(stated).values() for variant in kind
            )
            return list({record["text"]: record for record in changed}.values())
        return [x for x in sentences if x["mentions"] or self.take == "labelled"]

    def draw(self, records: list[Record], mix: int) -> list[Record]:
        """Its share of a mix."""
        weight = self.weights[mix]
        if self.complaints == 1:
            drawn = weighted(records, weight, mix)
        else:
            complaints = [record for record in records if has_complaint(record)]
            drawn = weighted(
                [record for record in records if not has_complaint(record)], weight, mix
            )
            drawn += weighted(complaints, weight * self.complaints, mix)
        return ask(drawn, self.asked[mix] if self.asked else 0, seed=len(drawn))


def semeval_with(sentiments: set[str], name: str, split: str) -> list[Record]:
    """The sentences whose aspects have just these sentiments, without their labels."""
    return [
        {**record, "mentions": []}
        for record in read_semeval(Benchmark(name, split).fetch(), keep_conflict=True)
        if {mention["sentiment"] for mention in record["mentions"]} == sentiments
    ]


def read(names: Sequence[str], split: str) -> list[Record]:
    """The records of several benchmarks."""
    return [record for name in names for record in _read(name, split)]


@cache
def _read(name: str, split: str) -> list[Record]:
    if name in marked_names():
        return read_marked(name, split)
    return make_sentences(SYNTHETIC_SENTENCES) if name == SYNTHETIC else read_records(name, split)


def marked(records: list[Record], style: str | None) -> list[Record]:
    """`records` as examples of a style."""
    if style == "default" and has_opinions(records):
        records = [without_pronouns(record) for record in records]
    return [{**record, "label_style": style} for record in records] if style else records


def with_gaps(records: list[Record], source: list[Record]) -> list[Record]:
    """`records`, saying what their whole `source` leaves unlabelled."""
    gaps: Any = {} if has_requests(source) else {"requests_unlabelled": True}
    if has_opinions(source):  # else its mentions say so themselves, and it marks implicit aspects
        gaps |= {} if has_implicit(source) else {"implicit_unlabelled": True}
        gaps |= {} if has_implied(source) else {"implied_unlabelled": True}
    return [record | gaps for record in records]


def has_opinions(records: list[Record]) -> bool:
    return any(mention["opinion"] for record in records for mention in record["mentions"])


def without_pronouns(record: Record) -> Record:
    """MEMD takes "it" and "they" for aspects. In a report they name nothing."""
    mentions = [
        m | {"aspect": None} if m["aspect"] and m["aspect"]["text"].lower() in PRONOUNS else m
        for m in record["mentions"]
    ]
    return parse_record({**record, "mentions": mentions})


@cache
def _survey_keys() -> set[str]:
    """Marked sentences keep clear of these. A card leaves out the few that other sources have."""
    return {key for text in held_out_texts() for key in text_keys(text)}


def training_pool(
    task: str, sources: Sequence[Source], held_out: set[str]
) -> tuple[list[list[Record]], str]:
    """The records of each mix, and their counts as a table.

    Of two sources in one style that have a sentence, the first has it.
    """
    draws, taken = [], defaultdict(set)
    rows = ["| Source | Style | Texts | Held out | Sentences used | Weights |", "|---" * 6 + "|"]
    for source in sources:
        found = read(source.names, "train")
        translated = (translations(name, held_out) for name in source.names)
        surveys = _survey_keys() if source.data in marked_names() else set()
        clean, leaks = clean_sentences(found, held_out.union(*translated, surveys))
        records = unseen(source.select(clean), taken[source.style] | held_out)
        taken[source.style] |= {sentence_key(record["text"]) for record in records}
        records = for_task(task, marked(records, source.style))
        records = records if source.take == "facts" else with_gaps(records, found)
        draws.append([source.draw(records, mix) for mix in range(len(source.weights))])
        used = {sentence_key(record["text"]) for mix in draws[-1] for record in mix}
        weights = ", ".join(map(str, source.weights))
        weights += f"; complaints x {source.complaints}" if source.complaints != 1 else ""
        counts = map("{:,}".format, [len(found), leaks, len(used)])
        name = source.data.format(f"{{{', '.join(source.languages)}}}")
        cells = [f"{name}, {source.take}", source.style or "", *counts, weights]
        rows.append(f"| {' | '.join(cells)} |")
    mixes = [[record for part in mix for record in part] for mix in zip(*draws, strict=True)]
    return mixes, "\n".join(rows)


def for_task(task: str, records: list[Record]) -> list[Record]:
    """Terms must have one sentiment. A classifier learns from the explicit aspects alone."""
    if task != "aspects":
        short = (record for record in records if _count_words(record["text"]) <= MOST_WORDS)
        return [record for record in short if not any(conflicts([("", record)]))]
    kept: list[Record] = []
    for record in records:
        aspects = {
            (offsets(m["aspect"]), m["sentiment"]): m for m in record["mentions"] if m["aspect"]
        }
        sentiments = Counter(span for span, _ in aspects)
        if mentions := [m for (span, _), m in aspects.items() if sentiments[span] == 1]:
            kept.append({**record, "mentions": mentions})
    return kept


def _count_words(text: str) -> int:
    """A character of Chinese, Japanese or Korean is one."""
    return len(re.findall("[\u3040-\ud7a3]|[^\\s\u3040-\ud7a3]+", text))


def weighted(records: list[Record], weight: float, seed: int) -> list[Record]:
    fraction, whole = math.modf(weight)
    sample = random.Random(seed).sample(records, round(fraction * len(records)))
    return records * int(whole) + sample


def write_pool(pool: str, recipe: dict[str, Any], folder: Path, checks: Sequence[str] = ()) -> None:
    """Write a pool's mixes, dev data, held-out sentences and counts. No mix has one of `checks`."""
    task = pool.partition("-")[0]
    tests = read([*recipe["reported"], *recipe.get("also_held_out", [])], "test")
    held_out, dev = keys(tests), []
    for name, style in recipe["dev"].items():
        split = read([name], "dev")
        own = for_task(task, marked(clean_sentences(split, held_out)[0], style))
        dev += ask(with_gaps(own, split), 0, seed=0)
        held_out |= set() if name in marked_names() else keys(split)  # those part by their text
    mixes, counts = training_pool(task, [Source(**x) for x in recipe["sources"]], held_out)
    mixes = [unseen(mix, set(map(sentence_key, checks))) for mix in mixes]
    folder.mkdir(parents=True, exist_ok=True)
    files = {f"mix-{number}": mix for number, mix in enumerate(mixes, 1)} | {"dev": dev}
    for name, records in files.items():
        write_records(records, folder / f"{pool}-{name}.jsonl")
    held_out |= {*map(sentence_key, checks), *keys(dev)}
    if any(source["data"] in marked_names() for source in recipe["sources"]):
        held_out |= _survey_keys()
    (folder / f"{pool}-held-out.txt").write_text("\n".join(sorted(held_out)), "utf-8")
    (folder / f"{pool}-counts.md").write_text(counts, "utf-8")
    print(counts, {name: len(records) for name, records in files.items()}, sep="\n")


def read_recipe(pool: str) -> dict[str, Any]:
    """A multilingual pool has a share of the English one's sources, and holds out all that does."""
    pools = tomllib.loads(POOLS.read_text("utf-8"))
    if "english" not in (recipe := pools[pool]):
        return recipe
    english = pools[pool.partition("-")[0]]
    sources = [
        source
        | {"weights": [round(source["weights"][-1] * share, 2) for share in recipe["english"]]}
        | {"asked": source.get("asked", [])[-1:] * len(recipe["english"])}
        for source in english["sources"]
    ]
    held_out = [*english["reported"], *english["also_held_out"], *recipe["also_held_out"]]
    return recipe | {"sources": sources + recipe["sources"], "also_held_out": held_out}


def main(
    folder: Path,
    pools: Annotated[list[str] | None, typer.Argument()] = None,
    hold_out: Path | None = None,
) -> None:
    lines = hold_out.read_text("utf-8").splitlines() if hold_out else []
    for pool in pools or ("aspects", "triplets"):
        write_pool(pool, read_recipe(pool), folder, [json.loads(line)["text"] for line in lines])


if __name__ == "__main__":
    typer.run(main)
