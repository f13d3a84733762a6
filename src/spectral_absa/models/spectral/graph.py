"""The learned word graph and the convolution over it (Niu et al., 2023)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import initialization as init


class AttentionMetric(nn.Module):
    """e_ij = q_i . k_j / sqrt(size)"""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.scale = size**-0.5

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """(batch, tokens, size) twice, to (batch, tokens, tokens)."""
        return queries @ keys.mT * self.scale


class KernelMetric(nn.Module):
    """e_ij = exp(-|W (q_i - k_j)|^2 / (2 width^2)): an RBF of a Mahalanobis distance."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.transform = nn.Parameter(torch.empty(size, size))
        self.log_width = nn.Parameter(torch.empty(1))

    def reset_own_parameters(self) -> None:
        """Start as a plain Gaussian kernel."""
        init.eye_(self.transform)
        init.zeros_(self.log_width)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """(batch, tokens, size) twice, to (batch, tokens, tokens)."""
        q, k = queries @ self.transform, keys @ self.transform
        squared = q.square().sum(-1)[:, :, None] - 2 * q @ k.mT + k.square().sum(-1)[:, None]
        return torch.exp(-squared.clamp(min=0) / (2 * torch.exp(2 * self.log_width)))


class CosineMetric(nn.Module):
    """e_ij = cos(w * q_i, w * k_j)"""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(size))

    def reset_own_parameters(self) -> None:
        """Start as the plain cosine."""
        init.ones_(self.weight)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """(batch, tokens, size) twice, to (batch, tokens, tokens)."""
        q, k = (F.normalize(x * self.weight, dim=-1, eps=1e-4) for x in (queries, keys))
        return q @ k.mT


METRICS = {"attention": AttentionMetric, "kernel": KernelMetric, "cosine": CosineMetric}


class GraphLayer(nn.Module):
    """Learns a graph from filtered states, then convolves the unfiltered ones over it.

    A  = softmax(metric(Phi(H W_q), Phi(H W_k))), with ones on the diagonal
    H' = ReLU((A H W + b) / (row sum of A + 1))

    A new layer scrambles what the encoder knows of a word, which a short run is slow to
    make up for. With `residual` it gives LayerNorm(H + H') instead.
    """

    def __init__(
        self, hidden_size: int, graph_size: int, metric: str, residual: bool = False
    ) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(hidden_size) if residual else None
        self.query = nn.Linear(hidden_size, graph_size, bias=False)
        self.key = nn.Linear(hidden_size, graph_size, bias=False)
        self.metric = METRICS[metric](graph_size)
        self.convolution = nn.Linear(hidden_size, hidden_size)

    def forward(self, states: Tensor, mask: Tensor, phi: Tensor | None) -> tuple[Tensor, Tensor]:
        """
        Args:
            states: (batch, tokens, hidden)
            mask: (batch, tokens) True at real tokens.
            phi: (batch, tokens, tokens) The filter's matrix, or None for no filter.

        Returns:
            The new states, and the graph A: (batch, tokens, tokens).
        """
        queries, keys = self.query(states), self.key(states)
        if phi is not None:
            queries, keys = phi @ queries, phi @ keys
        graph = self.metric(queries, keys).masked_fill(~mask[:, None], -torch.inf).softmax(-1)
        diagonal = torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
        graph = graph.masked_fill(diagonal, 1)
        update = F.relu(self.convolution(graph @ states) / (graph.sum(-1, keepdim=True) + 1))
        return update if self.norm is None else self.norm(states + update), graph
