"""Scores that mean what they say: of the mentions at 0.9, nine in ten are right."""

import logging
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..pipelines.analyzer import Filters
from ..pipelines.base import AbsaPipeline
from ..tasks import find_task
from ..tasks.base import Outcome
from .comparison import Comparison

logger = logging.getLogger(__name__)

BINS = 10
ENOUGH_MENTIONS = 100


@dataclass
class Reliability:
    """For each tenth of the scale that has mentions: how many, their mean score and share right."""

    counts: np.ndarray
    scores: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Reliability":
        """Sort the outcomes into tenths by their scores."""
        if not outcomes:
            raise ValueError("the model finds nothing in this data, so it has no scores to check")
        scores = np.array([outcome.mention["score"] for outcome in outcomes])
        right = np.array([outcome.is_right for outcome in outcomes])
        tenths = np.minimum(scores * BINS, BINS - 1).astype(int)
        _, bins, counts = np.unique(tenths, return_inverse=True, return_counts=True)
        return cls(counts, np.bincount(bins, scores) / counts, np.bincount(bins, right) / counts)

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(abs(self.scores - self.right), weights=self.counts))


def reliability(pipeline: AbsaPipeline, records: Iterable[Any]) -> Reliability:
    """How well a model's scores fit. A triplet is right if the text says this of this.

    For a stored model with `exact_scores`, it is right only as an exact match.

    Args:
        pipeline: What `load` gives.
        records: Labelled records that the model didn't train on.

    Returns:
        The share right in each tenth of the scale, and as `error` the expected calibration error.
    """
    return Reliability.of(Comparison(pipeline.analyzer, records).outcomes())


def calibrate(pipeline: AbsaPipeline, records: Iterable[Any]) -> dict[str, float]:
    """Fit the scores on labelled records that the model didn't train on, in its config.

    No span or sentiment changes. With few records the fit stays close to no change at all.

    Args:
        pipeline: What `load` gives. Its model's config is changed; save the model to keep the fit.
        records: Labelled records, a few hundred mentions or more.

    Returns:
        What `evaluate_pipeline` gives on the records, with no mention filtered out.
    """
    config = pipeline.model.config
    field, fit = config.calibration_field, find_task(config.task).fit_calibration
    unfiltered = replace(pipeline.analyzer, filters=Filters(), topics=None)
    trial = copy(config)
    if config.exact_scores:  # its other styles' fits mean something else
        trial.forget_calibration()
    setattr(trial, field, fit([], trial))
    unfiltered.processor = type(unfiltered.processor)(pipeline.tokenizer, trial)
    comparison = Comparison(unfiltered, records)
    if comparison.pairs_only:
        raise ValueError("the data has no opinions, which calibrating triplets needs")
    outcomes = comparison.outcomes()
    if len(outcomes) < ENOUGH_MENTIONS:
        logger.warning("Calibration rests on only %d mentions, and is rough", len(outcomes))
    if config.exact_scores:
        config.forget_calibration()
    setattr(config, field, fit(outcomes, config))
    return comparison.scores()
