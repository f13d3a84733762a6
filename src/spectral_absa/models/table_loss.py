"""What the pair-table model minimises."""

import torch
from torch import Tensor

from .configuration import PairTableTripletConfig
from .inputs import IGNORE
from .losses import cross_entropies
from .table_head import TableLogits
from .tagging import (
    allow_opinions,
    cell_weights,
    encode_implicit,
    encode_triplets,
    encode_verdicts,
    label_squares,
)
from .triplet_rows import OPINIONS_UNLABELLED, TAGS

VERDICT_WEIGHT = 4
"""A sentence's verdict on one sentiment weighs as much in the loss as this many words."""
SQUARE_WEIGHT = 3
"""Of a cell in an aspect's square, where no opinion's cells teach its sentiment too."""


def table_loss(
    logits: TableLogits,
    labels: Tensor,
    lengths: list[int],
    config: PairTableTripletConfig,
    beliefs: Tensor | None = None,
    verdict_beliefs: Tensor | None = None,
) -> Tensor:
    """The cross-entropy of the words, the labelled cells and the verdicts, per word."""
    tags, implicit = torch.full((2, *logits.tags.shape[:-1]), IGNORE)
    cells = torch.full(logits.pairs.shape[:-1], IGNORE)
    shares, tag_logits = torch.ones(cells.shape), logits.tags.float().clone()
    for row, (triplets, n) in enumerate(zip(labels.tolist(), lengths, strict=True)):
        tags[row, :n], cells[row, :n, :n] = encode_triplets(triplets, n)
        if logits.implicit is not None:
            implicit[row, :n] = encode_implicit(triplets, n)
            shares[row, :n, :n] = cell_weights(triplets, n)
        if logits.verdicts is not None:
            label_squares(cells[row], triplets)
        if config.pair_loss_words:
            shares[row] *= min(1, config.pair_loss_words / n)
        if list(OPINIONS_UNLABELLED) in triplets:
            tag_logits[row] = allow_opinions(logits.tags[row].float())
            cells[row].masked_fill_(cells[row] == 0, IGNORE)
            shares[row] = SQUARE_WEIGHT
    if not config.use_both_triangles:
        cells.masked_fill_(torch.ones_like(cells[0], dtype=torch.bool).tril(-1), IGNORE)
    weight = config.pair_loss_weight
    if config.task == "aesc" and config.aesc_square_weight:
        cells, weight = cells.masked_fill(cells == 0, IGNORE), config.aesc_square_weight

    on_terms, on_implicit = [None] * 2 if beliefs is None else beliefs.split(len(TAGS), -1)
    pair_losses = cross_entropies(logits.pairs, cells) * shares.flatten().to(logits.pairs.device)
    loss = cross_entropies(tag_logits, tags, on_terms).sum() + weight * pair_losses.sum()
    if logits.implicit is not None:
        loss = loss + cross_entropies(logits.implicit, implicit, on_implicit).sum()
    if logits.verdicts is not None:
        loss = loss + VERDICT_WEIGHT * _verdict_loss(logits.verdicts, labels, verdict_beliefs)
    return loss / sum(lengths)


def _verdict_loss(logits: Tensor, labels: Tensor, beliefs: Tensor | None) -> Tensor:
    targets = torch.stack([encode_verdicts(rows, logits.shape[1]) for rows in labels.tolist()])
    return cross_entropies(torch.stack([0 * logits, logits], -1), targets, beliefs).sum()
