"""A toy model that gives a whole text one sentiment. It stands in spectral_absa/models."""

from typing import ClassVar

from huggingface_hub.dataclasses import strict
from torch import nn
from transformers import AutoConfig, PreTrainedConfig
from transformers.modeling_outputs import SequenceClassifierOutput

from ..decoding.scores import softmax
from ..pipelines.base import AbsaPipeline
from ..pipelines.processor import Document, Processor, text_of
from .configuration import AbsaConfig
from .pretrained import AbsaPreTrainedModel, build_encoder


class ToneProcessor(Processor):
    finds_aspects = True

    def preprocess(self, item, aspects):
        text = text_of(item)
        return Document(text, [({"input_ids": self.tokenizer(text)["input_ids"]}, None)])

    def decode(self, batch):
        probabilities = softmax(batch["logits"] / self.config.score_temperature)
        return [{"label": int(row.argmax()), "score": float(row.max())} for row in probabilities]

    def postprocess(self, document, predictions):
        [found] = predictions
        whole = {"text": document.text, "start": 0, "end": len(document.text)}
        mention = {"aspect": whole, "opinion": None, "score": found["score"]}
        mention["sentiment"] = self.config.labels[found["label"]]
        return {"text": document.text, "mentions": [mention]}


class TonePipeline(AbsaPipeline):
    processor_class = ToneProcessor


@strict
class ToneConfig(AbsaConfig):
    model_type = task = "tone"
    sub_configs: ClassVar = {"encoder_config": AutoConfig}
    purpose, pipeline_tag = "gives a text's tone", "text-classification"
    calibration_field = "score_temperature"

    encoder_config: dict | PreTrainedConfig | None = None
    score_temperature: float | int = 1.0


class ToneModel(AbsaPreTrainedModel):
    config: ToneConfig
    pipeline_class = TonePipeline

    def __init__(self, config):
        super().__init__(config)
        self.encoder = build_encoder(config.encoder_config)
        self.head = nn.Linear(config.encoder_config.hidden_size, config.num_labels)
        self.post_init()

    def forward(self, input_ids, attention_mask, labels=None, **kwargs):
        states = self.run_encoder(input_ids, attention_mask).last_hidden_state
        logits = self.head((states * attention_mask[..., None]).sum(1))
        loss = None if labels is None else nn.functional.cross_entropy(logits, labels)
        return SequenceClassifierOutput(loss, logits)
