"""The sentiment of aspects that the user names."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..data.records import CONFLICT, Record
from ..models.spectral.configuration import SpectralAspectConfig
from ..models.spectral.modeling import RobertaForSpectralAspectClassification
from ..text.inputs import Features, aspect_inputs
from .base import Defaults, label_index, offsets, style_of
from .calibrators import fit_temperature
from .metrics import SentimentMetric, compute_aspect_metrics

CONFIG = SpectralAspectConfig
MODEL = RobertaForSpectralAspectClassification
SETTINGS: dict[str, Any] = {}
TERMS = ("aspect",)
UNSCORED: frozenset[str] = frozenset()
OTHER_OUTPUTS = 0
DEFAULTS = Defaults(
    batch_size=16,
    fewest_epochs=5,
    head_learning_rate=5e-4,
    best_by="accuracy",
)

fit_calibration = fit_temperature
compute_metrics = compute_aspect_metrics


def encode(
    records: list[Record], tokenizer: Any, config: Any, lost: Counter[str]
) -> Iterator[Features]:
    """A row for each sentence that has aspects, with a label for each."""
    has_teacher = any(
        m.get("teacher_probabilities") for record in records for m in record["mentions"]
    )
    for record in records:
        explicit = [m for m in record["mentions"] if m["aspect"]]
        lost.update(["the aspect is implicit"] * (len(record["mentions"]) - len(explicit)))
        targets = sorted(
            {(offsets(m["aspect"]), label_index(m["sentiment"], config)) for m in explicit}
        )
        spans = [span for span, _ in targets]
        soft_labels: Any = {
            offsets(m["aspect"]): m.get("teacher_probabilities") or {} for m in explicit
        }
        for features, indexes in aspect_inputs(record["text"], spans, tokenizer, config):
            labels = [targets[index][1] for index in indexes]
            if has_teacher:
                own = (soft_labels[spans[index]] for index in indexes)
                features["teacher_probabilities"] = [
                    [x.get(label, 0) for label in config.labels] for x in own
                ]
            yield {**features, **style_of(record, config), "labels": labels}


def score(found: list[Any], gold: list[Record], config: Any) -> dict[str, float]:
    """Accuracy and macro-F1."""
    predictions, references = [], []
    unscored = {CONFLICT} - set(config.labels)
    for answer, record in zip(found, gold, strict=True):
        sentiments = {offsets(m["aspect"]): m["sentiment"] for m in answer["mentions"]}
        for span, label in {(offsets(m["aspect"]), m["sentiment"]) for m in record["mentions"]}:
            if label not in unscored:
                predictions.append(label_index(sentiments[span], config))
                references.append(label_index(label, config))
    return SentimentMetric().compute(predictions=predictions, references=references)
