"""The dual-encoder triplet extractor.

Jing et al., "Seeking Common but Distinguishing Difference, A Joint Aspect-based Sentiment Analysis
Model", EMNLP 2021.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import initialization as init
from transformers.utils import ModelOutput, can_return_tuple

from .configuration import PairTableTripletConfig
from .encoders import AbsaPreTrainedModel, build_encoder
from .implied import encode_verdicts, label_squares
from .inputs import IGNORE
from .pipeline_triplets import TripletExtractionPipeline  # noqa: F401  (saved along with this file)
from .table_decoding import decode, pair_probabilities, upper_triangle
from .table_head import PairTableHead, TableLogits
from .table_head import WordEncoder as WordEncoder
from .tagging import cell_weights, encode_implicit, encode_triplets

VERDICT_WEIGHT = 4
"""A sentence's verdict on one sentiment weighs as much in the loss as this many words."""


@dataclass
class TripletOutput(ModelOutput):
    """What `PairTableTripletModel` gives.

    Attributes:
        triplets: (batch, k, 5) Decoded rows in the form of `labels`. None in training mode.
        scores: (batch, k) Each row's; see `score_calibration` in the config. None in training mode.
        tag_logits: (batch, words, 5)
        pair_logits: (batch, words, words, 1 + labels) Index 0 is "not a pair".
        implicit_logits: (batch, words, 3) With `implicit_aspects`.
        verdict_logits: (batch, labels) With `implied_opinions`.
    """

    loss: Tensor | None = None
    triplets: Tensor | None = None
    scores: Tensor | None = None
    tag_logits: Tensor | None = None
    pair_logits: Tensor | None = None
    implicit_logits: Tensor | None = None
    verdict_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class PairTableTripletModel(AbsaPreTrainedModel):
    """Finds (aspect, opinion, sentiment) triplets. Start one with `from_encoder`."""

    config: PairTableTripletConfig

    def __init__(self, config: PairTableTripletConfig) -> None:
        super().__init__(config)
        self.encoder = build_encoder(config.get_text_config())
        self.head = PairTableHead(config)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        word_spans: Tensor | None = None,
        word_ids: Tensor | None = None,
        word_bytes: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_states: Tensor | None = None,
        style_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> TripletOutput:
        """Tag the words and label the table; outside training, decode them too.

        Args:
            input_ids: (batch, tokens)
            word_spans: (batch, words, 2) Each word's first token and end; (0, 0) pads.
            word_ids: (batch, words) With `use_word_embeddings`.
            word_bytes: (batch, words, bytes) With `use_char_lstm`: UTF-8 plus one; 0 pads.
            labels: (batch, k, 5) Triplets as `tagging.py` describes them; rows of -100 pad.
            encoder_states: (batch, tokens, hidden) If another runtime has run the encoder.
            style_ids: (batch,) Indexes into `config.styles`. By default, `config.style`'s.
        """
        if word_spans is None:
            raise ValueError("pass word_spans, or use a pipeline to work on raw text")
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        self.outdate_calibration(labels)
        inner = None, None
        if encoder_states is None:
            encoded = self.run_encoder(input_ids, mask, **kwargs)
            encoder_states = encoded.last_hidden_state
            inner = encoded.hidden_states, encoded.attentions
        style = self.config.style_index() if style_ids is None else style_ids
        logits = TableLogits(*self.head(encoder_states, word_spans, word_ids, word_bytes, style))
        lengths = (word_spans[..., 1] > 0).sum(1).tolist()
        loss = None if labels is None else self._loss(logits, labels, lengths)
        decoded = (None, None) if self.training else self._decode(logits, lengths)
        return TripletOutput(loss, *decoded, *logits, *inner)

    def pair_probabilities(self, pair_logits: Tensor) -> Tensor:
        """The symmetric table of probabilities that decoding reads."""
        return pair_probabilities(pair_logits, self.config.use_both_triangles)

    def _loss(self, logits: TableLogits, labels: Tensor, lengths: list[int]) -> Tensor:
        """The cross-entropy of the words and the labelled cells, per word."""
        tags, implicit = torch.full((2, *logits.tags.shape[:-1]), IGNORE)
        cells = torch.full(logits.pairs.shape[:-1], IGNORE)
        shares = torch.ones(cells.shape)
        for row, (triplets, n) in enumerate(zip(labels.tolist(), lengths, strict=True)):
            tags[row, :n], cells[row, :n, :n] = encode_triplets(triplets, n)
            if logits.implicit is not None:
                implicit[row, :n] = encode_implicit(triplets, n)
                shares[row, :n, :n] = cell_weights(triplets, n)
            if logits.verdicts is not None:
                label_squares(cells[row], triplets)
        if not self.config.use_both_triangles:
            cells.masked_fill_(~upper_triangle(cells), IGNORE)
        weight = self.config.pair_loss_weight
        if self.config.task == "aesc" and self.config.aesc_square_weight:
            cells, weight = cells.masked_fill(cells == 0, IGNORE), self.config.aesc_square_weight
        pair_losses = _losses(logits.pairs, cells) * shares.flatten().to(logits.pairs.device)
        loss = _losses(logits.tags, tags).sum() + weight * pair_losses.sum()
        if logits.implicit is not None:
            loss = loss + _losses(logits.implicit, implicit).sum()
        if logits.verdicts is not None:
            loss = loss + VERDICT_WEIGHT * _verdict_loss(logits.verdicts, labels)
        return loss / sum(lengths)

    @torch.no_grad()
    def _decode(self, logits: TableLogits, lengths: list[int]) -> tuple[Tensor, Tensor]:
        found = decode(logits, lengths, self.config)
        most, device = max(1, *map(len, found)), logits.tags.device
        if getattr(self, "_is_replica", False):  # `nn.DataParallel` joins only outputs of one shape
            words = logits.tags.shape[1]
            most = words**2 // 4 + words + self.config.num_labels
        rows = [row + [((IGNORE,) * 5, 0.0)] * (most - len(row)) for row in found]
        return (
            torch.tensor([[triplet for triplet, _ in row] for row in rows], device=device),
            torch.tensor([[score for _, score in row] for row in rows], device=device),
        )

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear):  # the encoders' 0.02 starves layers as narrow as these
            init.normal_(module.weight, std=(3 * module.in_features) ** -0.5)


def _verdict_loss(logits: Tensor, labels: Tensor) -> Tensor:
    targets = torch.stack([encode_verdicts(rows, logits.shape[1]) for rows in labels.tolist()])
    targets = targets.to(logits.device)
    known = targets != IGNORE
    return F.binary_cross_entropy_with_logits(
        logits[known].float(), targets[known].float(), reduction="sum"
    )


def _losses(logits: Tensor, targets: Tensor) -> Tensor:
    targets = targets.flatten().to(logits.device)
    return F.cross_entropy(logits.flatten(0, -2).float(), targets, reduction="none")
