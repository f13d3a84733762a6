"""Choose a triplet model's decoding thresholds on dev data.

python scripts/bundling/thresholds.py MODEL DEV_FILE
"""

import statistics
from collections import defaultdict
from typing import Any

import typer

import spectral_absa as absa
from spectral_absa.data.readers import read_records
from spectral_absa.data.records import Checked
from spectral_absa.evaluation.hearing import hearing_scores

TERM_THRESHOLDS = 0.3, 0.4, 0.5
IMPLIED_THRESHOLDS = 0.3, 0.4, 0.5, 0.6, 0.7
MOST_FALSE_COMPLAINTS = 0.06
HEARING_STYLES = "default", "oats"
"""Whose dev sentences show what is heard, all in the default style."""


def remember_logits(pipeline: Any) -> None:
    """Run the graph once on each batch, so that other thresholds only decode it anew."""
    known: dict[Any, Any] = {}
    runtime = pipeline.runtime

    def key(batch: Any) -> Any:
        return pipeline.config.style_index(), batch["input_ids"].numpy().tobytes()

    def remembered(finish: Any, batches: Any) -> Any:
        batches = list(batches)
        known.update(
            (key(x), x) for x in runtime(dict, [x for x in batches if key(x) not in known])
        )
        return (finish(known[key(batch)]) for batch in batches)

    pipeline.runtime = remembered


def by_style(dev: list[Any]) -> dict[str, Checked]:
    styles: dict[str, Checked] = defaultdict(Checked)
    for record in dev:
        styles[record.get("label_style", "")].append(record)
    return styles


def choose(pipeline: Any, dev: list[Any], heard: list[Any] | None = None) -> dict[str, Any]:
    """Set and return the term threshold with the best mean F1 over the styles, and the lowest
    threshold for a complaint that keeps to the limit on false ones, in `heard` or else in `dev`.
    """
    config, styles = pipeline.model.config, by_style(dev)
    config.implied_thresholds = {"neutral": 1}  # a plain fact stays silent
    parts = [heard] if heard else [styles[style] for style in HEARING_STYLES]
    gold = [record for part in parts for record in part]

    def mean_f1(threshold: float) -> float:
        config.term_threshold, scores = threshold, {}
        for config.style in styles.keys() - {"oats"}:
            scores[config.style] = absa.evaluate_pipeline(pipeline, styles[config.style])["f1"]
        print(f"term_threshold {threshold}:", scores, flush=True)
        return statistics.mean(scores.values())

    def is_quiet(threshold: float) -> bool:
        config.implied_thresholds["negative"], config.style = threshold, None
        found = [x for part in parts for x in pipeline.records(part)]
        print(f"negative {threshold}:", scores := hearing_scores(found, gold), flush=True)
        return scores["false_complaints"] <= MOST_FALSE_COMPLAINTS

    config.term_threshold = max(TERM_THRESHOLDS, key=mean_f1)
    config.implied_thresholds["negative"] = next(filter(is_quiet, IMPLIED_THRESHOLDS), 0.5)
    return {name: getattr(config, name) for name in ("term_threshold", "implied_thresholds")}


def main(model: str, dev: str) -> None:
    pipeline = absa.load(model, backend="onnx")
    remember_logits(pipeline)
    print(choose(pipeline, read_records(dev)))


if __name__ == "__main__":
    typer.run(main)
