"""The spectral classifier: an encoder, graph layers, and an MLP."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoConfig, RobertaModel, RobertaPreTrainedModel
from transformers.utils import ModelOutput, can_return_tuple

from ...decoding.scores import require_finite
from ...pipelines.base import AspectSentimentPipeline
from ...text.inputs import IGNORE
from ..configuration import refuse_unknown
from ..losses import cross_entropies
from ..pretrained import AbsaPreTrainedModel, build_encoder, span_mask
from ..pushing import find_tokenizer
from ..styles import style_embedding
from .configuration import RobertaSpectralAspectConfig, SpectralAspectConfig, SpectralConfig
from .frequency import FixedBand, FrequencySelector, filter_matrix
from .graph import GraphLayer
from .text_pairs import classify_text_pairs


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
    pipeline_class = AspectSentimentPipeline
    auto_classes = ("AutoModel", "AutoModelForSequenceClassification")
    _no_split_modules: ClassVar = ["SpectralHead"]

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        aspect_spans: Tensor | None = None,
        labels: Tensor | None = None,
        output_graphs: bool = False,
        style_ids: Tensor | None = None,
        teacher_probabilities: Tensor | None = None,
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
            teacher_probabilities: (batch, aspects, labels) For distillation; see `losses.py`.
        """
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        if aspect_spans is None:
            output = classify_text_pairs(self, input_ids, mask, style_ids, **kwargs)
            if labels is None:  # a stock pipeline would give a label all the same
                require_finite(output.logits)
        else:
            output = self.classify(input_ids, mask, aspect_spans, style_ids, **kwargs)
        loss = None
        if labels is not None:
            losses = cross_entropies(output.logits, labels, teacher_probabilities)
            loss = losses.sum() / (labels != IGNORE).sum()
        return replace(output, loss=loss, graphs=output.graphs if output_graphs else None)

    def classify(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        aspect_spans: Tensor,
        style_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> AspectOutput:
        """Run the encoder and the head. The arguments are those of `forward`."""
        encoded, mask = self.run_encoder(input_ids, attention_mask, **kwargs), attention_mask.bool()
        states = encoded.last_hidden_state.to(self.head.classifier.weight.dtype)
        style = self.config.style_index() if style_ids is None else style_ids
        sentence = self._class_token(states, mask)
        with torch.autocast(states.device.type, enabled=False):
            logits, graphs = self.head(states, sentence, mask, aspect_spans, style)
        return AspectOutput(None, logits, graphs, encoded.hidden_states, encoded.attentions)

    @cached_property
    def pair_tokenizer(self) -> Any:
        """Reads pairs back into text. The one beside the model or its encoder, unless it is set."""
        if tokenizer := find_tokenizer(self.name_or_path, self.config.base_encoder):
            return tokenizer
        raise ValueError(
            "pass aspect_spans, or set model.pair_tokenizer to read (text, aspect) pairs"
        )

    def _class_token(self, states: Tensor, mask: Tensor) -> Tensor:
        comes_last = self.config.get_text_config().model_type == "xlnet"
        position = (mask.cumsum(1) if comes_last else mask.long()).argmax(1).to(states.device)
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
