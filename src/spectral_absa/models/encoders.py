"""What both models need of a pretrained encoder: building it, and never losing its weights."""

import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import (
    MODEL_MAPPING,
    AutoConfig,
    AutoModel,
    PreTrainedConfig,
    PreTrainedModel,
)

from .configuration import AbsaConfig, refuse_unknown
from .pushing import PushWithTokenizer


class AbsaPreTrainedModel(PushWithTokenizer, PreTrainedModel):
    """A new head over a pretrained encoder, which is `self.base_model`."""

    config: AbsaConfig
    base_model_prefix = "encoder"
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = False  # the loss is a mean already
    _supports_sdpa = True

    @classmethod
    def from_encoder(cls, name: str, *, revision: str | None = None, **settings: Any) -> Self:
        """Start a new head on any pretrained encoder. `settings` are fields of the config."""
        refuse_unknown(settings, [*cls.config_class.setting_names(), "num_labels"])
        encoder_config = AutoConfig.from_pretrained(
            name, revision=revision, trust_remote_code=False
        )
        if isinstance(encoder_config, AbsaConfig):
            raise ValueError(f"{name} is a trained model, not a bare encoder: load it as a model")
        encoder_config.name_or_path = ""  # a local path would end up in config.json
        encoder_config.dtype = torch.float32
        settings = {"base_encoder": hub_id(name), **settings}
        model = cls(cls.config_class(encoder_config=encoder_config, **settings))
        model.name_or_path = str(name)
        encoder, report = AutoModel.from_pretrained(
            name,
            revision=revision,
            dtype=torch.float32,
            output_loading_info=True,
            **_without_pooler(encoder_config),
        )
        _refuse_missing(name, report["missing_keys"])
        model.base_model.load_state_dict(encoder.state_dict())
        return model.eval()

    @classmethod
    def from_pretrained(cls, name: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, but an error if the encoder would be left at random weights."""
        wants_report = kwargs.pop("output_loading_info", False)
        model, report = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
        absent = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
        _refuse_missing(name, (key for key in absent if key.startswith(cls.base_model_prefix)))
        if any(key.startswith("head.") for key in absent) and not model.config.base_encoder:
            model.config.base_encoder = hub_id(name)
        model.apply_freezing()
        return (model, report) if wants_report else model

    def post_init(self) -> None:
        """Check the config, then set up the weights."""
        self.config.validate()  # overrides given to `from_pretrained` skip the config's own check
        super().post_init()
        self.apply_freezing()

    def apply_freezing(self) -> None:
        """Freeze the encoder if the config says so."""
        if self.config.freeze_encoder:
            self.base_model.requires_grad_(False)

    def encode(self, input_ids: Tensor, mask: Tensor, **kwargs: Any) -> Tensor:
        """(batch, tokens, hidden) The encoder's last states."""
        return self.run_encoder(input_ids, mask, **kwargs).last_hidden_state

    def run_encoder(self, input_ids: Tensor, mask: Tensor, **kwargs: Any) -> Any:
        """The encoder's output, with its hidden states and attentions if they are asked for."""
        for flag in "output_hidden_states", "output_attentions":
            kwargs.setdefault(flag, getattr(self.config, flag))
        if kwargs["output_attentions"]:
            self.base_model.set_attn_implementation("eager")  # the fused kernels keep no weights
        subtracts = self.config.get_text_config().model_type == "xlnet"  # 1.0 - mask, also in ONNX
        mask = mask.to(self.dtype if subtracts else torch.long)
        return self.base_model(
            input_ids=input_ids, attention_mask=mask, **kwargs | {"return_dict": True}
        )

    def outdate_calibration(self, labels: Tensor | None) -> None:
        """A step of training, in whatever loop, makes the fit of the scores stale."""
        if self.training and labels is not None:
            self.config.forget_calibration()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        # `from_pretrained` builds on the meta device: what isn't set here comes out as garbage.
        super()._init_weights(module)
        if reset := getattr(module, "reset_own_parameters", None):
            reset()


def build_encoder(config: PreTrainedConfig) -> PreTrainedModel:
    """An encoder with new weights, and without a pooler."""
    return AutoModel.from_config(config, **_without_pooler(config))


def hub_id(name: object) -> str | None:
    """`name`, unless it is a local path, which has no place in a shared config."""
    return name if isinstance(name, str) and not Path(name).exists() else None


def span_mask(spans: Tensor, length: int) -> Tensor:
    """(..., 2) starts and ends to (..., length): true inside each span."""
    positions = torch.arange(length, device=spans.device)
    return (spans[..., :1] <= positions) & (positions < spans[..., 1:])


def _without_pooler(config: PreTrainedConfig) -> dict[str, bool]:
    parameters = inspect.signature(MODEL_MAPPING[type(config)]).parameters
    return {"add_pooling_layer": False} if "add_pooling_layer" in parameters else {}


def _refuse_missing(name: object, keys: Iterable[str]) -> None:
    if missing := sorted(keys):
        raise ValueError(
            f"{name} lacks {len(missing)} of the encoder's weights, such as {missing[0]}. "
            "To start from a bare encoder of any kind, use from_encoder()"
        )
