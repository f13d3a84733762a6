"""(aspect, opinion, sentiment) triplets in raw text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..data.records import Record
from ..models.pair_table.configuration import PairTableTripletConfig
from ..models.pair_table.modeling import PairTableTripletModel
from ..text.inputs import Features
from ..text.spans import make_span
from .base import label_index
from .calibrators import fit_slopes
from .metrics import TripletMetric, compute_triplet_metrics
from .table_rows import TABLE_DEFAULTS, Target, character_rows, table_rows

CONFIG = PairTableTripletConfig
MODEL = PairTableTripletModel
SETTINGS: dict[str, Any] = {"task": "triplets"}
TERMS = ("aspect", "opinion")
UNSCORED: frozenset[str] = frozenset()
OTHER_OUTPUTS = 1  # "not a pair"
DEFAULTS = TABLE_DEFAULTS._replace(
    from_teacher=(
        *("implicit_aspects", "implied_opinions", "requests", "read_questions"),
        *("implied_thresholds", "term_threshold", "request_threshold"),
    )
)

fit_calibration = fit_slopes
compute_metrics = compute_triplet_metrics


def encode(
    records: list[Record], tokenizer: Any, config: Any, lost: Counter[str]
) -> Iterator[Features]:
    """A row for each sentence, with its triplets."""
    if not any(m["opinion"] for record in records for m in record["mentions"]):
        raise ValueError(
            "triplets need opinions, and the data has none; try `task` aesc or aspects"
        )
    return table_rows(records, targets, tokenizer, config, lost)


def score(found: list[Any], gold: list[Record], config: Any) -> dict[str, float]:
    """Exact-match precision, recall and F1. An implied opinion counts as NULL."""
    predictions, references = (character_rows(side, targets, config) for side in (found, gold))
    return TripletMetric().compute(predictions=predictions, references=references)


def targets(record: Record, config: Any) -> list[Target]:
    """A record's labels, each with what keeps this model from learning it, if anything does."""
    found = []
    for mention in record["mentions"]:
        aspect, opinion, implied = (
            mention["aspect"],
            mention["opinion"],
            mention.get("opinion_implied"),
        )
        obstacle = None if opinion or config.implied_opinions else "the mention has no opinion"
        if implied and not config.implied_opinions:
            obstacle = "the opinion is implied (see the setting implied_opinions)"
        elif not aspect and not config.implicit_aspects:
            obstacle = "the aspect is implicit (see the setting implicit_aspects)"
        words, clause = (None, opinion) if implied else (opinion, None)
        if not opinion:
            clause = make_span(record["text"], 0, len(record["text"]))
        sentiment = label_index(mention["sentiment"], config)
        found.append(Target(aspect, words, sentiment, clause, obstacle, is_partial=not opinion))
    return found
