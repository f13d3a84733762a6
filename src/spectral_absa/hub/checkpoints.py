"""A bundled name, a folder or a Hub id to a model."""

from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from ..errors import ModelError, first_line
from ..models.pretrained import AbsaPreTrainedModel
from ..tasks import model_class_of
from .bundled import bundle_of
from .locating import ModelName, find_checkpoint, read_model_type


def load_model(
    name: ModelName, *, revision: str | None = None, token: str | None = None, **placement: Any
) -> tuple[AbsaPreTrainedModel, PreTrainedTokenizerBase]:
    """Open a trained model, without running any code that comes with it.

    Args:
        name: A bundled name, a folder, or a repository on the Hub.
        revision: A branch, tag or commit on the Hub.
        token: For a private or gated repository. By default, the one that you logged in with.
        **placement: `dtype`, by default float32, and `device_map`, as for `from_pretrained`.

    Returns:
        The model and its tokenizer.
    """
    folder = find_checkpoint(name, revision, token)
    try:
        return _open(folder, name, placement | {"dtype": placement.get("dtype") or torch.float32})
    except ModelError as error:
        if not bundle_of(folder):
            raise
        raise ModelError(f"a cached model is damaged; delete {folder}") from error


def _open(folder: Path, name: ModelName, placement: dict[str, Any]) -> tuple[Any, Any]:
    model_class = model_class_of(read_model_type(folder / "config.json", name))
    if not (folder / "tokenizer_config.json").exists():  # transformers would make up an empty one
        raise ModelError(f"{name} has no tokenizer; add it with tokenizer.save_pretrained()")
    try:
        model, report = model_class.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **placement
        )
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        raise ModelError(
            f"{name} can't be opened: {first_line(error.__cause__ or error)}"
        ) from error
    if missing := sorted(report["missing_keys"]):
        raise ModelError(f"{name} is incomplete: it lacks weights such as {missing[0]}")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"{name} has no vocabulary; add it with tokenizer.save_pretrained()")
    return model, tokenizer
