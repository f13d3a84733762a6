"""The pair-table model: an encoder, and the head that tags words and labels their pairs."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from transformers import initialization as init
from transformers.utils import ModelOutput, can_return_tuple

from ...decoding.scores import require_finite
from ...decoding.triplets import decode_batch, symmetric
from ...pipelines.base import TripletExtractionPipeline
from ...text.inputs import IGNORE
from ..pretrained import AbsaPreTrainedModel, build_encoder
from .configuration import PairTableTripletConfig
from .head import PairTableHead
from .loss import table_loss


@dataclass
class TripletOutput(ModelOutput):
    """What `PairTableTripletModel` gives.

    Attributes:
        triplets: (batch, k, 5) Decoded rows in the form of `labels`. None in training mode.
        scores: (batch, k) Each row's; see `score_calibration` in the config. None in training mode.
        tag_logits: (batch, words, 5)
        pair_logits: (batch, words, words, 1 + labels) Index 0 is "not a pair".
        implicit_logits: (batch, words, 3) With `implicit_aspects`.
        sentence_logits: (batch, labels) With `implied_opinions`.
        request_logits: (batch, words) With `requests`.
    """

    loss: Tensor | None = None
    triplets: Tensor | None = None
    scores: Tensor | None = None
    tag_logits: Tensor | None = None
    pair_logits: Tensor | None = None
    implicit_logits: Tensor | None = None
    sentence_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    request_logits: Tensor | None = None


class PairTableTripletModel(AbsaPreTrainedModel):
    """Finds (aspect, opinion, sentiment) triplets. Start one with `from_encoder`."""

    config: PairTableTripletConfig
    pipeline_class = TripletExtractionPipeline
    _no_split_modules: ClassVar = ["PairTableHead"]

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
        teacher_probabilities: Tensor | None = None,
        teacher_sentence_probabilities: Tensor | None = None,
        request_targets: Tensor | None = None,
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
            teacher_probabilities: (batch, words, 5 + 3) Of both kinds of tag, for distillation.
            teacher_sentence_probabilities: (batch, labels, 2) Each sentiment absent, or present.
            request_targets: (batch, words, 2) Outside a request, or in one. All 0 if unknown.
        """
        if word_spans is None:
            raise ValueError("pass word_spans, or use a pipeline to work on raw text")
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        outputs: dict[str, Any] = {}
        if encoder_states is None:
            encoded = self.run_encoder(input_ids, mask, **kwargs)
            encoder_states = encoded.last_hidden_state
            outputs |= {"hidden_states": encoded.hidden_states, "attentions": encoded.attentions}
        logits = self._run_head(encoder_states, word_spans, word_ids, word_bytes, style_ids)
        if labels is not None:
            soft = teacher_probabilities, teacher_sentence_probabilities, request_targets
            outputs["loss"] = table_loss(logits, labels, word_spans, self.config, *soft)
        elif not self.training:
            require_finite(*logits.values())
        if not self.training:  # `Trainer` can gather these, but not tables of different sizes
            outputs |= self._decode(logits, word_spans)
        outputs |= logits
        return TripletOutput(**outputs)

    def compute_logits(self, **inputs: Tensor) -> dict[str, Tensor]:
        """The logits that `TripletOutput` describes, without decoding them."""
        encoded = self.run_encoder(inputs.pop("input_ids"), inputs.pop("attention_mask"))
        return self._run_head(encoded.last_hidden_state, **inputs)

    def pair_probabilities(self, pair_logits: Tensor) -> Tensor:
        """The symmetric table of probabilities that decoding reads."""
        return symmetric(pair_logits.float().softmax(-1), self.config.use_both_triangles)

    def _run_head(
        self,
        states: Tensor,
        word_spans: Tensor,
        word_ids: Tensor | None = None,
        word_bytes: Tensor | None = None,
        style_ids: Tensor | None = None,
    ) -> dict[str, Tensor]:
        style = self.config.style_index() if style_ids is None else style_ids
        with torch.autocast(states.device.type, enabled=False):
            states = states.to(self.head.classifier.weight.dtype)
            return self.head(states, word_spans, word_ids, word_bytes, style)

    def _decode(self, logits: dict[str, Tensor], word_spans: Tensor) -> dict[str, Tensor]:
        batch = {name: x.detach().float().cpu().numpy() for name, x in logits.items()}
        found = decode_batch(batch | {"word_spans": word_spans.cpu().numpy()}, self.config)
        most, words = max(1, *map(len, found)), word_spans.shape[1]
        if getattr(self, "_is_replica", False):  # `nn.DataParallel` joins only outputs of one shape
            most = words**2 // 4 + 2 * words + self.config.num_labels
        rows = [row + [((IGNORE,) * 5, 0.0)] * (most - len(row)) for row in found]
        return {
            name: torch.tensor([[x[part] for x in row] for row in rows], device=word_spans.device)
            for part, name in enumerate(["triplets", "scores"])
        }

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear):  # the encoders' 0.02 starves layers as narrow as these
            init.normal_(module.weight, std=(3 * module.in_features) ** -0.5)
