"""What the pair-table model minimises."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ...decoding.tagging import OPINIONS_UNLABELLED, TAGS
from ...text.inputs import IGNORE
from ..losses import cross_entropies
from .configuration import PairTableTripletConfig
from .targets import (
    allow_opinions,
    cell_weights,
    encode_implicit,
    encode_sentence,
    encode_triplets,
    label_aspect_blocks,
)

SENTENCE_WEIGHT = 4
"""Whether a sentence carries one sentiment weighs as much in the loss as this many words."""
REQUEST_WEIGHT = 0.5
"""Whether a word lies in a request, against its tag. A clause's words say much the same."""
BLOCK_WEIGHT = 3
"""Of a cell in an aspect's diagonal block, where no opinion's cells teach its sentiment too."""


def table_loss(
    logits: dict[str, Tensor],
    labels: Tensor,
    word_spans: Tensor,
    config: PairTableTripletConfig,
    teacher_probabilities: Tensor | None = None,
    teacher_sentence_probabilities: Tensor | None = None,
    request_targets: Tensor | None = None,
) -> Tensor:
    """The cross-entropy of the words, the labelled cells and the sentence, per word."""
    lengths = (word_spans[..., 1] > 0).sum(1).tolist()
    tags, implicit = torch.full((2, *logits["tag_logits"].shape[:-1]), IGNORE)
    cells = torch.full(logits["pair_logits"].shape[:-1], IGNORE)
    shares, tag_logits = torch.ones(cells.shape), logits["tag_logits"].float().clone()
    for row, (triplets, n) in enumerate(zip(labels.tolist(), lengths, strict=True)):
        tags[row, :n], cells[row, :n, :n] = encode_triplets(triplets, n)
        if config.implicit_aspects:
            implicit[row, :n] = encode_implicit(triplets, n)
            shares[row, :n, :n] = cell_weights(triplets, n)
        if config.implied_opinions:
            label_aspect_blocks(cells[row], triplets)
        if config.pair_loss_words:
            shares[row] *= min(1, config.pair_loss_words / n)
        if list(OPINIONS_UNLABELLED) in triplets:
            tag_logits[row] = allow_opinions(logits["tag_logits"][row].float())
            cells[row].masked_fill_(cells[row] == 0, IGNORE)
            shares[row] = BLOCK_WEIGHT
    if not config.use_both_triangles:
        cells.masked_fill_(torch.ones_like(cells[0], dtype=torch.bool).tril(-1), IGNORE)
    weight = config.pair_loss_weight
    if config.task == "aesc" and config.aesc_square_weight:
        cells, weight = cells.masked_fill(cells == 0, IGNORE), config.aesc_square_weight

    on_terms = on_implicit = None
    if teacher_probabilities is not None:
        on_terms, on_implicit = teacher_probabilities.split(len(TAGS), -1)
    pair_losses = cross_entropies(logits["pair_logits"], cells) * shares.flatten().to(
        tag_logits.device
    )
    loss = cross_entropies(tag_logits, tags, on_terms).sum() + weight * pair_losses.sum()
    if config.implicit_aspects:
        loss = loss + cross_entropies(logits["implicit_logits"], implicit, on_implicit).sum()
    if config.implied_opinions:
        present = torch.stack([encode_sentence(row, config.num_labels) for row in labels.tolist()])
        binary = F.pad(logits["sentence_logits"][..., None], (1, 0))
        losses = cross_entropies(binary, present, teacher_sentence_probabilities)
        loss = loss + SENTENCE_WEIGHT * losses.sum()
    if config.requests:
        binary = F.pad(logits["request_logits"][..., None], (1, 0))
        losses = cross_entropies(binary, torch.full_like(tags, IGNORE), request_targets)
        loss = loss + REQUEST_WEIGHT * losses.sum()
    return loss / sum(lengths)
