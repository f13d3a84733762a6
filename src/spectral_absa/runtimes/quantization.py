"""Linear layers in 8 bits, for an ONNX model.

Plain dynamic quantization gives a whole batch one scale, which a few huge activations then set.
These outliers sit in a few tokens and channels. The channels are smoothed by moving part of their
size into the weights (SmoothQuant: Xiao et al., 2023). Where that leaves no outlier tokens,
the layer has one fixed scale, which is quickest. Elsewhere each token gets its own. Either way a
score is independent of its batch.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

import torch
from torch import Tensor, nn

from ..hub.activations import record_inputs

WEIGHT_LEVELS = 63
"""With 127, x86 processors without VNNI overflow the 16 bits in which they add two products."""
OUTLIER = 5
"""A token is an outlier if its peak is this many times the median token's."""
HEADROOM = 1.1
"""Of a fixed scale, over the highest peak seen. More costs as much in precision as it saves."""


class Int8Linear(nn.Module):
    """Runs only as an exported model.

    Args:
        seen: (tokens, inputs) The layer's inputs on some text.
    """

    weight: Tensor
    scales: Tensor
    step: Tensor
    smoothing: Tensor | None
    bias: Tensor | None

    def __init__(self, linear: nn.Linear, seen: Tensor) -> None:
        super().__init__()
        peaks = seen.abs().amax(0)
        # The wide input of a feed-forward block is sparse, so its peaks tell little.
        is_wide = linear.in_features > linear.out_features
        smoothing = (peaks.median() / peaks).nan_to_num(1).sqrt().clamp(0.05, 1)
        smoothing = torch.ones_like(peaks) if is_wide else smoothing
        weight = (linear.weight.detach() / smoothing).T
        scales = weight.abs().amax(0).clamp(min=1e-12) / WEIGHT_LEVELS
        levels = (weight / scales).round()
        bias = torch.zeros_like(scales) if linear.bias is None else linear.bias.detach()
        bias = bias + (seen * smoothing).mean(0) @ (weight - levels * scales)  # for the rounding
        token_peaks = (seen * smoothing).abs().amax(1)
        self.is_even = not is_wide and bool(token_peaks.max() < OUTLIER * token_peaks.median())
        self.register_buffer("step", HEADROOM * token_peaks.max() / 127)
        self.register_buffer("weight", levels.to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("smoothing", None if is_wide else smoothing)
        self.register_buffer("bias", bias)

    def forward(self, inputs: Tensor) -> Tensor:
        """(..., inputs) to (..., outputs)."""
        if self.smoothing is not None:
            inputs = inputs * self.smoothing
        if self.is_even:
            return self._product(_levels(inputs, self.step), self.step, self.bias)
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
    """Replace the linear layers that `run` passes through, calibrated on their inputs."""
    inputs: dict[str, list[Tensor]] = defaultdict(list)
    with _one_thread():
        record_inputs(encoder, run, lambda name, rows: inputs[name].append(rows.clone()))
        for name, parts in inputs.items():
            linear = cast(nn.Linear, encoder.get_submodule(name))
            encoder.set_submodule(name, Int8Linear(linear, torch.cat(parts)))


@contextmanager
def _one_thread() -> Iterator[None]:
    """More threads add up in another order, and a scale's last bit changes some answers."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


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
