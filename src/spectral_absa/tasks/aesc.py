"""Aspects with their sentiments in raw text, and the opinions unpaired."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..data.records import CONFLICT, Record
from ..decoding.tagging import ABSENT
from ..models.pair_table.configuration import PairTableTripletConfig
from ..models.pair_table.modeling import PairTableTripletModel
from ..text.inputs import Features
from .base import label_index
from .calibrators import fit_slopes
from .metrics import AescMetric, compute_aesc_metrics
from .table_rows import TABLE_DEFAULTS, Target, character_rows, table_rows

CONFIG = PairTableTripletConfig
MODEL = PairTableTripletModel
SETTINGS: dict[str, Any] = {"task": "aesc"}
SETTINGS |= dict.fromkeys(["implicit_aspects", "implied_opinions", "requests"], False)
TERMS = ("aspect",)
UNSCORED = frozenset({CONFLICT})
OTHER_OUTPUTS = 1  # "not a pair"
DEFAULTS = TABLE_DEFAULTS._replace(from_teacher=("term_threshold", "read_questions"))

fit_calibration = fit_slopes
compute_metrics = compute_aesc_metrics


def encode(
    records: list[Record], tokenizer: Any, config: Any, lost: Counter[str]
) -> Iterator[Features]:
    """A row for each sentence, with its aspects and its opinions."""
    return table_rows(records, targets, tokenizer, config, lost)


def score(found: list[Any], gold: list[Record], config: Any) -> dict[str, float]:
    """Aspect, opinion, sentiment and overall F1."""
    predictions, references = (character_rows(side, targets, config) for side in (found, gold))
    return AescMetric().compute(predictions=predictions, references=references)


def targets(record: Record, config: Any) -> list[Target]:
    """A record's aspects, each with its sentiment, and then its opinions."""
    aspects, opinions = [], list(record.get("opinions", []))
    for mention in record["mentions"]:
        unscored = mention["sentiment"] in UNSCORED - set(config.labels)
        sentiment = ABSENT if unscored else label_index(mention["sentiment"], config)
        obstacle = None if mention["aspect"] else "the aspect is implicit"
        aspects.append(Target(mention["aspect"], None, sentiment, obstacle=obstacle))
        if mention["opinion"] and not mention.get("opinion_implied"):
            opinions.append(mention["opinion"])
    return aspects + [Target(None, opinion, ABSENT) for opinion in opinions]
