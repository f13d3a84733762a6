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
from .inputs import IGNORE
from .pipeline_triplets import TripletExtractionPipeline  # noqa: F401  (saved along with this file)
from .scoring import rescore
from .table_head import PairTableHead, TableLogits
from .table_head import WordEncoder as WordEncoder
from .tagging import (
    cell_weights,
    decode_implicit,
    decode_pairs,
    decode_triplets,
    encode_implicit,
    encode_triplets,
)
from .terms import likeliest_tags


@dataclass
class TripletOutput(ModelOutput):
    """
    Attributes:
        triplets: (batch, k, 5) Decoded rows in the form of `labels`. None in training mode.
        scores: (batch, k) Each row's; see `score_calibration` in the config. None in training mode.
        tag_logits: (batch, words, 5)
        pair_logits: (batch, words, words, 1 + labels) Index 0 is "not a pair".
        implicit_logits: (batch, words, 3) With `implicit_aspects`.
    """

    loss: Tensor | None = None
    triplets: Tensor | None = None
    scores: Tensor | None = None
    tag_logits: Tensor | None = None
    pair_logits: Tensor | None = None
    implicit_logits: Tensor | None = None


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
        **kwargs: Any,
    ) -> TripletOutput:
        """
        Args:
            input_ids: (batch, tokens)
            word_spans: (batch, words, 2) Each word's first token and end; (0, 0) pads.
            word_ids: (batch, words) With `use_word_embeddings`.
            word_bytes: (batch, words, bytes) With `use_char_lstm`: UTF-8 plus one; 0 pads.
            labels: (batch, k, 5) Triplets as `tagging.py` describes them; rows of -100 pad.
            encoder_states: (batch, tokens, hidden) If another runtime has run the encoder.
        """
        if word_spans is None:
            raise ValueError("pass word_spans, or use a pipeline to work on raw text")
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        if encoder_states is None:
            encoder_states = self.encode(input_ids, mask, **kwargs)
        logits = TableLogits(*self.head(encoder_states, word_spans, word_ids, word_bytes))
        lengths = (word_spans[..., 1] > 0).sum(1).tolist()
        loss = None if labels is None else self._loss(logits, labels, lengths)
        decoded = (None, None) if self.training else self._decode(logits, lengths)
        return TripletOutput(loss, *decoded, *logits)

    def pair_probabilities(self, pair_logits: Tensor) -> Tensor:
        """The symmetric table of probabilities that decoding reads."""
        table = pair_logits.float().softmax(-1)
        if self.config.use_both_triangles:
            return (table + table.transpose(1, 2)) / 2
        return torch.where(_upper_triangle(table)[..., None], table, table.transpose(1, 2))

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
        if not self.config.use_both_triangles:
            cells.masked_fill_(~_upper_triangle(cells), IGNORE)
        weight = self.config.pair_loss_weight
        if self.config.task == "aesc" and self.config.aesc_square_weight:
            cells, weight = cells.masked_fill(cells == 0, IGNORE), self.config.aesc_square_weight
        pair_losses = _losses(logits.pairs, cells) * shares.flatten().to(logits.pairs.device)
        loss = _losses(logits.tags, tags).sum() + weight * pair_losses.sum()
        if logits.implicit is not None:
            loss = loss + _losses(logits.implicit, implicit).sum()
        return loss / sum(lengths)

    @torch.no_grad()
    def _decode(self, logits: TableLogits, lengths: list[int]) -> tuple[Tensor, Tensor]:
        decode = decode_pairs if self.config.task == "aesc" else decode_triplets
        tables, fit = self.pair_probabilities(logits.pairs).cpu(), self.config.score_calibration
        found = []
        for table, (tags, sureness) in zip(tables, self._tags(logits.tags, lengths), strict=True):
            triplets = decode(tags, table)
            found.append(rescore(triplets, sureness, *fit["explicit"]) if fit else triplets)
        if logits.implicit is not None:
            for row, (tags, sureness) in enumerate(self._tags(logits.implicit, lengths)):
                triplets = decode_implicit(tags, tables[row], found[row])
                found[row] += rescore(triplets, sureness, *fit["implicit"]) if fit else triplets
        most = max(1, *map(len, found))
        rows = [row + [((IGNORE,) * 5, 0.0)] * (most - len(row)) for row in found]
        return (
            torch.tensor([[triplet for triplet, _ in row] for row in rows], device=self.device),
            torch.tensor([[score for _, score in row] for row in rows], device=self.device),
        )

    def _tags(self, logits: Tensor, lengths: list[int]) -> list[tuple[list[int], list[float]]]:
        """For each sentence, its words' tags and how sure the model is of each."""
        probabilities = logits.float().softmax(-1)
        if threshold := self.config.term_threshold:
            rows = zip(probabilities.tolist(), lengths, strict=True)
            return [likeliest_tags(row[:n], threshold) for row, n in rows]
        sureness, tags = (x.tolist() for x in probabilities.max(-1))
        return [(tags[row][:n], sureness[row][:n]) for row, n in enumerate(lengths)]

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear):  # the encoders' 0.02 starves layers as narrow as these
            init.normal_(module.weight, std=(3 * module.in_features) ** -0.5)


def _upper_triangle(table: Tensor) -> Tensor:
    return torch.ones(table.shape[1:3], dtype=torch.bool, device=table.device).triu()


def _losses(logits: Tensor, targets: Tensor) -> Tensor:
    targets = targets.flatten().to(logits.device)
    return F.cross_entropy(logits.flatten(0, -2).float(), targets, reduction="none")
