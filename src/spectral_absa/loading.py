"""From a model's name to an `Analyzer`. Only the torch backends import torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .hub.bundled import ROUTES
from .hub.locating import ModelName, find_checkpoint
from .pipelines.analyzer import Analyzer, Filters, Runtime
from .pipelines.processor import Processor
from .routing import LanguageRouter
from .runtimes import hardware
from .runtimes.int8_check import is_checked
from .runtimes.onnx_cache import ONNX_FILES, cached_onnx
from .runtimes.onnx_runtime import OnnxRuntime, load_processor
from .topics import Topics, TopicsSource

if TYPE_CHECKING:
    from .pipelines.base import AbsaPipeline

BACKENDS = ("torch", "torch-bf16", *ONNX_FILES)


@dataclass(frozen=True)
class ModelOptions:
    """A model and how to run it. No code that comes with the model is run.

    Attributes:
        name: "triplets", "aspects", either with "-fast" or "-multilingual", a folder, or a
            repository on the Hub. "auto" and "aspects-auto" choose for each text by its language.
        device: Such as "cpu", "cuda:1" or "mps". By default a CUDA GPU if there is one.
        backend: "torch", or on a CPU "onnx", "onnx-int8" or "torch-bf16". "auto" is "onnx-int8" on
            a CPU, and "torch" elsewhere. The default is "auto" for a bundled model and for one
            whose int8 answers were checked. For others, and for `load`, it is "torch".
        min_score: Leave out mentions that score lower.
        implicit: False leaves out mentions whose aspect is implicit.
        implied_opinions: False leaves out statements that have no opinion word.
        style: Answer as one source labels, such as "aste". `config.styles` lists a model's.
        topics: Give each mention one of these: names, a ready set's name, a path or a `Topics`.
        dtype: Of the encoder's weights, as for `from_pretrained`. By default float32.
        device_map: As for `from_pretrained`, in place of `device`.
        revision: A branch, tag or commit on the Hub.
        token: For a private or gated repository.
        languages: For "auto": about how many of the texts are in each language, by its ISO code.
            That decides a text too short to tell. `analyze_file` counts them itself.
    """

    name: ModelName = "auto"
    device: Any = None
    backend: str | None = None
    min_score: float = 0
    implicit: bool = True
    implied_opinions: bool = True
    style: str | None = None
    topics: TopicsSource | None = None
    dtype: Any = None
    device_map: Any = None
    revision: str | None = None
    token: str | None = field(default=None, repr=False)
    languages: Mapping[str, int] | None = None

    def open(self) -> Analyzer:
        """The model, ready for text. It is called like a pipeline, and has its `records`."""
        filters = Filters(self.min_score, self.implicit, self.implied_opinions)
        topics = None if self.topics is None else Topics.of(self.topics)
        self._check_placement()
        name = ROUTES[str(self.name)] if self.name in ROUTES else self.name
        checkpoint = find_checkpoint(name, self.revision, self.token)
        backend = self._chosen_backend(checkpoint)
        open_runtime = self._open_onnx if backend in ONNX_FILES else self._open_torch
        processor, runtime = open_runtime(checkpoint, backend)
        processor.config.style_index(self.style)
        processor.config.style = self.style or processor.config.style
        parts = processor, runtime, checkpoint, filters, topics
        if name == self.name:
            return Analyzer(*parts)
        open_other = replace(self, name=f"{name}-multilingual", topics=None).open
        return LanguageRouter(*parts, open_other=open_other, languages=self.languages)

    def load(self, **changes: Any) -> "AbsaPipeline":
        """What `open` gives, inside a transformers pipeline. `changes` replace fields."""
        from .hub.checkpoints import load_model

        options = replace(self, **changes)
        analyzer = replace(options, backend=options.backend or "torch").open()
        model, tokenizer = getattr(analyzer.runtime, "model", None), analyzer.processor.tokenizer
        if model is None:  # a pipeline has a torch model, whichever runtime does the work
            model, tokenizer = load_model(analyzer.checkpoint)
            model.config.style = analyzer.config.style
            analyzer.processor = type(analyzer.processor)(tokenizer, model.config)
        pipeline = model.as_pipeline(tokenizer)
        pipeline.analyzer = analyzer
        return pipeline

    def for_driver(self) -> "ModelOptions":
        """The same model for a process that leaves the GPUs to its workers."""
        return replace(self, device="cpu", backend=self.backend if self._may_be_on_cpu else "torch")

    @property
    def _may_be_on_cpu(self) -> bool:
        return self.device in (None, -1) or str(self.device).startswith("cpu")

    @property
    def _is_placed(self) -> bool:
        return self.dtype is not None or self.device_map is not None

    def _check_placement(self) -> None:
        backend, device = self.backend, self.device
        if device is not None and self.device_map is not None:
            raise ValueError("give either `device` or `device_map`, not both")
        if backend in (None, "auto", "torch"):
            return
        if backend not in BACKENDS:
            raise ValueError(
                f"there is no backend {backend!r}; choose from auto, {', '.join(BACKENDS)}"
            )
        if not self._may_be_on_cpu:
            raise ValueError(f"the backend {backend!r} runs on the CPU; on {device} use 'torch'")
        if self._is_placed:
            raise ValueError(
                f"`dtype` and `device_map` are for the backend 'torch', not {backend!r}"
            )

    def _chosen_backend(self, checkpoint: Path) -> str:
        backend = self.backend or ("auto" if is_checked(checkpoint) else "torch")
        if backend != "auto":
            return backend
        is_on_cpu = self._may_be_on_cpu and (self.device is not None or not hardware.has_gpu())
        return "onnx-int8" if is_on_cpu and not self._is_placed else "torch"

    def _open_onnx(self, checkpoint: Path, backend: str) -> tuple[Processor, Runtime]:
        file = cached_onnx(checkpoint, backend)
        return load_processor(file.parent), OnnxRuntime(file, hardware.usable_threads())

    def _open_torch(self, checkpoint: Path, backend: str) -> tuple[Processor, Runtime]:
        from .hub.checkpoints import load_model
        from .pipelines.torch_runtime import TorchRuntime

        hardware.limit_threads()
        device = hardware.usable_device(self.device if backend == "torch" else "cpu")
        model, tokenizer = load_model(checkpoint, dtype=self.dtype, device_map=self.device_map)
        if self.device_map is None:
            model.to(device)
        if backend == "torch-bf16":
            model.base_model.bfloat16()
        return model.pipeline_class.processor_class(tokenizer, model.config), TorchRuntime(model)


def load(
    name: ModelName,
    *,
    device: Any = None,
    backend: str = "torch",
    min_score: float = 0,
    implicit: bool = True,
    implied_opinions: bool = True,
    style: str | None = None,
    topics: TopicsSource | None = None,
    dtype: Any = None,
    device_map: Any = None,
    revision: str | None = None,
    token: str | None = None,
) -> "AbsaPipeline":
    """Open a model for raw text. `ModelOptions` describes the arguments.

    Returns:
        A transformers pipeline, which gives the mentions in a text or in each of many.
    """
    return ModelOptions(**locals()).load()
