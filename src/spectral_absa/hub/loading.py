"""A bundled name, a folder or a Hub id to a model, and to a pipeline around it."""

import json
import logging
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import (
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    StrictDataclassError,
)
from safetensors import SafetensorError
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from ..errors import ModelError, first_line
from ..models import MODEL_CLASSES, AspectSentimentPipeline, TripletExtractionPipeline
from ..models.encoders import AbsaPreTrainedModel
from ..models.pipeline_base import PassagePipeline
from ..runtimes.threads import limit_threads
from .bundled import MODEL_FILES, bundled_checkpoint, bundled_names

logger = logging.getLogger(__name__)

ModelName = str | PathLike[str]
BACKENDS = ("torch", "onnx", "onnx-int8")


def load(
    name: ModelName,
    *,
    device: Any = None,
    backend: str = "torch",
    min_score: float = 0,
    implicit: bool = True,
    implied_opinions: bool = True,
    style: str | None = None,
) -> PassagePipeline:
    """A pipeline for raw text. No code that comes with the model is run.

    Args:
        name: "triplets", "aspects", a folder, or a repository on the Hub.
        device: Such as "cpu", "cuda:1" or "mps". By default, the best there is.
        backend: "torch", or on a CPU "onnx" or "onnx-int8", which need the extra [onnx].
        min_score: Leave out mentions that score lower.
        implicit: False leaves out mentions whose aspect is implicit.
        implied_opinions: False leaves out statements that have no opinion word.
        style: Answer as one source labels, such as "aste". `config.styles` lists a model's.
    """
    if backend not in BACKENDS:
        raise ValueError(f"there is no backend {backend!r}; choose from {', '.join(BACKENDS)}")
    if backend != "torch":
        if device not in (None, -1) and not str(device).startswith("cpu"):
            raise ValueError(f"the backend {backend!r} runs on the CPU; on {device} use 'torch'")
        device = "cpu"
    device = _usable_device(device)
    limit_threads()
    model, tokenizer = load_model(name)
    if style is not None:
        model.config.style_index(style)
        model.config.style = style
    filters = {"min_score": min_score, "implicit": implicit, "implied_opinions": implied_opinions}
    pipeline = make_pipeline(model, tokenizer, device, **filters)
    if backend != "torch":
        from ..runtimes.onnx_graphs import cached_graph  # which loads models itself
        from ..runtimes.session import Session

        pipeline.runtime = Session(cached_graph(Path(pipeline.model.name_or_path), backend))
    return pipeline


def make_pipeline(
    model: AbsaPreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    device: Any = None,
    **filters: Any,
) -> PassagePipeline:
    """The pipeline for this model's task."""
    pipeline = (
        AspectSentimentPipeline if model.config.task == "aspects" else TripletExtractionPipeline
    )
    task = model.config.pipeline[0]
    return pipeline(model=model, tokenizer=tokenizer, task=task, device=device, **filters)


def load_model(name: ModelName) -> tuple[AbsaPreTrainedModel, PreTrainedTokenizerBase]:
    """A trained model in float32, and its tokenizer."""
    folder = find_checkpoint(name)
    model_class = _model_class(folder / "config.json", name)
    if not (folder / "tokenizer_config.json").exists():  # transformers would make up an empty one
        raise ModelError(f"{name} has no tokenizer; add it with tokenizer.save_pretrained()")
    try:
        model, report = model_class.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
        )
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        raise ModelError(
            f"{name} can't be opened: {first_line(error.__cause__ or error)}"
        ) from error
    if missing := sorted(report["missing_keys"]):
        raise ModelError(f"{name} is incomplete: it lacks weights such as {missing[0]}")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"{name} has no vocabulary; add it with tokenizer.save_pretrained()")
    return model, tokenizer


def find_checkpoint(name: ModelName) -> Path:
    """The local folder of a model, fetched or merged first if need be."""
    path = Path(name).expanduser()
    if name in bundled_names():
        if (path / "config.json").exists():
            logger.warning("%r is the bundled model; for the folder, write ./%s", name, name)
        return bundled_checkpoint(str(name))
    if path.is_dir():
        return path
    unknown = ModelError(
        f"there is no model {str(name)!r}; "
        f"give {', '.join(map(repr, bundled_names()))}, a folder, or a Hub id as owner/name"
    )
    if not isinstance(name, str) or name.count("/") != 1 or path.exists():
        raise unknown
    try:
        _model_class(Path(hf_hub_download(name, "config.json")), name)  # before the large files
        return Path(snapshot_download(name, allow_patterns=[*MODEL_FILES, "README.md"]))
    except (HFValidationError, RepositoryNotFoundError, RemoteEntryNotFoundError):
        raise unknown from None
    except ModelError:
        raise
    except Exception as error:  # the Hub's client passes on the errors of its HTTP library
        cause = "no connection" if isinstance(error, LocalEntryNotFoundError) else first_line(error)
        raise ModelError(
            f"{name} is no folder, and can't be fetched from the Hub ({cause}); "
            "check the name and the network"
        ) from error


def _model_class(config: Path, name: ModelName) -> Any:
    try:
        model_type = json.loads(config.read_text("utf-8-sig")).get("model_type")
    except (OSError, ValueError, AttributeError):
        raise ModelError(f"{name} holds no finished model: it needs a valid config.json") from None
    if model_type not in MODEL_CLASSES:
        raise ModelError(
            f"{name} is a {model_type!r} model, not one of spectral_absa's; "
            "to train one on it, use train --encoder"
        )
    return MODEL_CLASSES[model_type]


def _usable_device(device: Any) -> Any:
    if device is None or device == -1:
        return device
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"the device {device!r} can't be used: {first_line(error):.120}") from None
