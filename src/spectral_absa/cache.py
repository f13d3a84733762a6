"""The user's cache, in which a folder is either whole or absent."""

import ast
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from huggingface_hub.constants import HF_ASSETS_CACHE

from .errors import saving

MODEL_CODE = "text", "decoding", "pipelines", "models"
"""The folders whose code a checkpoint carries."""


def cache_root() -> Path:
    """Where merged models, ONNX files and benchmarks are kept."""
    return Path(os.environ.get("SPECTRAL_ABSA_CACHE") or Path(HF_ASSETS_CACHE, "spectral_absa"))


def cached_folder(key: str, build: Callable[[Path], None]) -> Path:
    """The folder for `key`. If it isn't there yet, one process fills it by `build`.

    A key of the form "name-DIGEST" takes the place of that name's other digests, except for those
    that a process which is still running has asked for.
    """
    folder = cache_root() / key
    with suppress(OSError):  # a cache that can't be written can still be read
        _mark_in_use(folder, os.getpid())
    if folder.is_dir():
        return folder
    with saving(folder.parent, "make room there, or set SPECTRAL_ABSA_CACHE to another folder"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _lock(folder):
            if not folder.is_dir():
                draft = folder.with_name(f"{key}.unfinished")
                shutil.rmtree(draft, ignore_errors=True)
                try:
                    build(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
                _drop_replaced(folder)
    return folder


def _lock(folder: Path) -> FileLock:
    """Held to build a folder, to start using it, or to delete it."""
    return FileLock(folder.with_name(f"{folder.name}.lock"))


@cache
def _mark_in_use(folder: Path, process: int) -> FileLock:
    """A lock of this process's own. `functools.cache` keeps it held until the process ends."""
    mark = FileLock(folder.with_name(f"{folder.name}.{uuid4().hex}.user"), thread_local=False)
    with _lock(folder):
        _sweep_marks(folder)
        mark.acquire()
    return mark


def _sweep_marks(folder: Path) -> int:
    """Delete the marks of processes that have ended, and count the others."""
    held = 0
    for file in folder.parent.glob(f"{folder.name}.*.user"):
        try:
            with FileLock(file, blocking=False):
                pass
            file.unlink(missing_ok=True)
        except Timeout:
            held += 1
    return held


def _drop_replaced(folder: Path) -> None:
    name = folder.name.rpartition("-")[0]
    for other in folder.parent.glob(f"{name}-{'[0-9a-f]' * 16}"):
        if other != folder:
            with suppress(OSError), _lock(other).acquire(blocking=False):
                if not _sweep_marks(other):
                    shutil.rmtree(other)


def fingerprint(files: Iterable[Path], *options: object) -> str:
    """A hash of the files' contents and the options."""
    digest = hashlib.sha256(repr(options).encode())
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


@cache
def code_fingerprint(*folders: str) -> str:
    """A hash of the code in some of the package's folders, without its comments and docstrings."""
    files = sorted(x for folder in folders for x in Path(__file__).with_name(folder).rglob("*.py"))
    trees = (_WithoutDocstrings().visit(ast.parse(file.read_bytes())) for file in files)
    return fingerprint([], *map(ast.unparse, trees))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


def model_files(checkpoint: Path) -> list[Path]:
    """The files that decide a model's answers."""
    prefixes = "config", "tokenizer", "vocab"
    files = filter(Path.is_file, checkpoint.iterdir())
    return sorted(f for f in files if f.suffix == ".safetensors" or f.name.startswith(prefixes))
