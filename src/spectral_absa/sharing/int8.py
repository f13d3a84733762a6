"""How far a model's answers in int8 are its own."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..loading import ModelOptions
from ..runtimes.int8_check import ENOUGH
from ..tasks.metrics import set_scores

logger = logging.getLogger(__name__)

FEWEST = 100
"""Mentions. Fewer can't show a difference of a few in a hundred."""


def int8_agreement(checkpoint: Path, inputs: Sequence[Any]) -> float:
    """The `agreement` of a model's answers in torch and in int8."""
    own = list(ModelOptions(checkpoint, backend="torch").open()(inputs))
    if (count := sum(map(len, own))) < FEWEST:
        raise ValueError(f"`check_int8` needs texts with {FEWEST} mentions, and these have {count}")
    share = agreement(own, ModelOptions(checkpoint, backend="onnx-int8").open()(inputs))
    backend = "onnx-int8" if share >= ENOUGH else "torch"
    logger.info(
        "In int8, %.1f%% of the answers are the same: the default is %s", 100 * share, backend
    )
    return share


def agreement(answers: Iterable[Any], others: Iterable[Any]) -> float:
    """The F1 between two lists of each text's mentions, by their terms and sentiments."""
    keys = "aspect", "opinion", "sentiment"
    one, other = (
        {repr([row, *map(m.get, keys)]) for row, found in enumerate(side) for m in found}
        for side in (answers, others)
    )
    return set_scores(one, other)["f1"]
