"""Labelling styles: data sets that disagree share one model, and each has a vector of its own."""

import torch
from torch import Tensor, nn
from transformers import initialization as init

from .configuration import AbsaConfig


class StyleEmbedding(nn.Module):
    """Adds each sentence's style to its states."""

    def __init__(self, num_styles: int, size: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.empty(num_styles, size))

    def reset_own_parameters(self) -> None:
        """Large enough for the layers above to tell the styles apart from the first step."""
        init.normal_(self.vectors, std=0.3)

    def forward(self, states: Tensor, style_ids: Tensor | int) -> Tensor:
        """(batch, n, size), and a style for each sentence or one for all."""
        return states + self.vectors[style_ids].unsqueeze(-2)


def style_embedding(config: AbsaConfig, size: int) -> StyleEmbedding | None:
    """The embedding of a model that has styles."""
    return StyleEmbedding(len(config.styles), size) if config.styles else None
