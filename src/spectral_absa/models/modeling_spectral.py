"""The spectral aspect classifier.

Niu et al., "Adaptive Structure Induction for Aspect-based Sentiment Analysis with Spectral
Perspective", Findings of EMNLP 2023.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoConfig, RobertaModel, RobertaPreTrainedModel
from transformers.utils import ModelOutput, can_return_tuple

from .configuration import (
    RobertaSpectralAspectConfig,
    SpectralAspectConfig,
    SpectralConfig,
    refuse_unknown,
)
from .encoders import AbsaPreTrainedModel, build_encoder, span_mask
from .frequency import FixedBand, FrequencySelector, filter_matrix
from .graph import GraphLayer
from .inputs import IGNORE
from .losses import cross_entropies
from .pairs import read_pairs
from .pipeline_aspects import AspectSentimentPipeline  # noqa: F401  (saved along with this file)
from .pushing import find_tokenizer
from .styles import style_embedding


@dataclass
class AspectOutput(ModelOutput):
    """What a spectral classifier gives.

    Attributes:
        logits: (batch, aspects, labels), or for `tokenizer(text, aspect)` pairs (batch, labels).
        graphs: (batch, tokens, tokens) for each graph layer, if `output_graphs` is set.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    graphs: tuple[Tensor, ...] | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class SpectralHead(nn.Module):
    """Graph layers, then an MLP on each aspect's vector joined to the sentence's."""

    def __init__(self, config: SpectralConfig, hidden_size: int) -> None:
        super().__init__()
        self.spectrum_length = config.spectrum_length
        self.frequencies = _frequencies(config)
        self.layers = nn.ModuleList(
            GraphLayer(hidden_size, config.graph_size, config.graph_metric, config.graph_residual)
            for _ in range(config.num_graph_layers)
        )
        self.dropout = nn.Dropout(config.head_dropout)
        self.hidden = nn.Linear(2 * hidden_size, config.classifier_size)
        self.styles = style_embedding(config, config.classifier_size)
        self.classifier = nn.Linear(config.classifier_size, config.num_labels)

    def forward(
        self,
        states: Tensor,
        sentence: Tensor,
        mask: Tensor,
        aspect_spans: Tensor,
        style_ids: Tensor | int = 0,
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """The logits (batch, aspects, labels), and each layer's graph."""
        phi, graphs = None, []
        if self.frequencies is not None:
            keep = self.frequencies(states.device)
            phi = filter_matrix(keep, mask, self.spectrum_length).to(states.dtype)
        for layer in self.layers:
            states, graph = layer(self.dropout(states), mask, phi)
            graphs.append(graph)

        inside = span_mask(aspect_spans, mask.shape[1])[..., None]
        aspects = states[:, None].masked_fill(~inside, -torch.inf).amax(2)
        aspects = aspects.masked_fill(~inside.any(2), 0)  # an empty span is padding
        joined = torch.cat([aspects, sentence[:, None].expand_as(aspects)], dim=-1)
        hidden = self.hidden(self.dropout(joined))
        if self.styles is not None:
            hidden = self.styles(hidden, style_ids)
        return self.classifier(F.relu(hidden)), tuple(graphs)


class SpectralPreTrainedModel(AbsaPreTrainedModel):
    """The forward pass of both spectral classifiers."""

    config: SpectralConfig
    head: SpectralHead

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        aspect_spans: Tensor | None = None,
        labels: Tensor | None = None,
        output_graphs: bool = False,
        style_ids: Tensor | None = None,
        beliefs: Tensor | None = None,
        **kwargs: Any,
    ) -> AspectOutput:
        """Classify all the aspects of each sentence, in one pass of the encoder.

        Without `aspect_spans`, each row is a `tokenizer(text, aspect)` pair and has one label. Its
        logits are calibrated, and are the mean over the places where the aspect occurs.

        Args:
            input_ids: (batch, tokens)
            aspect_spans: (batch, aspects, 2) Each aspect's first token and end; (0, 0) pads.
            labels: (batch, aspects) Indexes into `config.id2label`; -100 pads.
            style_ids: (batch,) Indexes into `config.styles`. By default, `config.style`'s.
            beliefs: (batch, aspects, labels) A teacher's; see `losses.py`.
        """
        self.outdate_calibration(labels)
        mask, pairs = torch.ones_like(input_ids) if attention_mask is None else attention_mask, None
        if aspect_spans is None:
            kwargs.pop("token_type_ids", None)
            batch, pairs = read_pairs(input_ids, mask, self.pair_tokenizer, self.config)
            input_ids, mask = batch["input_ids"], batch["attention_mask"]
            aspect_spans = batch["aspect_spans"]
            style_ids = None if style_ids is None else style_ids[pairs]
        encoded, mask = self.run_encoder(input_ids, mask, **kwargs), mask.bool()
        states = encoded.last_hidden_state.to(self.head.classifier.weight.dtype)
        style = self.config.style_index() if style_ids is None else style_ids
        sentence = self._class_token(states, mask)
        logits, graphs = self.head(states, sentence, mask, aspect_spans, style)
        if pairs is not None:
            shares = F.normalize(F.one_hot(pairs).T.to(logits.dtype), p=1)
            logits = shares @ logits[:, 0] / self.config.score_temperature
        loss = None
        if labels is not None:
            loss = cross_entropies(logits, labels, beliefs).sum() / (labels != IGNORE).sum()
        graphs = graphs if output_graphs else None
        return AspectOutput(loss, logits, graphs, encoded.hidden_states, encoded.attentions)

    @cached_property
    def pair_tokenizer(self) -> Any:
        """Reads pairs back into text. The one beside the model or its encoder, unless it is set."""
        if tokenizer := find_tokenizer(self.name_or_path, self.config.base_encoder):
            return tokenizer
        raise ValueError(
            "pass aspect_spans, or set model.pair_tokenizer to read (text, aspect) pairs"
        )

    def save_pretrained(self, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, for `AutoModel` and `AutoModelForSequenceClassification` both."""
        name = f"{type(self).__module__.rpartition('.')[2]}.{type(self).__name__}"
        heads = {"AutoModel": name, "AutoModelForSequenceClassification": name}
        self.config.auto_map = getattr(self.config, "auto_map", {}) | heads
        return super().save_pretrained(*args, **kwargs)

    def _class_token(self, states: Tensor, mask: Tensor) -> Tensor:
        comes_last = self.config.get_text_config().model_type == "xlnet"
        position = (mask.cumsum(1) if comes_last else mask.long()).argmax(1)
        return states[torch.arange(states.shape[0], device=states.device), position]


class SpectralAspectClassifier(SpectralPreTrainedModel):
    """The spectral classifier over any encoder. Start one with `from_encoder`."""

    config: SpectralAspectConfig

    def __init__(self, config: SpectralAspectConfig) -> None:
        super().__init__(config)
        self.encoder = build_encoder(config.get_text_config())
        self.head = SpectralHead(config, config.get_text_config().hidden_size)
        self.post_init()


class RobertaForSpectralAspectClassification(SpectralPreTrainedModel, RobertaPreTrainedModel):
    """The spectral classifier over RoBERTa. `from_pretrained` also takes a bare RoBERTa."""

    config: RobertaSpectralAspectConfig
    base_model_prefix = "roberta"

    def __init__(self, config: RobertaSpectralAspectConfig) -> None:
        super().__init__(config)
        self.roberta = RobertaModel(config, add_pooling_layer=False)
        self.head = SpectralHead(config, config.hidden_size)
        self.post_init()

    @classmethod
    def from_encoder(cls, name: str, *, revision: str | None = None, **settings: Any) -> Any:
        """Start a new head. An encoder other than RoBERTa gives a `SpectralAspectClassifier`."""
        encoder = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
        if encoder.model_type != "roberta":
            return SpectralAspectClassifier.from_encoder(name, revision=revision, **settings)
        refuse_unknown(settings, [*cls.config_class.setting_names(), "num_labels"])
        inherited = encoder.to_dict()
        for key in "model_type", "id2label", "label2id":
            del inherited[key]
        config = cls.config_class(**{**inherited, **settings})
        return cls.from_pretrained(name, revision=revision, config=config, dtype=torch.float32)


def _frequencies(config: SpectralConfig) -> FixedBand | FrequencySelector | None:
    if config.frequency_filter == "none" or not config.num_graph_layers:
        return None
    if config.frequency_filter == "band":
        return FixedBand(config.num_bins, config.band_bins)
    return FrequencySelector(
        config.num_bins, config.graph_size, config.selector_threshold, config.selector_anneal_steps
    )
