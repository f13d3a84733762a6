"""Linear layers in 8 bits, for an ONNX graph.

Plain dynamic quantization gives a whole batch one scale, which a few huge activations then set.
They sit in a few tokens and a few channels. Loud channels are damped by moving part of their size
into the weights (SmoothQuant: Xiao et al., 2023). Where that leaves all tokens about equally loud,
the layer has one fixed scale, which is quickest. Elsewhere each token gets its own. Either way a
score is independent of its batch.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn

from ..hub.watching import watch_inputs

WEIGHT_LEVELS = 63
"""With 127, x86 processors without VNNI overflow the 16 bits in which they add two products."""
EVEN = 5
"""Tokens are about equally loud if none is this many times as loud as the median."""
HEADROOM = 1.1
"""Of a fixed scale, over the loudest token seen. More costs as much in precision as it saves."""


class Int8Linear(nn.Module):
    """Runs only as an exported graph.

    Args:
        peaks: (inputs,) The largest size of each input channel on some text.
        seen: (tokens, inputs) That text's inputs. With them the bias makes up for the weights'
            rounding, and the scale may be fixed.
    """

    weight: Tensor
    scales: Tensor
    damping: Tensor | None
    bias: Tensor | None

    def __init__(self, linear: nn.Linear, peaks: Tensor, seen: Tensor | None = None) -> None:
        super().__init__()
        # The wide input of a feed-forward block is sparse, so its peaks tell little.
        is_wide = linear.in_features > linear.out_features
        damping = (peaks.median() / peaks).nan_to_num(1).sqrt().clamp(0.05, 1)
        damping = torch.ones_like(peaks) if is_wide else damping
        weight = (linear.weight.detach() / damping).T
        scales = weight.abs().amax(0).clamp(min=1e-12) / WEIGHT_LEVELS
        levels = (weight / scales).round()
        bias = torch.zeros_like(scales) if linear.bias is None else linear.bias.detach()
        self.step: float | None = None
        if seen is not None:
            bias = bias + (seen * damping).mean(0) @ (weight - levels * scales)
            loudness = (seen * damping).abs().amax(1)
            if not is_wide and loudness.max() < EVEN * loudness.median():
                self.step = HEADROOM * float(loudness.max()) / 127
        self.register_buffer("weight", levels.to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("damping", None if is_wide else damping)
        self.register_buffer("bias", bias)

    def forward(self, inputs: Tensor) -> Tensor:
        """(..., inputs) to (..., outputs)."""
        if self.damping is not None:
            inputs = inputs * self.damping
        if self.step is not None:
            step = torch.tensor(self.step)
            return self._product(_levels(inputs, step), step, self.bias)
        rows = inputs.flatten(0, -2)
        steps = (rows.abs().amax(-1) / 127).clamp(min=1e-12)
        product = self._product(_levels(rows, steps), torch.tensor(1.0), None)
        return (product * steps[:, None]).unflatten(0, inputs.shape[:-1]) + self.bias

    def _product(self, levels: Tensor, step: Tensor, bias: Tensor | None) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weight, step, self.scales, _zero(), None, bias),
            dtype=torch.float32,
            shape=(*levels.shape[:-1], self.scales.shape[0]),
            version=1,
        )


def quantize(encoder: nn.Module, run: Callable[[], object]) -> None:
    """Replace the linear layers that `run` passes through, having watched their inputs."""
    inputs: dict[str, list[Tensor]] = defaultdict(list)
    watch_inputs(encoder, run, lambda name, rows: inputs[name].append(rows.clone()))
    for name, parts in inputs.items():
        linear, seen = cast(nn.Linear, encoder.get_submodule(name)), torch.cat(parts)
        encoder.set_submodule(name, Int8Linear(linear, seen.abs().amax(0), seen))


def _levels(values: Tensor, steps: Tensor) -> Tensor:
    """In unsigned bytes, by one step for all or one for each row."""
    return torch.onnx.ops.symbolic(
        "QuantizeLinear",
        (values, steps, _zero().expand(steps.shape)),
        {"axis": 0},
        dtype=torch.uint8,
        shape=values.shape,
    )


def _zero() -> Tensor:
    return torch.tensor(128, dtype=torch.uint8)
