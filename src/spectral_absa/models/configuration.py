"""The settings that all models have. Each is a top-level field of config.json."""

import dataclasses
import difflib
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal

from huggingface_hub.dataclasses import strict
from transformers import AutoConfig, PreTrainedConfig

from ..pipelines.config import SENTIMENTS, InferenceConfig
from ..text.own_words import TEXT_RULES

FORMAT_VERSION = 3


def refuse_unknown(keys: Iterable[str], known: Iterable[str]) -> None:
    """Raise for the first key that isn't known, naming the nearest one that is."""
    known = list(known)
    for key in keys:
        if key not in known:
            nearest = difflib.get_close_matches(key, known, n=1, cutoff=0)[0]
            raise ValueError(f"there is no setting {key!r}; the nearest is {nearest!r}")


@strict
class AbsaConfig(InferenceConfig, PreTrainedConfig):
    """What both models share.

    Attributes:
        format_version: Of the checkpoint. One from a newer release is refused.
        base_encoder: The Hub id of the encoder that training started from, for the model card.
        split_sentences: Read a text sentence by sentence. Switch off for short texts whose
            sentences lean on each other, such as tweets.
        max_words: A longer sentence is read in overlapping windows of this many words.
        freeze_encoder: Train the head only.
        head_dropout: Dropout in the layers above the encoder.
        text_rules: How raw text is read. 2 knows more abbreviations, reads emoji by their names,
            lets a heading hold for its lines, and knows the words and sentence ends of more
            scripts. 3 leaves out teasers and quoted mail. A stored model keeps to its own.
        styles: The ways of labelling that the model has learned, each with its own embedding.
        style: The one that it answers in; by default the first.
        int8_agreement: The F1 between its answers in int8 and in torch, if `export` measured it.
    """

    purpose: ClassVar[str]
    """What the model does, in the words of its card."""
    pipeline_tag: ClassVar[str] = "token-classification"
    """Its task on the Hub, for which `transformers.pipeline` gives the model's own pipeline.

    Both models label spans. A classifier's "text-classification" is the stock one, for pairs.
    """
    calibration_field: ClassVar[str]
    """The field that `calibrate` fits."""
    former_defaults: ClassVar[dict[str, Any]] = {"text_rules": 1}
    """What a stored config means by the fields that it predates."""

    format_version: int = FORMAT_VERSION
    base_encoder: str | None = None
    split_sentences: bool = True
    max_words: int = 96
    freeze_encoder: bool = False
    head_dropout: float | int = 0.1
    text_rules: Literal[1, 2, 3] = TEXT_RULES
    styles: list[str] | None = None
    style: str | None = None
    int8_agreement: float | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if "num_labels" not in kwargs:
            self.id2label: Any = self.id2label or dict(enumerate(SENTIMENTS))
        for name in self.sub_configs:
            if not isinstance(given := getattr(self, name) or {}, PreTrainedConfig):
                setattr(self, name, AutoConfig.for_model(**{"model_type": "roberta", **given}))
        super().__post_init__(**kwargs)
        self.label2id = {label: index for index, label in enumerate(self.labels)}

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """Open a stored config of this format or an earlier one."""
        version = config_dict.get("format_version", 0)  # a bare encoder's has none
        if version > FORMAT_VERSION:
            raise ValueError(
                f"this checkpoint has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade spectral_absa"
            )
        if version:
            config_dict = {**cls.former_defaults, **config_dict, "format_version": FORMAT_VERSION}
        return super().from_dict(config_dict, **kwargs)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Does nothing: saving the model writes the config's code too."""

    @classmethod
    def setting_names(cls) -> list[str]:
        """The fields of this config."""
        return [field.name for field in dataclasses.fields(cls)]

    @property
    def max_tokens(self) -> int:
        """The longest input. RoBERTa reserves two positions, and XLNet gives -1 for no limit."""
        positions = getattr(self.get_text_config(), "max_position_embeddings", -1)
        return min(positions - 2, 512) if positions > 0 else 512

    def get_text_config(self, *args: Any, **kwargs: Any) -> PreTrainedConfig:
        """The encoder's settings."""
        return getattr(self, "encoder_config", self)

    def forget_calibration(self) -> None:
        """Go back to the model's own probabilities."""
        setattr(self, self.calibration_field, getattr(type(self), self.calibration_field))

    def validate_shared(self) -> None:
        """Check the settings that both models have."""
        self.style_index()
        self._require("at least 2", lambda value: value >= 2, "max_words")
        self._require("from 0 to below 1", lambda value: 0 <= value < 1, "head_dropout")

    def _require(self, demand: str, holds: Callable[[Any], bool], *names: str) -> None:
        for name in names:
            if not holds(getattr(self, name)):
                raise ValueError(f"{name} must be {demand}, not {getattr(self, name)!r}")
