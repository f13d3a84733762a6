"""Compress a trained model into the package, score it as shipped, and write its card.

    python scripts/bundle.py TASK WORK_FOLDER

The folder is that of scripts/train_bundled.
"""

import json
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import hardware
import typer
from pool_data import read_recipe
from respell import AS_TYPED, respell

import spectral_absa as absa
from spectral_absa.hub import bundled
from spectral_absa.models.card import write_card

ROOT = Path(__file__).parent.parent
ENCODER, REVISION = "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
RANKS = {"aspects": 64, "triplets": 32}
"""The most that fits the size limit, and the rank that LoRA trained at."""


def main(task: str, work: Path) -> None:
    bundle = bundled.FOLDER / f"{task}.safetensors"
    bundled.pack(work / task, bundle, ENCODER, REVISION, RANKS[task])
    pipeline, names = absa.load(task), read_recipe(task)["reported"]
    train, dev = (
        absa.read_dataset(work / f"data/{task}-{split}.jsonl") for split in ("train", "dev")
    )
    scores = {
        f"{name}:test": absa.evaluate_pipeline(pipeline, absa.read_dataset(name, "test"))
        for name in names
    }
    print(json.dumps(scores))

    headline = "accuracy" if task == "aspects" else "f1"
    facts = {
        "texts": f"{len(train):,}",
        "mentions": f"{sum(map(len, train['mentions'])):,}",
        "dev_texts": len(dev),
        "dev_before": f"{100 * absa.evaluate_pipeline(absa.load(work / task), dev)[headline]:.1f}",
        "dev_after": f"{100 * absa.evaluate_pipeline(pipeline, dev)[headline]:.1f}",
        "megabytes": f"{bundle.stat().st_size / 1e6:.1f}",
        "rank": RANKS[task],
        "hardware": hardware.describe(),
        "spellings": _spellings(pipeline, names) if task == "triplets" else "",
    }
    details = Template((ROOT / f"scripts/recipes/{task}.md").read_text("utf-8")).substitute(facts)
    with TemporaryDirectory() as folder:
        write_card(
            pipeline.model.config,
            Path(folder),
            title=f"spectral-absa-{task}",
            datasets=names,
            scores=scores,
            licence="other",
            details=details,
        )
        (ROOT / f"model_cards/{task}.md").write_bytes(Path(folder, "README.md").read_bytes())


def _spellings(pipeline: absa.TripletExtractionPipeline, names: list[str]) -> str:
    rows = [f"| Spelling | {' | '.join(names)} |", "|---" * (1 + len(names)) + "|"]
    cache: dict[bytes, object] = {}  # most spellings reach the model as the same input
    records = pipeline.records
    pipeline.records = lambda inputs: records(inputs, cache=cache)
    for spelling, rules in AS_TYPED.items():
        tests = (respell(absa.read_dataset(name, "test"), rules) for name in names)
        scores = (f"{100 * absa.evaluate_pipeline(pipeline, test)['f1']:.2f}" for test in tests)
        rows.append(f"| {spelling} | {' | '.join(scores)} |")
    return "\n".join(rows)


if __name__ == "__main__":
    typer.run(main)
