"""A model and how to run it, as one value. Importing this takes no torch."""

import shutil
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from .hub.bundled import ROUTES
from .hub.locating import ModelName, find_checkpoint
from .models.reader import Reader
from .runtimes.onnx_graphs import FILES, has_onnx

if TYPE_CHECKING:
    from .models.pipeline_base import PassagePipeline


@dataclass(frozen=True)
class ModelOptions:
    """A model and how to run it. The fields are arguments of `load`."""

    name: ModelName = "triplets"
    device: Any = None
    backend: str = "torch"
    min_score: float = 0
    implicit: bool = True
    implied_opinions: bool = True
    style: str | None = None

    def load(self, **changes: Any) -> "PassagePipeline":
        """The pipeline, with any further arguments of `load`."""
        from .loading import load

        return load(**asdict(self) | changes)

    def open(self) -> Reader:
        """What gives the pipeline's records, and starts soonest: with a graph, that alone."""
        if not (backend := self.graph_backend):
            return self.load()
        from .runtimes.graph_reader import open_reader

        kinds = {"implicit": self.implicit, "implied_opinions": self.implied_opinions}
        folder = find_checkpoint(self.name)
        return open_reader(folder, backend, self.style, min_score=self.min_score, **kinds)

    @property
    def graph_backend(self) -> str | None:
        """The ONNX backend, where that is clear without asking torch about a GPU."""
        if self.name in ROUTES or self.device not in (None, "cpu"):
            return None
        if (
            self.backend == "auto"
            and has_onnx()
            and (self.device or not shutil.which("nvidia-smi"))
        ):
            return "onnx-int8"
        return self.backend if self.backend in FILES else None
