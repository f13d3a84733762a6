"""Write a bundled model's card, with figures measured on the shipped weights through the pipeline.

    python scripts/bundling/card.py NAME DATA_FOLDER

The data is what the model trained on, as pool_data.py and teach.py write it.
"""

import statistics
import tomllib
from functools import partial
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

import behaviour
import surveys
import typer
from facts import has_complaint
from leaks import keys
from pool_data import marked, read, read_recipe, semeval_with
from safetensors.numpy import load_file
from teach import TAUGHT

import spectral_absa as absa
from spectral_absa.data.readers import read_records
from spectral_absa.evaluation.calibration import Reliability
from spectral_absa.evaluation.comparison import Comparison
from spectral_absa.evaluation.recall import recall_scores
from spectral_absa.hub import bundled
from spectral_absa.models.card import write_card
from spectral_absa.research.pictures import draw_reliability
from spectral_absa.runtimes import hardware

RECIPES = Path(__file__).parent / "recipes"
CARDS = Path(__file__).parents[2] / "model_cards"
SEMEVAL = "semeval14-restaurants", "semeval14-laptops"
WRITTEN = "made_up/", "languages/"
TABLES = {True: "table-guided attention", False: "plain attention and no recurrence in its table"}
TEACHING = (
    "Its teacher is {teacher}, which labelled other sentences of {sources}. Those are thus "
    "model-labelled. It learned from the teacher's probabilities on them, and from the data below. "
    "A sentence was left out if the teacher went against its review's stars without being sure."
)


def training_records(name: str, folder: Path) -> list[Any]:
    """A model's mixes, and what a teacher labelled for it."""
    mixes = sorted(folder.glob(f"{name.removesuffix('-fast')}-mix-*.jsonl"))
    files = [*mixes, *folder.glob(f"{name}-taught.jsonl")]
    return [record for file in files for record in read_records(file)]


def write_bundled_card(name: str, folder: Path) -> None:
    train, bundle = training_records(name, folder), bundled.FOLDER / f"{name}.safetensors"
    pipeline = absa.load(name, backend="onnx-int8")  # as the commands run it
    task = pipeline.model.config.task
    pool = name.removesuffix("-fast")
    recipe, headline = read_recipe(pool), "accuracy" if task == "aspects" else "f1"

    scores, outcomes, answers, in_default_style = {}, [], [], []
    for data, style in recipe["reported"].items():
        in_style(pipeline, style)
        comparison = Comparison(pipeline.analyzer, marked(read([data], "test"), style))
        print(data, figures := comparison.scores(), flush=True)
        if data.startswith(("memd", "oats")):
            answers += zip(comparison.answers, comparison.labelled, strict=True)
        if "oats" not in data:  # its spans follow another style, so it only measures recall by text
            scores[f"{data}:test"] = {headline: figures[headline]}
            if comparison.pairs_only:  # a score is about the opinion too, which these lack
                scores[f"{data}:test"]["complaints_heard"] = figures["complaints_heard"]
                continue
            outcomes += (own := comparison.outcomes())
            in_default_style += own if style == "default" else []
            if "overlap_f1" in figures:
                scores[f"{data}:test"]["overlap_f1"] = figures["overlap_f1"]
            scores[f"{data}:test"]["calibration_error"] = Reliability.of(own).error
    in_style(pipeline, None)
    draw_reliability(overall := Reliability.of(outcomes), CARDS / f"{name}{bundled.PLOT}")

    def mean(prefix: str, metric: str = headline) -> str:
        own = [x[metric] for data, x in scores.items() if data.startswith(prefix)]
        return f"{100 * statistics.mean(own):.2f}" if own else ""

    taught = tomllib.loads(TAUGHT.read_text("utf-8")).get(name, [])
    sources = ", ".join(dict.fromkeys(source["data"] for source in taught))
    teacher = "the roberta-large of the first recipe" if name == "aspects" else f"`{task}`"
    facts = pipeline.config.to_dict() | {
        "name": name,
        "rank": next(len(x) for key, x in load_file(bundle).items() if key.endswith(":left")),
        "counts": (folder / f"{pool}-counts.md").read_text("utf-8"),
        "encoder": pipeline.model.config.base_encoder,
        "teaching": TEACHING.format(teacher=teacher, sources=sources) + "\n\n" if taught else "",
        "hardware": f"{hardware.describe()}, in int8 as the commands run it",
        "dmaste": mean("dmaste"),
        "semeval16": mean("semeval16"),
        "calibration_error": f"{overall.error:.3f}",
        "plot": f"{name}{bundled.PLOT}",
        "behaviour": behaviour.table(pipeline, train) if pool == task else "",
        "recipe": "\n\n".join(f"```toml\n{x.read_text('utf-8')}```" for x in stages(name)),
        "megabytes": f"{bundle.stat().st_size / 1e6:.1f}",
    }
    if task == "triplets":
        facts |= _recall(answers) | {"table": TABLES[pipeline.config.use_pair_encoder]}
    if pool == "triplets":
        facts |= {"silence": _silence(pipeline), "apps": _faulted_features(pipeline)}
        facts |= {"memd": mean("memd"), "memd_overlap": mean("memd", "overlap_f1")}
        facts |= _doubted(in_default_style)
    if pipeline.config.requests:
        facts["surveys"] = surveys.table(pipeline, "test", keys(train))
    template = next(x for x in (RECIPES / f"{name}.md", RECIPES / f"{pool}.md") if x.exists())
    with TemporaryDirectory() as draft:
        public = [source for source in recipe["sources"] if source["data"] != "synthetic"]
        public = [source["data"] for source in public if not source["data"].startswith(WRITTEN)]
        write_card(
            pipeline.model.config,
            Path(draft),
            title=f"spectral-absa-{name}",
            datasets=sorted({x.removeprefix("public/").removesuffix("-{}") for x in public}),
            scores=scores,
            licence="other",
            details=Template(template.read_text("utf-8")).substitute(facts),
        )
        (CARDS / f"{name}.md").write_bytes(Path(draft, "README.md").read_bytes())


def stages(name: str) -> list[Path]:
    """A model's recipes, in the order in which they run."""
    return sorted([*RECIPES.glob(f"{name}.toml"), *RECIPES.glob(f"{name}-[0-9].toml")])


def in_style(pipeline: Any, style: str | None) -> None:
    """Answer in this style from now on. Test sentences recur, so each is run once."""
    pipeline.model.config.style = style or None
    analyzer = pipeline.analyzer
    analyzer.records = partial(type(analyzer).records, analyzer, cache={})


def _recall(pairs: list[tuple[Any, Any]]) -> dict[str, str]:
    scores = recall_scores(*zip(*pairs, strict=True))
    return {name: f"{100 * share:.1f}" for name, share in scores.items()}


def _doubted(outcomes: list[Any]) -> dict[str, str]:
    right = [x.mention for x in outcomes if x.is_right and x.mention["sentiment"] == "negative"]
    doubted = statistics.fmean(mention["score"] < 0.5 for mention in right)
    error = Reliability.of(outcomes).error
    return {"doubted": f"{100 * doubted:.1f}", "default_error": f"{error:.3f}"}


def _silence(pipeline: Any) -> str:
    texts = [record["text"] for name in SEMEVAL for record in semeval_with(set(), name, "test")]
    silent = sum(not mentions for mentions in pipeline(texts, implicit=False))
    return f"{100 * silent / len(texts):.1f}% of the {len(texts)}"


def _faulted_features(pipeline: Any) -> str:
    """The app reviews label features only, so only what is missed can be counted."""
    names = "train", "dev", "test"
    gold = [x for split in names for x in read(["app-reviews"], split) if has_complaint(x)]
    share = recall_scores(list(pipeline.records(gold)), gold)["complaints_heard"]
    return f"{100 * share:.1f}% of the {len(gold)}"


if __name__ == "__main__":
    typer.run(write_bundled_card)
