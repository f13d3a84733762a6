"""Building a graph, and checking it against torch."""

import logging
from pathlib import Path
from typing import Any

import torch

from ..errors import ModelError, first_line
from ..hub.checkpoints import load_model
from .quantization import quantize
from .runner import Runner
from .tracing import PROBES, Network, WholeNetwork, probe, trace

logger = logging.getLogger(__name__)


def build_graph(checkpoint: Path, graph: Path, backend: str, whole: bool, tolerance: float) -> Any:
    """Write a model's graph, and return the model and its tokenizer."""
    model, tokenizer = load_model(checkpoint)
    logger.info("First use of this model with %r: building its graph, in about a minute", backend)
    network = WholeNetwork(model) if whole else Network(model)
    batch = probe(model, tokenizer, *PROBES, whole=whole)
    # It differs from the traced batch in every dimension.
    unlike = probe(
        model,
        tokenizer,
        "Disappointingly, " + PROBES[1].replace(".", ", ") * 4,
        aspects=1,
        whole=whole,
    )
    with torch.no_grad():
        expected = network(**unlike)
    if backend == "onnx-int8":
        samples = [probe(model, tokenizer, text, whole=whole) for text in PROBES]
        quantize(model.base_model, lambda: [network(**sample) for sample in samples])
    graph.parent.mkdir()
    try:
        trace(network, batch, graph)
        [found] = Runner(graph, torch.get_num_threads())(dict, [unlike])
        pairs = zip(network.outputs, expected if whole else [expected], strict=True)
        if not all(
            (x - torch.from_numpy(found[name])).norm() <= tolerance * x.norm() for name, x in pairs
        ):
            raise ValueError("its graph doesn't give torch's answers")
    except OSError:
        raise
    except Exception as error:  # the exporter and the runtime each have many kinds
        raise ModelError(
            f"this model can't run with {backend!r} ({first_line(error.__cause__ or error):.150}); "
            "use the backend 'torch'"
        ) from error
    return model, tokenizer
