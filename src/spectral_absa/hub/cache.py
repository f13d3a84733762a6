"""The user's cache, in which a folder is either whole or absent."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock
from huggingface_hub.constants import HF_ASSETS_CACHE


def cache_root() -> Path:
    return Path(os.environ.get("SPECTRAL_ABSA_CACHE") or Path(HF_ASSETS_CACHE, "spectral_absa"))


def cached_folder(key: str, build: Callable[[Path], None]) -> Path:
    """The folder for `key`. If it isn't there yet, one process fills it by `build`."""
    folder = cache_root() / key
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{key}.lock")):
        if not folder.is_dir():
            draft = folder.with_name(f"{key}.unfinished")
            shutil.rmtree(draft, ignore_errors=True)
            try:
                build(draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def fingerprint(files: Iterable[Path], *options: object) -> str:
    digest = hashlib.sha256(repr(options).encode())
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def model_files(checkpoint: Path) -> list[Path]:
    """The files that decide a model's answers."""
    prefixes = "config", "tokenizer", "vocab"
    files = filter(Path.is_file, checkpoint.iterdir())
    return sorted(f for f in files if f.suffix == ".safetensors" or f.name.startswith(prefixes))
