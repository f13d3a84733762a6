"""Running a model in torch."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch

from ..decoding.scores import require_finite
from ..text.inputs import Arrays
from .batching import BatchLimits

GPU_PADDING = 512


class TorchRuntime:
    """Runs a model on the device that it is on. On a GPU, batches grow with each 2 GiB."""

    def __init__(self, model: Any) -> None:
        self.model, self.is_concurrent = model, model.device.type != "cpu"
        self.limits = BatchLimits(padding=GPU_PADDING) if self.is_concurrent else BatchLimits()
        if model.device.type == "cuda":
            scale = max(1, torch.cuda.get_device_properties(model.device).total_memory // 2**31)
            self.limits = BatchLimits(
                scale * self.limits.tokens, scale * self.limits.cells, GPU_PADDING
            )

    def map(self, decode: Callable[[Arrays], Any], batches: Iterable[Arrays]) -> Iterable[Any]:
        """Add the logits to each batch, and decode it."""
        self.model.eval()
        return (decode(batch | self._logits(batch)) for batch in batches)

    def _logits(self, batch: Arrays) -> Arrays:
        """A batch that doesn't fit in memory is run in halves, and later ones are kept smaller."""
        rows, tokens = batch["input_ids"].shape
        try:
            return self._forward(batch)
        except torch.OutOfMemoryError:
            if rows == 1:
                raise
        self.limits = self.limits._replace(tokens=min(self.limits.tokens, rows // 2 * tokens))
        halves = slice(rows // 2), slice(rows // 2, None)
        first, second = (self._logits({k: x[half] for k, x in batch.items()}) for half in halves)
        return {name: np.concatenate([first[name], second[name]]) for name in first}

    @torch.no_grad()
    def _forward(self, batch: Arrays) -> Arrays:
        inputs = {name: torch.from_numpy(x).to(self.model.device) for name, x in batch.items()}
        logits = self.model.compute_logits(**inputs)
        require_finite(*logits.values())
        return {name: x.float().cpu().numpy() for name, x in logits.items()}
