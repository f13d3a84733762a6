"""Trace the int8 graphs of bundled models, which spare users the minute that tracing takes.

    python scripts/bundling/graphs.py [NAME]...

A name is a model's, or "statements/english" or "statements/multilingual". By default, all.
A graph fits only the weights that it was traced from, and holds their hash.
"""

from typing import Annotated

import typer

from spectral_absa import load_model
from spectral_absa.cache import fingerprint
from spectral_absa.hub.bundled import FOLDER, GRAPH
from spectral_absa.runtimes.graphs import save_graph
from spectral_absa.runtimes.onnx_export import model_export
from spectral_absa.topics.network import StatementNetwork


def trace_bundled(name: str) -> None:
    """Write the graph beside the weights."""
    bundle = FOLDER / f"{name}.safetensors"
    if bundle.parent == FOLDER:
        export = model_export(*load_model(name), int8=True)
    else:
        export = StatementNetwork.unpack(bundle).as_export()
    graph = export.trace()
    graph.doc_string = fingerprint([bundle])
    save_graph(graph, bundle.with_suffix(GRAPH))


def main(names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    bundles = FOLDER.rglob("*.safetensors")
    for name in names or [str(file.relative_to(FOLDER).with_suffix("")) for file in bundles]:
        trace_bundled(name)


if __name__ == "__main__":
    typer.run(main)
