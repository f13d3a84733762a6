"""A bundled name, a folder or a Hub id to a local folder."""

import json
import logging
from os import PathLike
from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)

from ..errors import ModelError, first_line
from .bundled import MODEL_FILES, ROUTES, bundled_checkpoint, bundled_names, cached_snapshot

logger = logging.getLogger(__name__)

ModelName = str | PathLike[str]


def find_checkpoint(name: ModelName, revision: str | None = None, token: str | None = None) -> Path:
    """The local folder of a model, fetched or merged first if need be."""
    path = Path(name).expanduser()
    if name in bundled_names():
        if (path / "config.json").exists():
            logger.warning("%r is the bundled model; for the folder, write ./%s", name, name)
        return bundled_checkpoint(str(name))
    if path.is_dir():
        return path
    if name in ROUTES:
        raise ModelError(
            f"{name!r} stands for two models; name one, such as 'triplets-multilingual'"
        )
    unknown = ModelError(
        f"there is no model {str(name)!r}; "
        f"give {', '.join(map(repr, bundled_names()))}, a folder, or a Hub id as owner/name"
    )
    if not isinstance(name, str) or name.count("/") != 1 or path.exists():
        raise unknown
    try:
        return _fetch(name, revision, token)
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


def _fetch(name: str, revision: str | None, token: str | None) -> Path:
    """A cached commit takes no request. A branch takes one, and the cache if that times out."""
    cached = cached_snapshot(name, revision) if revision else None
    if cached and cached.name == revision:
        return cached
    config = Path(hf_hub_download(name, "config.json", revision=revision, token=token))
    read_model_type(config, name)  # before the weights are fetched
    commit = config.parent.name  # given a branch, the next call would wait without a time limit
    files = [*MODEL_FILES, "README.md"]
    return Path(snapshot_download(name, revision=commit, token=token, allow_patterns=files))


def read_model_type(file: Path, name: ModelName) -> str:
    """Which of our models a config.json is for."""
    try:
        config = json.loads(file.read_text("utf-8-sig"))
        model_type = config["model_type"]
    except (OSError, ValueError, LookupError, TypeError):
        raise ModelError(f"{name} holds no finished model: it needs a valid config.json") from None
    if "format_version" not in config:
        raise ModelError(
            f"{name} is a {model_type!r} model, not one of spectral_absa's; "
            "to train one on it, use train `encoder`"
        )
    return model_type
