"""The dual-encoder triplet extractor.

Jing et al., "Seeking Common but Distinguishing Difference, A Joint Aspect-based Sentiment Analysis
Model", EMNLP 2021.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization as init
from transformers.utils import ModelOutput, can_return_tuple

from .configuration import PairTableTripletConfig
from .encoders import AbsaPreTrainedModel, build_encoder
from .inputs import IGNORE
from .pipeline_triplets import TripletExtractionPipeline  # noqa: F401  (saved along with this file)
from .table_decoding import LOGITS, decode, symmetric
from .table_head import PairTableHead, TableLogits
from .table_head import WordEncoder as WordEncoder
from .table_loss import table_loss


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
        beliefs: Tensor | None = None,
        verdict_beliefs: Tensor | None = None,
        output_triplets: bool = True,
        **kwargs: Any,
    ) -> TripletOutput:
        """Tag the words and label the table; outside training, decode them too.

        Args:
            input_ids: (batch, tokens)
            word_spans: (batch, words, 2) Each word's first token and end; (0, 0) pads.
            word_ids: (batch, words) With `use_word_embeddings`.
            word_bytes: (batch, words, bytes) With `use_char_lstm`: UTF-8 plus one; 0 pads.
            labels: (batch, k, 5) Triplets as `triplet_rows.py` describes them; rows of -100 pad.
            encoder_states: (batch, tokens, hidden) If another runtime has run the encoder.
            style_ids: (batch,) Indexes into `config.styles`. By default, `config.style`'s.
            beliefs: (batch, words, 5 + 3) A teacher's, on both kinds of tag; see `losses.py`.
            verdict_beliefs: (batch, labels, 2) Against each verdict, and for it.
            output_triplets: False leaves the decoding out.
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
        with torch.autocast("cpu", enabled=False):  # bfloat16 slows the table's small products
            states = encoder_states.to(self.head.classifier.weight.dtype)
            logits = TableLogits(*self.head(states, word_spans, word_ids, word_bytes, style))
        lengths = (word_spans[..., 1] > 0).sum(1).tolist()
        loss = None
        if labels is not None:
            loss = table_loss(logits, labels, lengths, self.config, beliefs, verdict_beliefs)
        decoded = (
            self._decode(logits, lengths) if output_triplets and not self.training else (None, None)
        )
        return TripletOutput(loss, *decoded, *logits, *inner)

    def pair_probabilities(self, pair_logits: Tensor) -> Tensor:
        """The symmetric table of probabilities that decoding reads."""
        return symmetric(pair_logits.float().softmax(-1), self.config.use_both_triangles)

    @torch.no_grad()
    def _decode(self, logits: TableLogits, lengths: list[int]) -> tuple[Tensor, Tensor]:
        named = zip(LOGITS, logits, strict=True)
        arrays = {name: x.detach().float().cpu().numpy() for name, x in named if x is not None}
        found = decode(arrays, lengths, self.config)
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
