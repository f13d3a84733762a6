"""A fine-tuned model as a small update to its encoder.

An encoder matrix's change is cut to its largest singular directions, whose two factors are stored
in 8 bits. Changes to vectors, and the whole head, are stored in half precision.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

Weights = Mapping[str, Tensor]


def compress(tuned: Weights, base: Weights, rank: int) -> dict[str, Tensor]:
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
            left, strengths, right = torch.linalg.svd(change, full_matrices=False)
            update[f"{name}:left"], left_scales = _quantize(left.T[:rank])
            update[f"{name}:right"], right_scales = _quantize(right[:rank])
            update[f"{name}:scales"] = left_scales * strengths[:rank] * right_scales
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


def _quantize(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1) / 127
    return (rows / scales[:, None]).round().to(torch.int8).contiguous(), scales
