"""The user's cache, in which a folder is either whole or absent."""

import os
import shutil
from collections.abc import Callable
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
