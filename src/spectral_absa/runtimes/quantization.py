"""Linear layers in 8 bits, for an ONNX graph.

Plain dynamic quantization gives a whole batch one scale, which a few huge activations then set.
They sit in a few tokens and a few channels. So each token gets a scale of its own, which also makes
a score independent of its batch, and loud channels are damped by moving part of their size into
the weights (SmoothQuant: Xiao et al., 2023).
"""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn

from ..hub.watching import watch_inputs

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
        """(..., inputs) to (..., outputs)."""
        if self.damping is not None:
            inputs = inputs * self.damping
        rows = inputs.flatten(0, -2)
        steps = (rows.abs().amax(-1) / 127).clamp(min=1e-12)
        one, zero = torch.tensor(1.0), torch.tensor(128, dtype=torch.uint8)
        levels = torch.onnx.ops.symbolic(
            "QuantizeLinear",
            (rows, steps, zero.expand(steps.shape)),
            {"axis": 0},
            dtype=torch.uint8,
            shape=rows.shape,
        )
        product = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weight, one, self.scales, zero),
            dtype=torch.float32,
            shape=(rows.shape[0], self.scales.shape[0]),
            version=1,
        )
        outputs = (product * steps[:, None]).unflatten(0, inputs.shape[:-1])
        return outputs if self.bias is None else outputs + self.bias


def quantize(encoder: nn.Module, run: Callable[[], object]) -> None:
    """Replace the linear layers that `run` passes through, having watched their inputs."""
    peaks: dict[str, Tensor] = {}

    def watch(name: str, rows: Tensor) -> None:
        peak = rows.abs().amax(0)
        peaks[name] = peak.maximum(peaks.get(name, peak))

    watch_inputs(encoder, run, watch)
    for name, peak in peaks.items():
        encoder.set_submodule(name, Int8Linear(cast(nn.Linear, encoder.get_submodule(name)), peak))
