"""ONNX graphs: built on first use, checked against torch, and cached."""

import json
import logging
from functools import partial
from importlib.metadata import version
from operator import itemgetter
from pathlib import Path

import torch

from .. import models
from ..cache import cache_root, cached_folder, fingerprint, model_files
from ..errors import ModelError, first_line, require_extra
from ..hub.checkpoints import load_model
from ..tasks import find_task
from .quantization import quantize
from .session import Session, output_name
from .tracing import PROBES, Network, probe, trace

logger = logging.getLogger(__name__)

FILES = {"onnx": "model.onnx", "onnx-int8": "model_int8.onnx"}
TOLERANCES = {"onnx": 1e-3, "onnx-int8": 0.5}
"""The relative error beyond which a graph counts as broken."""


def open_session(checkpoint: Path, backend: str, style: str | None = None) -> Session:
    """What runs the model in a folder with an ONNX backend."""
    return Session(cached_graph(checkpoint, backend, style))


def cached_graph(checkpoint: Path, backend: str, style: str | None = None) -> Path:
    """The graph of the model in a folder. Past 2 GB, its weights are in a file beside it."""
    require_extra("onnx", f"the backend {backend!r}", "onnxruntime", "onnxscript")
    config = json.loads((checkpoint / "config.json").read_text("utf-8-sig"))
    if find_task(config.get("task", "aspects")).FINDS_ASPECTS:
        style = None  # the graph holds only the encoder, which all styles share
    code = [*Path(models.__path__[0]).glob("*.py"), *Path(__file__).parent.glob("*.py")]
    digest = fingerprint([*model_files(checkpoint), *sorted(code)], version("onnxruntime"))
    # A model's new graph takes the place of its old one. A bundled model's folder ends in a hash.
    is_bundled = checkpoint.parent == cache_root()
    owner = checkpoint.name.rpartition("-")[0] if is_bundled else str(checkpoint.resolve())
    key = f"{backend}-{fingerprint([], owner, style)[:8]}-{digest[:16]}"
    return cached_folder(key, partial(_build, checkpoint, backend, style)) / FILES[backend]


def _build(checkpoint: Path, backend: str, style: str | None, folder: Path) -> None:
    logger.info("First use of this model with %r: building its graph, in about a minute", backend)
    model, tokenizer = load_model(checkpoint)
    model.config.style = style or model.config.style
    network, graph = Network(model), folder / FILES[backend]
    batch = probe(model, tokenizer, *PROBES)
    unlike = probe(model, tokenizer, " ".join(PROBES * 3), aspects=1)  # in every dimension
    with torch.no_grad():
        expected = network(**unlike)
    if backend == "onnx-int8":
        quantize(model.base_model, lambda: [network(**probe(model, tokenizer, x)) for x in PROBES])
    folder.mkdir()
    try:
        trace(network, batch, graph)
        [output] = Session(graph)(itemgetter(output_name(unlike)), [unlike])
        if not (output - expected).norm() <= TOLERANCES[backend] * expected.norm():
            raise ValueError("its graph doesn't give torch's answers")
    except OSError:
        raise
    except Exception as error:  # the exporter and the runtime each have many kinds
        raise ModelError(
            f"this model can't run with {backend!r} ({first_line(error.__cause__ or error):.150}); "
            "use the backend 'torch'"
        ) from error
