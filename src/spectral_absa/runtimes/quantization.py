"""Linear layers in 8 bits, for an ONNX graph.

Plain dynamic quantization gives a whole batch one scale, which a few huge activations then set.
They sit in a few tokens and a few channels. So each token gets a scale of its own, which also makes
a score independent of its batch, and loud channels are damped by moving part of their size into
the weights (SmoothQuant: Xiao et al., 2023).
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

WEIGHT_LEVELS = 63
"""With 127, x86 processors without VNNI overflow the 16 bits in which they add two products."""


class Int8Linear(nn.Module):
    """Runs only as an exported graph.

    Args:
        peaks: (inputs,) The largest size of each input channel on some text.
    """

    weight: Tensor
    scales: Tensor
    damping: Tensor | None

    def __init__(self, linear: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        weight, damping = linear.weight.detach(), None
        # The wide input of a feed-forward block is sparse, so its peaks tell little.
        if linear.in_features <= linear.out_features:
            damping = (peaks.median() / peaks).nan_to_num(1).sqrt().clamp(0.05, 1)
            weight = weight / damping
        scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        self.register_buffer("weight", (weight.T / scales).round().to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("damping", damping)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        if self.damping is not None:
            inputs = inputs * self.damping
        steps = (inputs.abs().amax(-1, keepdim=True) / 127).clamp(min=1e-12)
        one, zero = torch.tensor(1.0), torch.tensor(128, dtype=torch.uint8)
        levels = torch.onnx.ops.symbolic(
            "QuantizeLinear", (inputs / steps, one, zero), dtype=torch.uint8, shape=inputs.shape
        )
        product = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weight, one, self.scales, zero),
            dtype=torch.float32,
            shape=(*inputs.shape[:-1], self.scales.shape[0]),
            version=1,
        )
        return product * steps if self.bias is None else product * steps + self.bias


def quantize(encoder: nn.Module, run: Callable[[], object]) -> None:
    """Replace the linear layers that `run` passes through, having watched their inputs."""
    peaks: dict[nn.Module, Tensor] = {}

    def watch(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[layer] = peak.maximum(peaks.get(layer, peak))

    layers = {name: x for name, x in encoder.named_modules() if isinstance(x, nn.Linear)}
    for layer in layers.values():
        layer.register_forward_pre_hook(watch)
    with torch.no_grad():
        run()
    for name, layer in layers.items():
        if layer in peaks:
            encoder.set_submodule(name, Int8Linear(layer, peaks[layer]))
