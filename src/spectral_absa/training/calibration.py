"""Scores that mean what they say: of the mentions at 0.9, nine in ten are right."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..hub.loading import make_pipeline
from ..models.configuration import AbsaConfig
from ..models.pipeline_base import PassagePipeline
from ..models.scoring import EPSILON, logit
from .evaluation import Comparison, Outcome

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


def reliability(pipeline: PassagePipeline, records: Iterable[Any]) -> Reliability:
    """How well the scores fit on labelled records. A triplet is right only as an exact match."""
    return Reliability.of(Comparison(pipeline, records).outcomes())


def calibrate(pipeline: PassagePipeline, records: Iterable[Any]) -> dict[str, float]:
    """Fit the scores on labelled records that the model didn't train on, in its config.

    No span or sentiment changes. With few records the fit stays close to no change at all.

    Returns:
        What `evaluate_pipeline` gives on the records, with no mention filtered out.
    """
    config, field = pipeline.model.config, calibrated_field(pipeline.model.config)
    if not hasattr(config, field) or not hasattr(pipeline, "runtime"):
        raise ValueError("this checkpoint's own code predates calibration: open it with load()")
    unfiltered = make_pipeline(pipeline.model, pipeline.tokenizer, pipeline.device)
    unfiltered.runtime = pipeline.runtime
    aspects, before = config.task == "aspects", getattr(config, field)
    setattr(config, field, 1.0 if aspects else _fit_slopes([]))
    try:
        comparison = Comparison(unfiltered, records)
    finally:
        setattr(config, field, before)
    outcomes = comparison.outcomes()
    if len(outcomes) < ENOUGH_MENTIONS:
        logger.warning("Calibration rests on only %d mentions, and is rough", len(outcomes))
    setattr(config, field, _fit_temperature(outcomes) if aspects else _fit_slopes(outcomes))
    return comparison.scores()


def forget_calibration(config: AbsaConfig) -> None:
    setattr(config, calibrated_field(config), 1.0 if config.task == "aspects" else None)


def calibrated_field(config: AbsaConfig) -> str:
    return "score_temperature" if config.task == "aspects" else "score_calibration"


def _fit_temperature(outcomes: Sequence[Outcome]) -> float:
    """Temperature scaling (Guo et al., 2017)."""
    known = [(m["scores"], label) for m, gold in outcomes for label in gold & {*m["scores"]}]
    logits = torch.tensor([[*scores.values()] for scores, _ in known]).clamp(EPSILON**4).log()
    labels = torch.tensor([[*scores].index(label) for scores, label in known])
    [log] = _minimize(lambda x: F.cross_entropy(logits / x.exp(), labels, reduction="sum"), 1)
    return round(float(log.exp()), 4)


def _fit_slopes(outcomes: Sequence[Outcome]) -> dict[str, list[float]]:
    return {
        "explicit": _fit_slope([o for o in outcomes if o.mention["aspect"]]),
        "implicit": _fit_slope([o for o in outcomes if not o.mention["aspect"]]),
    }


def _fit_slope(outcomes: Sequence[Outcome]) -> list[float]:
    """Platt scaling, with a slope above 0, so that the order of the scores stays."""
    logits = torch.tensor([logit(outcome.mention["score"]) for outcome in outcomes])
    right = torch.tensor([float(outcome.is_right) for outcome in outcomes])

    def loss(x: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(
            x[0].exp() * logits + x[1], right, reduction="sum"
        )

    log, bias = _minimize(loss, 2)
    return [round(float(log.exp()), 4), round(float(bias), 4)]


def _minimize(loss: Callable[[Tensor], Tensor], size: int) -> Tensor:
    """The minimum of a summed loss under a standard normal prior."""
    x = torch.zeros(size, requires_grad=True)
    optimizer = torch.optim.LBFGS([x], max_iter=100, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss(x) + x.square().sum() / 2
        total.backward()
        return total.detach()

    optimizer.step(step)
    return x.detach()
