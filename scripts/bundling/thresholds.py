"""Choose a triplet model's decoding thresholds on dev data.

python scripts/bundling/thresholds.py MODEL DEV_FILE
"""

import statistics
from collections import defaultdict
from typing import Any

import typer
from surveys import request_scores

import spectral_absa as absa
from spectral_absa.data.readers import read_records
from spectral_absa.data.records import Checked
from spectral_absa.evaluation.recall import recall_scores

TERM_THRESHOLDS = 0.3, 0.4, 0.5
IMPLIED_THRESHOLDS = 0.3, 0.4, 0.5, 0.6, 0.7
REQUEST_THRESHOLDS = 0.3, 0.4, 0.5, 0.6
MOST_FALSE_COMPLAINTS = 0.06
RECALL_STYLES = "default", "oats"
"""Whose dev sentences measure the recall of complaints, all in the default style."""


def remember_logits(pipeline: Any) -> None:
    """Run the model once on each batch, so that other thresholds only decode it anew."""
    known: dict[Any, Any] = {}
    run = pipeline.analyzer.runtime.map

    def key(batch: Any) -> Any:
        return pipeline.model.config.style_index(), batch["input_ids"].tobytes()

    def remembered(decode: Any, batches: Any) -> Any:
        batches = list(batches)
        known.update((key(x), x) for x in run(dict, [x for x in batches if key(x) not in known]))
        return (decode(known[key(batch)]) for batch in batches)

    pipeline.analyzer.runtime.map = remembered


def by_style(dev: list[Any]) -> dict[str, Checked]:
    styles: dict[str, Checked] = defaultdict(Checked)
    for record in dev:
        styles[record.get("label_style", "")].append(record)
    return styles


def choose(pipeline: Any, dev: list[Any], recall_dev: list[Any] | None = None) -> dict[str, Any]:
    """Set and return the term threshold with the best mean F1 over the styles, the lowest
    threshold for a complaint that keeps to the limit on false ones, in `recall_dev` or `dev`, and
    that for a request with the best F1 on mini-bar's dev reviews.
    """
    config, styles = pipeline.model.config, by_style(dev)
    config.implied_thresholds = {"neutral": 1}  # a plain fact stays silent
    parts = [recall_dev] if recall_dev else [styles[style] for style in RECALL_STYLES]
    gold = [record for part in parts for record in part]

    def mean_f1(threshold: float) -> float:
        config.term_threshold, scores = threshold, {}
        for config.style in styles.keys() - {"oats"}:
            scores[config.style] = absa.evaluate_pipeline(pipeline, styles[config.style])["f1"]
        print(f"term_threshold {threshold}:", scores, flush=True)
        return statistics.mean(scores.values())

    def has_few_false_complaints(threshold: float) -> bool:
        config.implied_thresholds["negative"], config.style = threshold, None
        found = [x for part in parts for x in pipeline.records(part)]
        print(f"negative {threshold}:", scores := recall_scores(found, gold), flush=True)
        return scores["false_complaints"] <= MOST_FALSE_COMPLAINTS

    def request_f1(threshold: float) -> float:
        config.request_threshold = threshold
        print(f"request {threshold}:", scores := request_scores(pipeline, "dev"), flush=True)
        return scores["request f1"][0]

    config.term_threshold = max(TERM_THRESHOLDS, key=mean_f1)
    config.implied_thresholds["negative"] = next(
        filter(has_few_false_complaints, IMPLIED_THRESHOLDS), 0.5
    )
    names = ["term_threshold", "implied_thresholds"]
    if config.requests:
        config.request_threshold = max(REQUEST_THRESHOLDS, key=request_f1)
        names.append("request_threshold")
    return {name: getattr(config, name) for name in names}


def main(model: str, dev: str) -> None:
    pipeline = absa.load(model, backend="onnx")
    remember_logits(pipeline)
    print(choose(pipeline, read_records(dev)))


if __name__ == "__main__":
    typer.run(main)
