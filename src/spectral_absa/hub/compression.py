"""A fine-tuned model as a small update to its encoder.

An encoder matrix's change is cut to its largest singular directions, whose two factors are stored
in 8 bits. Changes to vectors, and the whole head, are stored in half precision.

Given what the layers read, the directions kept are those that change their outputs the most, rather
than their weights. A layer's inputs lie mostly along a few directions, which then decide.
"""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from .activations import record_inputs

Weights = Mapping[str, Tensor]

DAMPING = 0.1
"""How much directions that the sample lacks still count, against its average one."""


def input_moments(model: nn.Module, run: Callable[[], object]) -> dict[str, Tensor]:
    """By weight, the sum of x x^T over the inputs x that a linear layer meets during `run`."""
    moments: dict[str, Tensor] = {}

    def add(name: str, rows: Tensor) -> None:
        moments[f"{name}.weight"] = rows.T @ rows + moments.get(f"{name}.weight", 0)

    record_inputs(model, run, add)
    return moments


def compress(
    tuned: Weights, base: Weights, rank: int, moments: Weights | None = None
) -> dict[str, Tensor]:
    """The update that takes `base` to `tuned`. Weights that `base` lacks are kept whole."""
    update = {}
    for name, weight in tuned.items():
        if name not in base:
            update[name] = weight.half() if weight.is_floating_point() else weight
        elif not (change := weight - base[name]).any():
            continue
        elif change.ndim != 2 or min(change.shape) <= rank:
            update[f"{name}:change"] = change.half()
        else:
            effect = change @ _whitening(moments[name]) if moments and name in moments else change
            left = torch.linalg.svd(effect, full_matrices=False).U.T[:rank]
            update[f"{name}:left"], left_scales = _quantize(left)
            update[f"{name}:right"], right_scales = _quantize(left @ change)
            update[f"{name}:scales"] = left_scales * right_scales
    return update


def apply_update(weights: dict[str, Tensor], update: Weights) -> None:
    """Add an update to the base `weights`, in place."""
    for key, value in update.items():
        name, _, part = key.partition(":")
        if not part:
            weights[name] = value.float() if value.is_floating_point() else value
        elif part == "change":
            weights[name] += value
        elif part == "scales":
            weights[name].addmm_(update[f"{name}:left"].T * value, update[f"{name}:right"].float())


def _whitening(moment: Tensor) -> Tensor:
    return torch.linalg.cholesky(moment / moment.diag().mean() + DAMPING * torch.eye(len(moment)))


def _quantize(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1).clamp(min=1e-12) / 127
    return (rows / scales[:, None]).round().to(torch.int8).contiguous(), scales
