"""ONNX graphs: built on first use, checked against torch, and cached."""

import logging
from functools import partial
from importlib.metadata import version
from operator import itemgetter
from pathlib import Path

import torch

from .. import models
from ..errors import ModelError, first_line, require_extra
from ..hub.cache import cached_folder, fingerprint, model_files
from ..hub.loading import load_model
from .quantization import quantize
from .session import Session, output_name
from .tracing import PROBES, Network, probe, trace

logger = logging.getLogger(__name__)

FILES = {"onnx": "model.onnx", "onnx-int8": "model_int8.onnx"}
TOLERANCES = {"onnx": 1e-3, "onnx-int8": 0.5}
"""The relative error beyond which a graph counts as broken."""


def cached_graph(checkpoint: Path, backend: str) -> Path:
    """The graph of the model in a folder. Past 2 GB, its weights are in a file beside it."""
    require_extra("onnx", f"the backend {backend!r}", "onnxruntime", "onnxscript")
    code = [*Path(models.__path__[0]).glob("*.py"), *Path(__file__).parent.glob("*.py")]
    digest = fingerprint([*model_files(checkpoint), *sorted(code)], version("onnxruntime"))
    folder = cached_folder(f"{backend}-{digest[:16]}", partial(_build, checkpoint, backend))
    return folder / FILES[backend]


def _build(checkpoint: Path, backend: str, folder: Path) -> None:
    logger.info("First use of this model with %r: building its graph, in about a minute", backend)
    model, tokenizer = load_model(checkpoint)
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
