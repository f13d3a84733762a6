"""The toy model's task. It stands in spectral_absa/tasks."""

from statistics import fmean

from ..models import register
from ..models.tone import ToneConfig, ToneModel
from .base import Defaults, label_index
from .metrics import compute_aspect_metrics

CONFIG, MODEL = ToneConfig, ToneModel
DEFAULTS = Defaults(batch_size=4, fewest_epochs=30, head_learning_rate=1e-2, best_by="accuracy")
SETTINGS, TERMS, UNSCORED, OTHER_OUTPUTS = {}, ("aspect",), frozenset(), 0

register(ToneModel)
compute_metrics = compute_aspect_metrics


def tone(record):
    return record["mentions"][0]["sentiment"]


def encode(records, tokenizer, config, lost):
    for record in records:
        ids = tokenizer(record["text"])["input_ids"]
        yield {"input_ids": ids, "labels": label_index(tone(record), config)}


def score(found, gold, config):
    return {"accuracy": fmean(tone(a) == tone(b) for a, b in zip(found, gold, strict=True))}


def fit_calibration(outcomes, config):
    return 1.0
