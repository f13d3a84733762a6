"""A bundled name, a folder or a Hub id to a model."""

import json
import logging
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
    StrictDataclassError,
)
from safetensors import SafetensorError
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from ..cache import cache_root
from ..errors import ModelError, first_line
from ..models import MODEL_CLASSES
from ..models.encoders import AbsaPreTrainedModel
from .bundled import MODEL_FILES, bundled_checkpoint, bundled_names

logger = logging.getLogger(__name__)

ModelName = str | PathLike[str]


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
        return _open(folder, name, {"dtype": torch.float32, **placement})
    except ModelError as error:
        if folder.parent != cache_root():
            raise
        raise ModelError(f"the cached copy of {name} is damaged; delete {folder}") from error


def _open(folder: Path, name: ModelName, placement: dict[str, Any]) -> tuple[Any, Any]:
    model_class = _model_class(folder / "config.json", name)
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


def find_checkpoint(name: ModelName, revision: str | None = None, token: str | None = None) -> Path:
    """The local folder of a model, fetched or merged first if need be."""
    path = Path(name).expanduser()
    if name in bundled_names():
        if (path / "config.json").exists():
            logger.warning("%r is the bundled model; for the folder, write ./%s", name, name)
        return bundled_checkpoint(str(name))
    if path.is_dir():
        return path
    if name in ("auto", "aspects-auto"):
        raise ModelError(
            f"{name!r} stands for two models; name one, such as 'triplets-multilingual'"
        )
    unknown = ModelError(
        f"there is no model {str(name)!r}; "
        f"give {', '.join(map(repr, bundled_names()))}, a folder, or a Hub id as owner/name"
    )
    if not isinstance(name, str) or name.count("/") != 1 or path.exists():
        raise unknown
    access: dict[str, Any] = {"revision": revision, "token": token}
    try:
        _model_class(Path(hf_hub_download(name, "config.json", **access)), name)  # before the rest
        return Path(snapshot_download(name, allow_patterns=[*MODEL_FILES, "README.md"], **access))
    except GatedRepoError:
        raise ModelError(
            f"{name} is gated; ask for access on its page, then run `hf auth login` or set HF_TOKEN"
        ) from None
    except RepositoryNotFoundError:
        raise ModelError(
            f"{unknown}. If it is private, run `hf auth login` or set HF_TOKEN"
        ) from None
    except RevisionNotFoundError:
        raise ModelError(f"{name} has no revision {revision!r}") from None
    except (HFValidationError, RemoteEntryNotFoundError):
        raise unknown from None
    except ModelError:
        raise
    except Exception as error:  # the Hub's client passes on the errors of its HTTP library
        cause = "no connection" if isinstance(error, LocalEntryNotFoundError) else first_line(error)
        raise ModelError(
            f"{name} is no folder, and can't be fetched from the Hub ({cause}); "
            "check the name and the network"
        ) from error


def _model_class(config: Path, name: ModelName) -> Any:
    try:
        model_type = json.loads(config.read_text("utf-8-sig")).get("model_type")
    except (OSError, ValueError, AttributeError):
        raise ModelError(f"{name} holds no finished model: it needs a valid config.json") from None
    if model_type not in MODEL_CLASSES:
        raise ModelError(
            f"{name} is a {model_type!r} model, not one of spectral_absa's; "
            "to train one on it, use train `encoder`"
        )
    return MODEL_CLASSES[model_type]
