"""A bundled model's card, with figures measured on the shipped weights through the pipeline."""

import statistics
from functools import partial
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

import behaviour
import hardware
from pool_data import read_recipe, semeval_with
from respell import AS_TYPED, respell

import spectral_absa as absa
from spectral_absa.hub import bundled
from spectral_absa.models.card import write_card
from spectral_absa.research.pictures import draw_reliability
from spectral_absa.training.calibration import Reliability
from spectral_absa.training.evaluation import Comparison

RECIPES = Path(__file__).parent / "recipes"
CARDS = Path(__file__).parent.parent / "model_cards"
SEMEVAL = "semeval14-restaurants", "semeval14-laptops"
RESPELLED = "aste-v2-14res", "aste-v2-14lap"
STUDENT = (
    "\n\nIt is a student of `{task}`, by `spectral-absa distill`. It learned from the data below, "
    "and from its teacher's answers on the other training sentences of {sources}, which are thus "
    "model-labelled."
)


def stages(name: str) -> list[Path]:
    """A bundled model's recipes, in the order in which they run."""
    return sorted(RECIPES.glob(f"{name}-[0-9].toml"))


def write_bundled_card(name: str, train: list[Any], facts: dict[str, Any]) -> None:
    """`facts` fill the template, beside those measured here."""
    pipeline = absa.load(name)
    task = pipeline.model.config.task
    pipeline.records = partial(pipeline.records, cache={})  # test sentences recur, respelled or not
    recipe, headline = read_recipe(task), "accuracy" if task == "aspects" else "f1"

    scores, outcomes = {}, []
    for data in recipe["reported"]:
        comparison = Comparison(pipeline, absa.read_dataset(data, "test"))
        outcomes += (own := comparison.outcomes())
        print(data, figures := comparison.scores(), flush=True)
        scores[f"{data}:test"] = {
            headline: figures[headline],
            "calibration_error": Reliability.of(own).error,
        }
    draw_reliability(overall := Reliability.of(outcomes), CARDS / f"{name}{bundled.PLOT}")

    dmaste = statistics.mean(x[headline] for data, x in scores.items() if "dmaste" in data)
    student = STUDENT.format(task=task, sources=", ".join(recipe["unlabelled"]))
    facts = facts | {
        "name": name,
        "encoder": pipeline.model.config.base_encoder,
        "student": "" if name == task else student,
        "hardware": hardware.describe(),
        "dmaste": f"{100 * dmaste:.2f}",
        "calibration_error": f"{overall.error:.3f}",
        "plot": f"{name}{bundled.PLOT}",
        "behaviour": behaviour.table(pipeline, train),
        "recipes": "\n\n".join(f"```toml\n{file.read_text('utf-8')}```" for file in stages(name)),
        "megabytes": f"{(bundled.FOLDER / f'{name}.safetensors').stat().st_size / 1e6:.1f}",
    }
    if task == "triplets":
        facts |= {"spellings": _spellings(pipeline), "silence": _silence(pipeline)}
    with TemporaryDirectory() as folder:
        write_card(
            pipeline.model.config,
            Path(folder),
            title=f"spectral-absa-{name}",
            datasets=sorted({source["data"] for source in recipe["sources"]}),
            scores=scores,
            licence="other",
            details=Template((RECIPES / f"{task}.md").read_text("utf-8")).substitute(facts),
        )
        (CARDS / f"{name}.md").write_bytes(Path(folder, "README.md").read_bytes())


def _spellings(pipeline: Any) -> str:
    rows = [f"| Spelling | {' | '.join(RESPELLED)} |", "|---" * (1 + len(RESPELLED)) + "|"]
    for spelling, rules in AS_TYPED.items():
        tests = (respell(absa.read_dataset(name, "test"), rules) for name in RESPELLED)
        scores = (f"{100 * absa.evaluate_pipeline(pipeline, test)['f1']:.2f}" for test in tests)
        rows.append(f"| {spelling} | {' | '.join(scores)} |")
    return "\n".join(rows)


def _silence(pipeline: Any) -> str:
    texts = [record["text"] for name in SEMEVAL for record in semeval_with(set(), name, "test")]
    silent = sum(not mentions for mentions in pipeline(texts, implicit=False))
    return f"{100 * silent / len(texts):.1f}% of the {len(texts)}"
