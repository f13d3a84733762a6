"""ONNX graphs: built on first use, and cached."""

import json
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from .. import models
from ..cache import cache_root, cached_folder, fingerprint, model_files
from ..errors import require_extra

FILES = {"onnx": "model.onnx", "onnx-int8": "model_int8.onnx"}
TOLERANCES = {"onnx": 1e-3, "onnx-int8": 0.5}
"""The relative error beyond which a graph counts as broken."""
SETTINGS, TOKENIZER = "settings.json", "tokenizer.json"
"""Beside a whole graph: all else that running it takes."""
_LIBRARIES = "onnxruntime", "onnxscript"


def has_onnx() -> bool:
    """Whether the extra is installed."""
    return all(map(find_spec, _LIBRARIES))


def cached_graph(checkpoint: Path, backend: str, whole: bool = False) -> Path:
    """The graph of the model in a folder. Past 2 GB, its weights are in a file beside it.

    Args:
        whole: With the pair table, and the style as an input. Otherwise it is the one for export.
    """
    require_extra("onnx", f"the backend {backend!r}", *_LIBRARIES)
    code = [*Path(models.__path__[0]).glob("*.py"), *Path(__file__).parent.glob("*.py")]
    # A bundled model's folder ends in a hash of its weights, so those need no reading.
    is_bundled = checkpoint.parent == cache_root()
    files = [] if is_bundled else model_files(checkpoint)
    digest = fingerprint([*files, *sorted(code)], checkpoint.name, version("onnxruntime"))
    # A model's new graph takes the place of its old one.
    owner = checkpoint.name.rpartition("-")[0] if is_bundled else str(checkpoint.resolve())
    key = f"{backend}-{fingerprint([], owner, whole)[:8]}-{digest[:16]}"
    return cached_folder(key, partial(_build, checkpoint, backend, whole)) / FILES[backend]


def _build(checkpoint: Path, backend: str, whole: bool, folder: Path) -> None:
    from .building import build_graph  # imports torch

    graph = folder / FILES[backend]
    model, tokenizer = build_graph(checkpoint, graph, backend, whole, TOLERANCES[backend])
    if whole:
        config = model.config
        settings = json.loads(config.to_json_string(use_diff=False))
        settings |= {"task": config.task, "max_tokens": config.max_tokens}
        (folder / SETTINGS).write_text(
            json.dumps(settings | {"pad_token_id": tokenizer.pad_token_id})
        )
        tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
