"""ONNX models: exported on first use, and cached."""

from collections.abc import Callable
from pathlib import Path

from ..cache import MODEL_CODE, cached_folder, code_fingerprint, fingerprint, model_files
from ..hub.bundled import GRAPH, bundle_of
from .onnx_runtime import import_onnxruntime

ONNX_FILES = {"onnx": "model.onnx", "onnx-int8": "model_int8.onnx"}
"""By backend."""


def cached_onnx(checkpoint: Path, backend: str, for_sharing: bool = False) -> Path:
    """The ONNX file of the model in a folder.

    Args:
        for_sharing: Without the inputs that only this package can make: words and styles.
    """
    int8, bundle = backend == "onnx-int8", bundle_of(checkpoint)
    graph = graph_of(bundle) if bundle and int8 and not for_sharing else None

    def write(file: Path) -> None:
        from .onnx_export import export_onnx  # imports torch

        export_onnx(checkpoint, file, int8, for_sharing, graph)

    # A bundled model's folder ends in a hash of its weights, so those need no reading.
    files = filter(None, [graph]) if bundle else model_files(checkpoint)
    owner = bundle.stem if bundle else str(checkpoint.resolve()), for_sharing
    return cached_export(backend, owner, fingerprint(files, checkpoint.name), write)


def cached_export(backend: str, owner: object, digest: str, write: Callable[[Path], None]) -> Path:
    """The ONNX file that `write` makes. It takes the place of its owner's with another digest."""
    code = code_fingerprint(*MODEL_CODE), code_fingerprint("runtimes")
    digest = fingerprint([], digest, code, import_onnxruntime().__version__)
    key, name = f"{backend}-{fingerprint([], owner)[:8]}-{digest[:16]}", ONNX_FILES[backend]
    return cached_folder(key, lambda folder: write(folder / name)) / name


def graph_of(bundle: Path) -> Path | None:
    """A bundle's int8 graph. One that is still being made has none."""
    return graph if (graph := bundle.with_suffix(GRAPH)).exists() else None
