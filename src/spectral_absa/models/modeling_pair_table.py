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
from .encoders import AbsaPreTrainedModel, build_encoder, span_mask
from .inputs import IGNORE
from .pipeline_triplets import TripletExtractionPipeline  # noqa: F401  (saved along with this file)
from .table_gru import TableGRU
from .table_layers import CharacterLSTM, PairInput, SequenceEncoder
from .tagging import TAGS, decode_pairs, decode_triplets, encode_triplets


@dataclass
class TripletOutput(ModelOutput):
    """
    Attributes:
        triplets: (batch, k, 5) Decoded rows in the form of `labels`. None in training mode.
        scores: (batch, k) The probability of each row's sentiment. None in training mode.
        tag_logits: (batch, words, 5)
        pair_logits: (batch, words, words, 1 + labels) Index 0 is "not a pair".
    """

    loss: Tensor | None = None
    triplets: Tensor | None = None
    scores: Tensor | None = None
    tag_logits: Tensor | None = None
    pair_logits: Tensor | None = None


class WordEncoder(nn.Module):
    """S_0: a projection of each word's encoder vector, embedding and characters."""

    def __init__(self, config: PairTableTripletConfig) -> None:
        super().__init__()
        size = config.get_text_config().hidden_size
        self.embedding = self.characters = None
        if config.use_word_embeddings:
            rows = len(config.word_vocabulary or []) + config.num_word_buckets
            self.embedding = nn.Embedding(rows, config.word_embedding_size)
            size += config.word_embedding_size
        if config.use_char_lstm:
            self.characters = CharacterLSTM(config.char_size)
            size += 2 * config.char_size
        self.dropout = nn.Dropout(config.head_dropout)
        self.projection = nn.Linear(size, config.sequence_size)
        self.norm = nn.LayerNorm(config.sequence_size)

    def forward(
        self, states: Tensor, word_spans: Tensor, word_ids: Tensor | None, word_bytes: Tensor | None
    ) -> Tensor:
        pieces = span_mask(word_spans, states.shape[1]).to(states.dtype)
        parts = [pieces / pieces.sum(-1, keepdim=True).clamp(min=1) @ states]
        if self.embedding is not None:
            parts.append(self.embedding(word_ids))
        if self.characters is not None:
            parts.append(self.characters(word_bytes))
        return self.norm(self.projection(self.dropout(torch.cat(parts, dim=-1))))


class PairTableHead(nn.Module):
    """Layers of pair encoder and sequence encoder, then a tag per word and a label per cell."""

    def __init__(self, config: PairTableTripletConfig) -> None:
        super().__init__()
        words, cells = config.sequence_size, config.table_size
        depth = config.num_layers if config.use_pair_encoder else 0
        guide = cells if depth and config.sequence_attention == "table" else None
        self.words = WordEncoder(config)
        self.pair_inputs = nn.ModuleList(
            PairInput(words, cells, config.use_pair_product) for _ in range(depth or 1)
        )
        self.pair_encoders = nn.ModuleList(
            TableGRU(cells, config.num_directions, stacked=layer > 0) for layer in range(depth)
        )
        self.sequence_encoders = nn.ModuleList(
            SequenceEncoder(words, config.num_heads, guide, config.head_dropout)
            for _ in range(config.num_layers)
        )
        self.tagger = nn.Linear(words, len(TAGS))
        self.classifier = nn.Linear(cells, 1 + config.num_labels)

    def forward(
        self, states: Tensor, word_spans: Tensor, word_ids: Tensor | None, word_bytes: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        mask = word_spans[..., 1] > 0
        cell_mask = mask[:, :, None] & mask[:, None]
        words, table = self.words(states, word_spans, word_ids, word_bytes), None
        for layer, sequence_encoder in enumerate(self.sequence_encoders):
            if self.pair_encoders:
                table = self.pair_encoders[layer](self.pair_inputs[layer](words), cell_mask, table)
            words = sequence_encoder(words, mask, table)
        if table is None:
            table = self.pair_inputs[0](words)
        return self.tagger(words), self.classifier(table)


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
        **kwargs: Any,
    ) -> TripletOutput:
        """
        Args:
            input_ids: (batch, tokens)
            word_spans: (batch, words, 2) Each word's first token and end; (0, 0) pads.
            word_ids: (batch, words) With `use_word_embeddings`.
            word_bytes: (batch, words, bytes) With `use_char_lstm`: UTF-8 plus one; 0 pads.
            labels: (batch, k, 5) Triplets as `tagging.py` describes them; rows of -100 pad.
        """
        if word_spans is None:
            raise ValueError("pass word_spans, or use a pipeline to work on raw text")
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        states = self.encode(input_ids, mask, **kwargs)
        tag_logits, pair_logits = self.head(states, word_spans, word_ids, word_bytes)
        lengths = (word_spans[..., 1] > 0).sum(1).tolist()
        loss = None if labels is None else self._loss(tag_logits, pair_logits, labels, lengths)
        decoded = (None, None) if self.training else self._decode(tag_logits, pair_logits, lengths)
        return TripletOutput(loss, *decoded, tag_logits, pair_logits)

    def pair_probabilities(self, pair_logits: Tensor) -> Tensor:
        """The symmetric table of probabilities that decoding reads."""
        table = pair_logits.float().softmax(-1)
        if self.config.use_both_triangles:
            return (table + table.transpose(1, 2)) / 2
        return torch.where(_upper_triangle(table)[..., None], table, table.transpose(1, 2))

    def _loss(
        self, tag_logits: Tensor, pair_logits: Tensor, labels: Tensor, lengths: list[int]
    ) -> Tensor:
        """The cross-entropy of all real words and cells, per word."""
        tags = torch.full(tag_logits.shape[:-1], IGNORE)
        cells = torch.full(pair_logits.shape[:-1], IGNORE)
        for row, (triplets, n) in enumerate(zip(labels.tolist(), lengths, strict=True)):
            tags[row, :n], cells[row, :n, :n] = encode_triplets(triplets, n)
        if not self.config.use_both_triangles:
            cells.masked_fill_(~_upper_triangle(cells), IGNORE)
        tag_loss, pair_loss = (
            F.cross_entropy(x.flatten(0, -2).float(), y.flatten().to(x.device), reduction="sum")
            for x, y in ((tag_logits, tags), (pair_logits, cells))
        )
        return (tag_loss + self.config.pair_loss_weight * pair_loss) / sum(lengths)

    @torch.no_grad()
    def _decode(
        self, tag_logits: Tensor, pair_logits: Tensor, lengths: list[int]
    ) -> tuple[Tensor, Tensor]:
        decode = decode_pairs if self.config.task == "aesc" else decode_triplets
        tags, tables = tag_logits.argmax(-1).tolist(), self.pair_probabilities(pair_logits).cpu()
        found = [decode(tags[row][:n], tables[row]) for row, n in enumerate(lengths)]
        most = max(1, *map(len, found))
        rows = [row + [((IGNORE,) * 5, 0.0)] * (most - len(row)) for row in found]
        return (
            torch.tensor([[triplet for triplet, _ in row] for row in rows], device=self.device),
            torch.tensor([[score for _, score in row] for row in rows], device=self.device),
        )

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear):  # the encoders' 0.02 starves layers as narrow as these
            init.normal_(module.weight, std=(3 * module.in_features) ** -0.5)


def _upper_triangle(table: Tensor) -> Tensor:
    return torch.ones(table.shape[1:3], dtype=torch.bool, device=table.device).triu()
