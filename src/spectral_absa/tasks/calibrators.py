"""Fitting a model's scores to how often it is right."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ..decoding.scores import EPSILON, calibration_key, logit
from .base import Outcome


def fit_temperature(outcomes: Sequence[Outcome], config: Any) -> float:
    """Temperature scaling (Guo et al., 2017)."""
    if not outcomes:
        return 1.0
    known = [(m["scores"], label) for m, gold in outcomes for label in gold & {*m["scores"]}]
    logits = torch.tensor([[*scores.values()] for scores, _ in known]).clamp(EPSILON**4).log()
    labels = torch.tensor([[*scores].index(label) for scores, label in known])
    [log] = _minimize(lambda x: F.cross_entropy(logits / x.exp(), labels, reduction="sum"), 1)
    return round(float(log.exp()), 4)


def fit_slopes(outcomes: Sequence[Outcome], config: Any) -> dict[str, list[float]]:
    """Those of the model's present style, beside the other styles' as they were."""
    kinds = ["explicit", "implicit", *["implied"] * config.implied_opinions]
    fits = {kind: [1.0, 0.0] for kind in kinds} | (config.score_calibration or {})
    for kind in kinds:
        own = [outcome for outcome in outcomes if _kind(outcome.mention) == kind]
        fits[calibration_key(kind, config)] = _fit_slope(own)
    return fits


def _kind(mention: dict[str, Any]) -> str:
    if mention.get("opinion_implied"):
        return "implied"
    return "explicit" if mention["aspect"] else "implicit"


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
