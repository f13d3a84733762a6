"""ONNX graphs without their weights. Tracing one takes a minute, and filling it a second."""

import gzip
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path

import onnx
import onnx_ir as ir
import torch
from onnx_ir.passes.common import DeduplicateInitializersPass
from torch import Tensor, nn

from .recurrent import define_scan

AXES = {
    "input_ids": ["tokens"],
    "attention_mask": ["tokens"],
    "aspect_spans": ["aspects"],
    "word_spans": ["words"],
    "word_ids": ["words"],
    "word_bytes": ["words", "bytes"],
    "style_ids": [],
}
"""Each input's axes of any length, after the batch's."""


def trace(network: nn.Module, batch: Mapping[str, Tensor], outputs: list[str]) -> ir.Model:
    """A graph that takes batches of any shape, and the network's weights as further inputs."""
    batch = {name: batch[name] for name in AXES if name in batch}
    with _silence():
        program = torch.onnx.export(
            network,
            kwargs={"inputs": batch},
            input_names=list(batch),
            output_names=outputs,
            dynamic_shapes={"inputs": {x: dict(enumerate(["batch", *AXES[x]])) for x in batch}},
            opset_version=20,
            optimize=False,  # which would fold the weights into the graph
            verbose=False,
        )
        assert program is not None
        graph = program.model.graph
        DeduplicateInitializersPass()(program.model)  # so query, key and value quantize only once
        for name in filter(graph.initializers.__contains__, _weights(network)):
            graph.inputs.append(weight := graph.initializers.pop(name))
            weight.const_value = None
        program.optimize()
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this computer's paths
    define_scan(program.model)
    return program.model


def fits(model: ir.Model, network: nn.Module) -> bool:
    """Whether a network has all the weights that a graph takes. transformers may rename some."""
    return {x.name for x in model.graph.inputs} <= {*AXES, *_weights(network)}


def fill(model: ir.Model, network: nn.Module) -> None:
    """Give a graph the weights of the network that it was traced from."""
    graph, weights = model.graph, _weights(network)
    for value in [x for x in graph.inputs if x.name not in AXES]:
        graph.inputs.remove(value)
        value.const_value = ir.Tensor(weights[str(value.name)].detach().numpy(), name=value.name)
        graph.register_initializer(value)


def save_graph(model: ir.Model, file: Path) -> None:
    """Write what `trace` gave."""
    file.write_bytes(gzip.compress(ir.to_proto(model).SerializeToString(), mtime=0))


def load_graph(file: Path) -> ir.Model:
    """Read what `save_graph` wrote."""
    return ir.from_proto(onnx.load_from_string(gzip.decompress(file.read_bytes())))


def _weights(network: nn.Module) -> dict[str, Tensor]:
    buffers = dict(network.named_buffers(remove_duplicate=False))
    return buffers | dict(network.named_parameters(remove_duplicate=False))


@contextmanager
def _silence() -> Iterator[None]:
    """The exporter talks of its own workings, on which a user can't act."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            yield
    finally:
        logging.disable(level)
