"""A model as a folder that runs with transformers alone."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import PreTrainedTokenizerBase

from ..errors import saving
from ..hub.bundled import PLOT
from ..hub.checkpoints import ModelName, find_checkpoint, load_model
from ..models.card import write_card
from ..models.pretrained import AbsaPreTrainedModel
from ..runtimes.onnx_cache import ONNX_FILES, cached_onnx
from .int8 import int8_agreement


def export(
    name: ModelName,
    folder: str | Path,
    *,
    onnx: bool = False,
    check_int8: Iterable[Any] | None = None,
) -> Path:
    """Write a model's weights, config, tokenizer, code and card into a new or empty folder.

    Args:
        name: A bundled name, a folder, or a repository on the Hub.
        folder: Where to write.
        onnx: Also write its ONNX files, in float32 and int8, into the subfolder "onnx".
        check_int8: Inputs on which to compare its answers in int8 with its own. If nearly all are
            the same, the commands run the copy in int8 by default.

    Returns:
        The folder.
    """
    refuse_occupied(Path(folder))
    source = find_checkpoint(name)
    model, tokenizer = load_model(source)
    if check_int8 is not None:
        model.config.int8_agreement = int8_agreement(source, list(check_int8))
    onnx_folders = [cached_onnx(source, x, for_sharing=True).parent for x in ONNX_FILES if onnx]
    return save_copy(model, tokenizer, source, Path(folder), onnx_folders)


def refuse_occupied(folder: Path) -> None:
    """Raise unless a folder is new or empty."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} isn't empty; export into a new folder")


def save_copy(
    model: AbsaPreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    source: Path,
    folder: Path,
    onnx_folders: Iterable[Path] = (),
) -> Path:
    """Save a model with the card of the `source` that it was loaded from."""
    folder.mkdir(parents=True, exist_ok=True)
    with saving(folder), TemporaryDirectory(prefix=".unfinished", dir=folder) as draft:
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        if (source / "README.md").exists():
            shutil.copyfile(source / "README.md", Path(draft, "README.md"))
            for plot in source.glob(f"*{PLOT}"):
                shutil.copyfile(plot, Path(draft, plot.name))
        else:
            write_card(model.config, Path(draft))
        for onnx in onnx_folders:
            shutil.copytree(onnx, Path(draft, "onnx"), dirs_exist_ok=True)
        move_model(Path(draft), folder)
    return folder


def move_model(draft: Path, folder: Path) -> None:
    """config.json goes first and comes last, so a folder that has one holds a whole model."""
    for weights in draft.glob("*.safetensors"):  # which are written for their owner alone
        shutil.copymode(draft / "config.json", weights)
    (folder / "config.json").unlink(missing_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == "config.json"):
        file.replace(folder / file.name)
