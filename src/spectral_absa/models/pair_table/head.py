"""The pair-table model above its encoder: from token states to logits."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...decoding.tagging import IMPLICIT_TAGS, TAGS
from ..pretrained import span_mask
from ..styles import style_embedding
from .configuration import PairTableTripletConfig
from .gru import TableGRU
from .layers import CharacterLSTM, PairInput, SequenceEncoder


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
        self.sharing = nn.Linear(2, config.sequence_size) if config.mark_shared_tokens else None
        self.norm = nn.LayerNorm(config.sequence_size)

    def forward(
        self, states: Tensor, word_spans: Tensor, word_ids: Tensor | None, word_bytes: Tensor | None
    ) -> Tensor:
        """(batch, tokens, hidden) to (batch, words, sequence_size)."""
        pieces = span_mask(word_spans, states.shape[1]).to(states.dtype)
        parts = [pieces / pieces.sum(-1, keepdim=True).clamp(min=1) @ states]
        if self.embedding is not None:
            parts.append(self.embedding(word_ids))
        if self.characters is not None:
            parts.append(self.characters(word_bytes))
        words = self.projection(self.dropout(torch.cat(parts, dim=-1)))
        if self.sharing is not None:
            words = words + self.sharing(_shares_token(word_spans).to(words.dtype))
        return self.norm(words)


def _shares_token(word_spans: Tensor) -> Tensor:
    """(batch, words, 2) Whether a word shares a token with the one before it, and the one after."""
    starts, ends = word_spans.unbind(-1)
    next_starts, next_ends = (F.pad(x, (0, 1))[:, 1:] for x in (starts, ends))
    after = (next_starts < ends) & (next_ends > 0)
    return torch.stack([starts < F.pad(ends, (1, 0))[:, :-1], after], dim=-1)


class SentenceClassifier(nn.Module):
    """For each sentiment, whether any part of the sentence carries it."""

    def __init__(self, config: PairTableTripletConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.head_dropout)
        self.features = nn.Linear(config.get_text_config().hidden_size, config.sequence_size)
        self.classifier = nn.Linear(2 * config.sequence_size, config.num_labels)

    def forward(self, states: Tensor, word_spans: Tensor) -> Tensor:
        """(batch, tokens, hidden) to (batch, labels), from the words' maximum and mean."""
        real = span_mask(word_spans, states.shape[1]).any(1)[..., None]
        features = self.features(self.dropout(states)).relu() * real
        mean = features.sum(1) / real.sum(1).clamp(min=1)
        return self.classifier(torch.cat([features.amax(1), mean], dim=-1))


class PairTableHead(nn.Module):
    """Layers of pair encoder and sequence encoder, then a tag per word and a label per cell."""

    def __init__(self, config: PairTableTripletConfig) -> None:
        super().__init__()
        words, cells = config.sequence_size, config.table_size
        depth = config.num_layers if config.use_pair_encoder else 0
        guide = cells if depth and config.sequence_attention == "table" else None
        self.words = WordEncoder(config)
        self.pair_inputs = nn.ModuleList(
            PairInput(words, cells, config.use_pair_product, config.use_pair_gaps)
            for _ in range(depth or 1)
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
        self.implicit = nn.Linear(words, len(IMPLICIT_TAGS)) if config.implicit_aspects else None
        # Checkpoints store the sentence classifier's weights under this name.
        self.verdicts = SentenceClassifier(config) if config.implied_opinions else None
        self.requests = nn.Linear(words, 1) if config.requests else None
        self.styles = style_embedding(config, words)

    def forward(
        self,
        states: Tensor,
        word_spans: Tensor,
        word_ids: Tensor | None,
        word_bytes: Tensor | None,
        style_ids: Tensor | int = 0,
    ) -> dict[str, Tensor]:
        """The logits that `TripletOutput` describes, by name."""
        mask = word_spans[..., 1] > 0
        cell_mask = mask[:, :, None] & mask[:, None]
        words, table = self.words(states, word_spans, word_ids, word_bytes), None
        if self.styles is not None:
            words = self.styles(words, style_ids)
        for layer, sequence_encoder in enumerate(self.sequence_encoders):
            if self.pair_encoders:
                table = self.pair_encoders[layer](self.pair_inputs[layer](words), cell_mask, table)
            words = sequence_encoder(words, mask, table)
        if table is None:
            table = self.pair_inputs[0](words)
        logits = {"tag_logits": self.tagger(words), "pair_logits": self.classifier(table)}
        if self.implicit is not None:
            logits["implicit_logits"] = self.implicit(words)
        if self.verdicts is not None:
            logits["sentence_logits"] = self.verdicts(states, word_spans)
        if self.requests is not None:
            logits["request_logits"] = self.requests(words)[..., 0]
        return logits
