"""LoRA on the encoder, with the head trained in full."""

from typing import Any

from torch import nn

from ..errors import require_extra
from ..models.pretrained import AbsaPreTrainedModel


def add_lora(model: AbsaPreTrainedModel, rank: int = 16) -> Any:
    """Train a model's encoder through LoRA, and its head in full.

    Args:
        model: Either kind.
        rank: Of the update to each linear layer.

    Returns:
        A peft model. After training, save what its `merge_and_unload()` returns.
    """
    require_extra("lora", "LoRA", "peft")
    from peft import LoraConfig, get_peft_model

    layers = model.base_model.named_modules(prefix=model.base_model_prefix)
    config = LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules=[name for name, layer in layers if isinstance(layer, nn.Linear)],
        modules_to_save=["head"],
    )
    return get_peft_model(model, config)
