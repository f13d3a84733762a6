"""The layers around the table's GRU: word vectors, pair inputs and the sequence encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence


class CharacterLSTM(nn.Module):
    """The final states of a BiLSTM over each word's UTF-8 bytes, so no character is unknown."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(257, size, padding_idx=0)
        self.lstm = nn.LSTM(size, size, batch_first=True, bidirectional=True)

    def forward(self, word_bytes: Tensor) -> Tensor:
        """(batch, words, bytes), each byte plus one, to (batch, words, 2 * size)."""
        words = word_bytes.flatten(0, 1)
        lengths = (words > 0).sum(1).clamp(min=1).cpu()
        packed = pack_padded_sequence(
            self.embedding(words), lengths, batch_first=True, enforce_sorted=False
        )
        _, (final, _) = self.lstm(packed)
        return torch.cat([*final], dim=-1).unflatten(0, word_bytes.shape[:2])


class PairGaps(nn.Module):
    """What lies between two words, without a recurrence.

    Each word has a few positive masses, which may learn to stand for a comma, a "but" or another
    aspect. The difference of their running sums is the mass between two words, and its side.
    """

    MASSES = 16

    def __init__(self, sequence_size: int, table_size: int) -> None:
        super().__init__()
        self.masses = nn.Linear(sequence_size, self.MASSES)
        self.projection = nn.Linear(2 * self.MASSES, table_size, bias=False)

    def forward(self, words: Tensor) -> Tensor:
        """(batch, n, sequence) to (batch, n, n, table)."""
        sums = F.softplus(self.masses(words).float() - 2).cumsum(1)
        gaps = (sums[:, None] - sums[:, :, None]).tanh().to(words.dtype)
        return self.projection(4 * torch.cat([gaps, 1 - gaps.abs()], -1))


class PairInput(nn.Module):
    """X_ij = ReLU(W [S_i ; S_j] + b), with (U S_i) * (V S_j) added inside if `product` is set."""

    def __init__(
        self, sequence_size: int, table_size: int, product: bool, gaps: bool = False
    ) -> None:
        super().__init__()
        self.gaps = PairGaps(sequence_size, table_size) if gaps else None
        self.halves = nn.Linear(sequence_size, 2 * table_size)
        self.factors = nn.Linear(sequence_size, 2 * table_size) if product else None

    def forward(self, words: Tensor) -> Tensor:
        """(batch, n, sequence) to (batch, n, n, table)."""
        rows, columns = self.halves(words).chunk(2, -1)
        table = rows[:, :, None] + columns[:, None]
        if self.factors is not None:
            rows, columns = self.factors(words).chunk(2, -1)
            table = table.addcmul_(rows[:, :, None], columns[:, None])
        if self.gaps is not None:
            table = table.add_(self.gaps(words))
        return F.relu(table, inplace=True)


class SequenceEncoder(nn.Module):
    """Multi-head attention, then a feed-forward block, each with a residual and a layer norm.

    Given a `table_size`, head k scores the words i and j by u_k . P_ij, from the table P.
    Without one it is ordinary self-attention.
    """

    def __init__(self, size: int, num_heads: int, table_size: int | None, dropout: float) -> None:
        super().__init__()
        self.num_heads, self.table_guided = num_heads, table_size is not None
        self.scorer = (
            nn.Linear(table_size, num_heads, bias=False)
            if table_size
            else nn.Linear(size, 2 * size)
        )
        self.value = nn.Linear(size, size)
        self.output = nn.Linear(size, size)
        self.attention_norm = nn.LayerNorm(size)
        self.feed_forward = nn.Sequential(
            nn.Linear(size, 2 * size), nn.ReLU(), nn.Linear(2 * size, size)
        )
        self.feed_forward_norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, mask: Tensor, table: Tensor | None) -> Tensor:
        """
        Args:
            words: (batch, n, size)
            mask: (batch, n) True at real words.
            table: (batch, n, n, table_size)
        """
        if self.table_guided:
            scores = self.scorer(table).permute(0, 3, 1, 2)
        else:
            queries, keys = map(self._heads, self.scorer(words).chunk(2, -1))
            scores = queries @ keys.mT / keys.shape[-1] ** 0.5
        weights = scores.masked_fill(~mask[:, None, None], -torch.inf).softmax(-1)
        attended = (weights @ self._heads(self.value(words))).transpose(1, 2).flatten(2)
        words = self.attention_norm(words + self.dropout(self.output(attended)))
        return self.feed_forward_norm(words + self.dropout(self.feed_forward(words)))

    def _heads(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.num_heads, -1)).transpose(1, 2)
