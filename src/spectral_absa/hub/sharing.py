"""Handing a model on: to a folder, or to the Hub."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, get_token
from transformers import PreTrainedTokenizerBase

from ..errors import ModelError, first_line
from ..models.card import name_in_card, write_card
from ..models.encoders import AbsaPreTrainedModel
from ..runtimes.onnx_graphs import FILES, cached_graph
from .bundled import PLOT
from .loading import ModelName, find_checkpoint, load_model


def export(name: ModelName, folder: str | Path, *, onnx: bool = False) -> Path:
    """Write a model's weights, config, tokenizer, code and card into a new or empty folder.

    Args:
        onnx: Also write its float32 and int8 graphs, into the subfolder "onnx".
    """
    refuse_occupied(Path(folder))
    source = find_checkpoint(name)
    model, tokenizer = load_model(source)
    graphs = [cached_graph(source, backend).parent for backend in FILES if onnx]
    return save_copy(model, tokenizer, source, Path(folder), graphs)


def refuse_occupied(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} isn't empty; export into a new folder")


def save_copy(
    model: AbsaPreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    source: Path,
    folder: Path,
    graphs: Iterable[Path] = (),
) -> Path:
    """Save a model with the card of the `source` that it was loaded from."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished", dir=folder) as draft:
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        if (source / "README.md").exists():
            shutil.copyfile(source / "README.md", Path(draft, "README.md"))
            for plot in source.glob(f"*{PLOT}"):
                shutil.copyfile(plot, Path(draft, plot.name))
        else:
            write_card(model.config, Path(draft))
        for graph in graphs:
            shutil.copytree(graph, Path(draft, "onnx"), dirs_exist_ok=True)
        move_model(Path(draft), folder)
    return folder


def move_model(draft: Path, folder: Path) -> None:
    """config.json goes first and comes last, so a folder that has one holds a whole model."""
    (folder / "config.json").unlink(missing_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == "config.json"):
        file.replace(folder / file.name)


def push(name: ModelName, repo_id: str, *, private: bool = False) -> str:
    """Upload what `export` writes, in one commit. Returns the repository's address."""
    if not get_token():
        raise ModelError("pushing needs a Hugging Face token; run `hf auth login`, or set HF_TOKEN")
    with TemporaryDirectory() as scratch:
        folder, api = export(name, scratch), HfApi()
        try:
            url = api.create_repo(repo_id, private=private or None, exist_ok=True)
            if private and api.model_info(url.repo_id).private is False:
                raise PermissionError("it exists already and is public, which --private rules out")
            name_in_card(folder, url.repo_id)
            api.upload_folder(
                repo_id=url.repo_id, folder_path=folder, commit_message="Upload model"
            )
        except Exception as error:  # the Hub's client passes on the errors of its HTTP library
            raise ModelError(
                f"the upload to {repo_id} failed ({first_line(error)}); "
                "check the name, the network and that the token may write there"
            ) from error
    return str(url)
