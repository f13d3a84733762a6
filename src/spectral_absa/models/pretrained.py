"""What all models share: starting from an encoder, never losing its weights, and saving."""

import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn
from transformers import (
    MODEL_MAPPING,
    AutoConfig,
    AutoModel,
    PreTrainedConfig,
    PreTrainedModel,
)

from ..pipelines.base import AbsaPipeline
from .configuration import AbsaConfig, refuse_unknown
from .pushing import PushWithTokenizer
from .standalone import MODULE, standalone_code


class AbsaPreTrainedModel(PushWithTokenizer, PreTrainedModel):
    """A new head over a pretrained encoder, which is `self.base_model`."""

    config: AbsaConfig
    pipeline_class: ClassVar[type[AbsaPipeline]]
    auto_classes: ClassVar[tuple[str, ...]] = ("AutoModel",)
    base_model_prefix = "encoder"
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = False  # the loss is a mean already
    _supports_sdpa = True
    _keep_in_fp32_modules_strict: ClassVar = [r"^head\."]  # half precision is for the encoder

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

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """As in transformers, with one module of code that runs the model without this package."""
        package = __name__.partition(".")[0]  # a user's subclass is saved as the model it extends
        model: Any = next(
            x for x in type(self).__mro__ if x.__module__.partition(".")[0] == package
        )
        names = dict.fromkeys(self.auto_classes, model.__name__)
        names["AutoConfig"] = model.config_class.__name__
        self.config.auto_map = {auto: f"{MODULE}.{name}" for auto, name in names.items()}
        pipeline = {"impl": f"{MODULE}.{self.pipeline_class.__name__}", "pt": ["AutoModel"]}
        self.config.custom_pipelines = {self.config.pipeline_tag: pipeline}
        Path(save_directory).mkdir(parents=True, exist_ok=True)
        Path(save_directory, f"{MODULE}.py").write_text(standalone_code(model.__module__), "utf-8")
        pushes = kwargs.pop("push_to_hub", False)  # transformers would upload only its own files
        super().save_pretrained(save_directory, *args, **kwargs)
        if pushes:
            self.push_to_hub(kwargs.pop("repo_id", Path(save_directory).name), **kwargs)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Does nothing: `save_pretrained` always writes the model's code."""

    def as_pipeline(self, tokenizer: Any) -> AbsaPipeline:
        """This model's pipeline, on the device that the model is on."""
        is_dispatched = hasattr(self, "hf_device_map")
        return self.pipeline_class(self, tokenizer, device=None if is_dispatched else self.device)

    def compute_logits(self, **inputs: Tensor) -> dict[str, Tensor]:
        """The logits that the model's pipeline decodes, by name."""
        return {"logits": self(**inputs, return_dict=True).logits}

    def train(self, mode: bool = True) -> Self:
        """As in torch. What was measured on the weights is dropped, as training makes it stale."""
        if mode:
            self.config.forget_calibration()
            self.config.int8_agreement = None
        return super().train(mode)

    def post_init(self) -> None:
        """Check the config, then set up the weights."""
        self.config.validate()  # overrides given to `from_pretrained` skip the config's own check
        super().post_init()
        self.apply_freezing()

    def apply_freezing(self) -> None:
        """Freeze the encoder if the config says so."""
        if self.config.freeze_encoder:
            self.base_model.requires_grad_(False)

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
