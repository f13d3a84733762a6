"""Cross-entropy against labels, or against a teacher's probabilities where it gave some."""

import torch
from torch import Tensor
from torch.nn import functional as F

PER_MILLE = 1000
"""A teacher's probabilities are whole thousandths, so that they pad as labels do."""


def cross_entropies(logits: Tensor, labels: Tensor, teacher: Tensor | None = None) -> Tensor:
    """A flat loss for each label, and 0 for one that is ignored.

    Args:
        logits: (..., classes)
        labels: (...)
        teacher: (..., classes) Probabilities that stand in for a label, unless they are all 0.
    """
    logits = logits.flatten(0, -2).float()
    hard = F.cross_entropy(logits, labels.flatten().to(logits.device), reduction="none")
    if teacher is None:
        return hard
    shares = F.normalize(teacher.flatten(0, -2).float(), p=1)
    return torch.where(shares.any(-1), F.cross_entropy(logits, shares, reduction="none"), hard)
