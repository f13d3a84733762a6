"""The inputs of a model's linear layers, for compression and quantization."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn


def record_inputs(
    model: nn.Module, run: Callable[[], object], record: Callable[[str, Tensor], None]
) -> None:
    """During `run`, call `record` with each linear layer's name and its inputs, as rows."""

    def hook(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        record(name, inputs[0].flatten(0, -2))

    hooks = [
        layer.register_forward_pre_hook(partial(hook, name))
        for name, layer in model.named_modules()
        if isinstance(layer, nn.Linear)
    ]
    try:
        with torch.no_grad():
            run()
    finally:
        for handle in hooks:
            handle.remove()
