"""ONNX models: exported on first use, and cached."""

from importlib.util import find_spec
from pathlib import Path

from ..cache import (
    MODEL_CODE,
    cache_root,
    cached_folder,
    code_fingerprint,
    fingerprint,
    model_files,
)
from ..errors import require_extra
from .onnx_runtime import import_onnxruntime

ONNX_FILES = {"onnx": "model.onnx", "onnx-int8": "model_int8.onnx"}
"""By backend."""
_EXTRAS = {"onnxruntime": "onnx", "onnxscript": "onnx-export"}
"""What brings each library. [onnx] would overwrite another build, such as onnxruntime-gpu."""


def has_onnx() -> bool:
    """Whether the libraries are installed."""
    return all(map(find_spec, _EXTRAS))


def cached_onnx(checkpoint: Path, backend: str, for_sharing: bool = False) -> Path:
    """The ONNX file of the model in a folder. Past 2 GB, its weights are in a file beside it.

    Args:
        for_sharing: Without the inputs that only this package can make: words and styles.
    """
    for library, extra in _EXTRAS.items():
        require_extra(extra, f"the backend {backend!r}", library)
    # A bundled model's folder ends in a hash of its weights, so those need no reading.
    is_bundled = checkpoint.parent == cache_root()
    code = code_fingerprint(*MODEL_CODE, "runtimes"), import_onnxruntime().__version__
    digest = fingerprint([] if is_bundled else model_files(checkpoint), checkpoint.name, code)
    # A model's new file takes the place of its old one.
    owner = checkpoint.name.rpartition("-")[0] if is_bundled else str(checkpoint.resolve())
    key = f"{backend}-{fingerprint([], owner, for_sharing)[:8]}-{digest[:16]}"

    def build(folder: Path) -> None:
        from .onnx_export import export_onnx  # imports torch

        export_onnx(checkpoint, folder / ONNX_FILES[backend], backend == "onnx-int8", for_sharing)

    return cached_folder(key, build) / ONNX_FILES[backend]
