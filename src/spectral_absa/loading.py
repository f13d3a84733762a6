"""A name in, a pipeline out."""

from functools import partial
from typing import Any

import torch
from transformers import PreTrainedTokenizerBase

from .errors import first_line
from .hub.bundled import ROUTES
from .hub.checkpoints import ModelName, load_model
from .models.encoders import AbsaPreTrainedModel
from .models.pipeline_base import PassagePipeline
from .routing import routed
from .runtimes.hardware import has_bfloat16
from .runtimes.onnx_graphs import FILES, cached_graph, has_onnx
from .runtimes.session import Session
from .runtimes.threads import limit_threads
from .tasks import find_task
from .topics import Topics, TopicsSource

BACKENDS = ("torch", "torch-bf16", *FILES)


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
) -> PassagePipeline:
    """Open a model for raw text. No code that comes with the model is run.

    Args:
        name: "triplets", "aspects", either with "-fast" or "-multilingual", a folder, or a
            repository on the Hub. "auto" and "aspects-auto" choose for each text by its language.
        device: Such as "cpu", "cuda:1" or "mps". By default a CUDA GPU if there is one.
        backend: "torch", or on a CPU "onnx" or "onnx-int8", which need the extra [onnx].
            "torch-bf16" runs the encoder in bfloat16 on a CPU. "auto" takes the fastest at hand.
        min_score: Leave out mentions that score lower.
        implicit: False leaves out mentions whose aspect is implicit.
        implied_opinions: False leaves out statements that have no opinion word.
        style: Answer as one source labels, such as "aste". `config.styles` lists a model's.
        topics: Give each mention one of these: names, a ready set's name, a path or a `Topics`.
        dtype: Of the weights, as for `from_pretrained`. By default float32.
        device_map: As for `from_pretrained`, in place of `device`.
        revision: A branch, tag or commit on the Hub.
        token: For a private or gated repository.

    Returns:
        A transformers pipeline, which gives the mentions in a text or in each of many.
    """
    if name in ROUTES:
        same = {"device": device, "backend": backend, "style": style}
        same |= {"dtype": dtype, "device_map": device_map}
        kinds: Any = {"implicit": implicit, "implied_opinions": implied_opinions}
        english = load(ROUTES[name], min_score=min_score, topics=topics, **kinds, **same)
        return routed(english, partial(load, f"{ROUTES[name]}-multilingual", **same))
    if device is not None and device_map is not None:
        raise ValueError("give either `device` or `device_map`, not both")
    placement = {"dtype": dtype, "device_map": device_map}
    placement = {key: value for key, value in placement.items() if value is not None}
    backend = _usable_backend(backend, device, placed=bool(placement))
    if device_map is None:
        device = _usable_device(device if backend == "torch" else "cpu")
    topics = None if topics is None else Topics.of(topics)
    limit_threads()

    model, tokenizer = load_model(name, revision=revision, token=token, **placement)
    if style is not None:
        model.config.style_index(style)
        model.config.style = style
    filters = {"min_score": min_score, "implicit": implicit, "implied_opinions": implied_opinions}
    pipeline = make_pipeline(model, tokenizer, device, **filters)
    pipeline.topics = topics
    if backend == "torch-bf16":
        model.base_model.to(torch.bfloat16)
    if backend in FILES:
        pipeline.runtime = Session(cached_graph(pipeline.checkpoint, backend, whole=True))
    return pipeline


def make_pipeline(
    model: AbsaPreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    device: Any = None,
    **filters: Any,
) -> PassagePipeline:
    """The pipeline for this model's task."""
    pipeline, name = find_task(model.config.task).PIPELINE, model.config.pipeline[0]
    return pipeline(model=model, tokenizer=tokenizer, task=name, device=device, **filters)


def _usable_backend(backend: str, device: Any, placed: bool) -> str:
    on_cpu = device == -1 or str(device or "cpu").startswith("cpu")
    if backend == "auto":
        has_gpu = device is None and torch.cuda.is_available()
        if has_gpu or placed or not on_cpu:
            return "torch"
        return "onnx-int8" if has_onnx() else "torch-bf16" if has_bfloat16() else "torch"
    if backend not in BACKENDS:
        raise ValueError(
            f"there is no backend {backend!r}; choose from auto, {', '.join(BACKENDS)}"
        )
    if backend != "torch" and not on_cpu:
        raise ValueError(f"the backend {backend!r} runs on the CPU; on {device} use 'torch'")
    if backend != "torch" and placed:
        raise ValueError(f"`dtype` and `device_map` are for the backend 'torch', not {backend!r}")
    return backend


def _usable_device(device: Any) -> Any:
    if device is None and torch.backends.mps.is_available():
        return "cpu"  # transformers would take MPS, on which the models have never run
    if device is None or device == -1:
        return device
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"the device {device!r} can't be used: {first_line(error):.120}") from None
