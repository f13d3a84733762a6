"""Filtering along the token axis (Niu et al., 2023)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import initialization as init


def filter_matrix(keep: Tensor, mask: Tensor, length: int) -> Tensor:
    """The real matrix M with `M @ x == irfft(keep * rfft(x, length))`, cut to the real tokens.

    Padding counts as zero and the length is fixed, so a result never depends on its batch. A
    longer sentence is transformed at the next multiple of `length`, and each of its finer bins
    follows the nearest bin of `keep`.

    Args:
        keep: (length // 2 + 1,) The weight of each frequency.
        mask: (batch, tokens) True at real tokens.

    Returns:
        (batch, tokens, tokens), in float32.
    """
    tokens = torch.arange(mask.shape[1], device=mask.device)
    stretch = (mask.sum(1, keepdim=True).clamp(min=1) + length - 1) // length
    period = stretch * length
    bins = torch.arange((mask.shape[1] + length) // 2 + 1, device=mask.device)
    nearest = ((bins + stretch // 2) // stretch).clamp(max=len(keep) - 1)
    # A bin of the half spectrum stands for itself and its mirror image, if it has one.
    copies = (2 * bins <= period).float() + ((bins > 0) & (2 * bins < period)).float()
    gain = keep.float()[nearest] * copies / period
    turns = (bins[:, None] * tokens % period[..., None]) / period[..., None]
    response = (gain[..., None] * torch.cos(2 * math.pi * turns)).sum(1)
    return response[:, (tokens[:, None] - tokens).abs()] * mask[:, None]


class FixedBand(nn.Module):
    """Keeps the frequencies in `band`, out of `num_bins`."""

    def __init__(self, num_bins: int, band: range) -> None:
        super().__init__()
        self.num_bins, self.band = num_bins, band

    def forward(self, device: torch.device) -> Tensor:
        """(bins,) 1 for each frequency that is kept."""
        bins = torch.arange(self.num_bins, device=device)
        return ((self.band.start <= bins) & (bins < self.band.stop)).float()


class FrequencySelector(nn.Module):
    """Learns which frequencies to keep: the paper's automatic frequency selection.

    Training draws a hard mask by straight-through Gumbel-softmax, at a temperature that falls from
    1 to `FLOOR`. Evaluation keeps what is more probable than `threshold`.
    """

    FLOOR = 0.05
    steps: Tensor

    def __init__(self, num_bins: int, size: int, threshold: float, anneal_steps: int) -> None:
        super().__init__()
        self.threshold, self.anneal_steps = threshold, anneal_steps
        self.components = nn.Parameter(torch.empty(num_bins, size))
        self.decide = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, 2))
        self.keep_bias = nn.Parameter(torch.empty(1))
        # Saved with the weights, so that a resumed run goes on at the same temperature.
        self.register_buffer("steps", torch.zeros((), dtype=torch.long))

    def reset_own_parameters(self) -> None:
        """Start with every frequency kept."""
        init.normal_(self.components)
        init.constant_(self.keep_bias, 1.5)  # start above the threshold, with every bin kept
        init.zeros_(self.steps)

    @property
    def temperature(self) -> float:
        """Of the Gumbel-softmax, after the steps so far."""
        return self.FLOOR ** min(int(self.steps) / self.anneal_steps, 1)

    def logits(self) -> Tensor:
        """(bins, 2): drop, keep."""
        return (self.decide(self.components) + F.pad(self.keep_bias, (1, 0))).float()

    def forward(self, device: torch.device) -> Tensor:
        """(bins,) 1 for each frequency that is kept."""
        if not self.training:
            return (self.logits().softmax(-1)[:, 1] > self.threshold).float()
        self.steps += 1
        return F.gumbel_softmax(self.logits(), tau=self.temperature, hard=True)[:, 1]
