"""An ONNX graph as a torch pipeline's `runtime`."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..models.inputs import Batch
from .runner import ROUND as ROUND
from .runner import Runner


class Session(Runner):
    """Takes and gives tensors, on as many threads as torch has. An encoder's graph serves too."""

    def __init__(self, graph: Path) -> None:
        super().__init__(graph, torch.get_num_threads())

    def _outputs(self, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
        names = {"last_hidden_state": "encoder_states"}
        return {names.get(name, name): torch.from_numpy(x) for name, x in arrays.items()}

    def _side_by_side(self, work: Callable[[Any], Any], batches: list[Any]) -> list[Any]:
        threads = torch.get_num_threads()
        try:
            with ThreadPoolExecutor(self.threads, "", torch.set_num_threads, (1,)) as pool:
                return list(pool.map(work, batches))
        finally:
            torch.set_num_threads(threads)  # the workers also set the default for later threads


def output_name(batch: Batch) -> str:
    """What an exported graph's output is called in a batch."""
    return "logits" if "aspect_spans" in batch else "encoder_states"
