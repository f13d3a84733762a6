"""The pair encoder: a GRU over a table of word pairs (Wang and Lu, 2020; Jing et al., 2021)."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import initialization as init

CORNERS = ((False, False), (True, True), (False, True), (True, False))
"""Where each direction starts: (from the bottom, from the right)."""


class TableGRU(nn.Module):
    """A multi-dimensional GRU. Each direction has its own weights and share of the width.

    A cell's predecessors p are the cell before it in its column, the one before it in its row and,
    if the layer is `stacked` on another, itself in that layer:

        r, z   = sigmoid(W x + V p)
        c      = tanh(W_c x + r * (V_c p))
        lambda = softmax over the predecessors of (W_k x + V_k p)
        state  = z * sum_k lambda_k * p_k + (1 - z) * c

    The cells of an anti-diagonal don't depend on each other, so an n x n table takes 2n - 1 steps,
    each over all directions and sentences. Padded cells are zero, like those outside the table,
    which makes a scan from any corner independent of the batch.
    """

    def __init__(self, size: int, num_directions: int, stacked: bool) -> None:
        super().__init__()
        self.num_directions, self.width = num_directions, size // num_directions
        predecessors = 3 if stacked else 2
        gates = (3 + predecessors) * self.width  # r, z, c, then a lambda for each predecessor
        self.input_weight = nn.Parameter(torch.empty(num_directions, size, gates))
        self.state_weight = nn.Parameter(
            torch.empty(num_directions, predecessors * self.width, gates)
        )
        self.bias = nn.Parameter(torch.empty(num_directions, 1, gates))

    def reset_own_parameters(self) -> None:
        """Start each gate at about unit variance."""
        for weight in self.input_weight, self.state_weight:
            init.normal_(weight, std=weight.shape[1] ** -0.5)
        init.zeros_(self.bias)

    def forward(self, inputs: Tensor, mask: Tensor, below: Tensor | None = None) -> Tensor:
        """
        Args:
            inputs: (batch, n, n, size)
            mask: (batch, n, n) True at real cells.
            below: (batch, n, n, size) The previous layer's states.

        Returns:
            (batch, n, n, size), the directions side by side.
        """
        batch, n = mask.shape[:2]
        order = diagonal_order(n, self.num_directions, mask.device)
        directions = torch.arange(self.num_directions, device=mask.device)[:, None]
        own_share = order * self.num_directions + directions
        sizes = [n - abs(offset) for offset in range(1 - n, n)]
        steps = [_diagonals(inputs, order, sizes), _diagonals(mask[..., None], order, sizes)]
        if below is not None:
            steps.append(_diagonals(below.unflatten(-1, (-1, self.width)), own_share, sizes))

        state = inputs.new_zeros(self.num_directions, 0, self.width)
        states = []
        for step, (x, real, *lower) in enumerate(zip(*steps, strict=True)):
            if step < n:  # the diagonal grows, and its two ends look outside the table
                state = F.pad(state, (0, 0, batch, batch))
            state = self._cell(x, [state[:, :-batch], state[:, batch:], *lower]) * real
            states.append(state)

        cells = torch.cat(states, 1).view(-1, batch, self.width)
        table = cells.index_select(0, own_share.flatten().argsort())
        return table.view(n, n, -1, batch, self.width).permute(3, 0, 1, 2, 4).flatten(3)

    def _cell(self, x: Tensor, predecessors: list[Tensor]) -> Tensor:
        p = torch.cat(predecessors, -1)
        parts = [2 * self.width, self.width, p.shape[-1]]
        x_gates, x_candidate, x_lambda = torch.baddbmm(self.bias, x, self.input_weight).split(
            parts, -1
        )
        p_gates, p_candidate, p_lambda = torch.bmm(p, self.state_weight).split(parts, -1)
        reset, update = torch.sigmoid(x_gates + p_gates).chunk(2, -1)
        candidate = torch.tanh(torch.addcmul(x_candidate, reset, p_candidate))
        shares = (x_lambda + p_lambda).unflatten(-1, (-1, self.width)).softmax(-2)
        past = (shares * p.unflatten(-1, (-1, self.width))).sum(-2)
        return candidate + update * (past - candidate)


def diagonal_order(n: int, num_directions: int, device: torch.device) -> Tensor:
    """(directions, n * n) The flat indexes of the cells, in the order that each scan meets them."""
    places = torch.arange(n, device=device)
    rows, columns = places[:, None].expand(n, n).flatten(), places.expand(n, n).flatten()
    scan = ((rows + columns) * n + rows).argsort()
    rows, columns = rows[scan], columns[scan]
    return torch.stack(
        [
            (n - 1 - rows if up else rows) * n + (n - 1 - columns if left else columns)
            for up, left in CORNERS[:num_directions]
        ]
    )


def _diagonals(table: Tensor, order: Tensor, sizes: list[int]) -> Iterable[Tensor]:
    """(batch, ..., width) to each step's cells: (directions, size * batch, width)."""
    cells = table.flatten(1, -2).transpose(0, 1).contiguous()

    def gather(indexes: Tensor) -> Tensor:
        return cells.index_select(0, indexes.flatten()).view(len(order), -1, table.shape[-1])

    if table.requires_grad:  # the backward pass of each gather fills a whole table, so do just one
        return gather(order).split([size * len(table) for size in sizes], 1)
    return map(gather, order.split(sizes, 1))  # a step at a time stays in the processor's cache
