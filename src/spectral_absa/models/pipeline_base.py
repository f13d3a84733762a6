"""What the pipelines share: a `Reader` whose model runs in torch."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import Pipeline

from .batching import CPU_PADDING as CPU_PADDING
from .batching import GPU_PADDING, Answer, Budget
from .batching import MAX_CELLS as MAX_CELLS
from .batching import MAX_TOKENS as MAX_TOKENS
from .batching import Job as Job
from .inputs import Arrays, Batch, Features
from .reader import CHUNK as CHUNK
from .reader import Reader
from .reader import text_of as text_of


class PassagePipeline(Reader, Pipeline):
    """A transformers pipeline, whose `_forward` gives the logits."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = False
    _load_video_processor = _load_feature_extractor = False

    runtime: Callable[[Callable[[Batch], Answer], Iterable[Batch]], Iterable[Answer]] | None = None
    """A `map` that first adds the logits or `encoder_states` to each batch, in torch's place."""

    @property
    def config(self) -> Any:
        """The model's settings."""
        return self.model.config

    @property
    def checkpoint(self) -> Path:
        """The model's folder."""
        return Path(self.model.name_or_path)

    @cached_property
    def room(self) -> float:
        """Multiplies a batch's budgets: one for each 2 GiB of a GPU, halved when it runs out."""
        if self.device.type != "cuda":
            return 1
        return max(1, torch.cuda.get_device_properties(self.device).total_memory // 2**31)

    def _answer(self, rows: list[Features], batch_size: int) -> list[Answer]:
        self.model.eval()
        while True:
            try:
                return super()._answer(rows, batch_size)
            except torch.OutOfMemoryError:
                if self.room <= 1 / 16:
                    raise
                self.room /= 2

    def _budget(self, batch_size: int) -> Budget:
        rows, tokens, cells, padding = super()._budget(batch_size)
        padding = padding if self.device.type == "cpu" else GPU_PADDING
        return Budget(rows, tokens * self.room, cells * self.room, padding)

    def _reads_ahead(self) -> bool:
        return self.device.type != "cpu" or super()._reads_ahead()

    def _answer_batches(self, batches: Iterable[Arrays]) -> Iterable[Answer]:
        tensors = ({name: torch.from_numpy(x) for name, x in batch.items()} for batch in batches)
        return (self.runtime or map)(self._answer_batch, tensors)

    def _answer_batch(self, batch: Batch) -> Answer:
        with self._precision():
            batch = batch | dict(self.forward(batch))
        return self.interpret({name: _array(x) for name, x in batch.items()})

    def _precision(self) -> AbstractContextManager:
        """On a GPU a float32 model computes in half precision, and its weights stay as they are."""
        half = self.device.type == "cuda" and self.model.dtype == torch.float32
        return torch.autocast("cuda", torch.float16) if half else nullcontext()


def _array(tensor: torch.Tensor) -> np.ndarray:
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy()
