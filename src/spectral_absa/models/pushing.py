"""`model.push_to_hub` that leaves a repository which works: tokenizer and card included."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import HfApi
from transformers import AutoTokenizer

from .card import is_untouched, name_in_card, seal, write_card

logger = logging.getLogger(__name__)


class PushWithTokenizer:
    """Mix in before `PreTrainedModel`, whose own method sends no tokenizer and a blank card."""

    def push_to_hub(self: Any, repo_id: str, *, tokenizer: Any = None, **kwargs: Any) -> Any:
        """As in transformers. `tokenizer` defaults to the one beside the model or its encoder."""
        tokenizer = tokenizer or find_tokenizer(self.name_or_path, self.config.base_encoder)
        if tokenizer is None:
            raise ValueError("the model's tokenizer can't be found; pass it as tokenizer=...")
        api = HfApi(token=kwargs.get("token"))
        repo_id = open_repository(api, repo_id, kwargs.get("private")).repo_id
        revision = kwargs.get("revision")
        if revision and not revision.startswith("refs/") and not kwargs.get("create_pr"):
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder, max_shard_size=kwargs.get("max_shard_size") or "50GB")
            tokenizer.save_pretrained(folder)
            if not api.file_exists(repo_id, "README.md", revision=revision):
                write_card(self.config, Path(folder), title=repo_id.rpartition("/")[2])
            keys = "commit_message", "commit_description", "revision", "create_pr"
            return upload(
                api, repo_id, Path(folder), **{x: kwargs[x] for x in keys if kwargs.get(x)}
            )


def open_repository(api: HfApi, repo_id: str, private: bool | None) -> Any:
    """Create a repository, and return its address. One that exists keeps its visibility."""
    url = api.create_repo(repo_id, private=private, exist_ok=True)
    if private and api.model_info(url.repo_id).private is False:
        raise PermissionError(
            f"{url.repo_id} exists already and is public, which `private` rules out"
        )
    return url


def upload(api: HfApi, repo_id: str, folder: Path, **commit: Any) -> Any:
    """Send a folder in one commit. Its card replaces only one that is as we wrote it."""
    card, revision = folder / "README.md", commit.get("revision")
    if card.exists() and api.file_exists(repo_id, card.name, revision=revision):
        theirs = Path(api.hf_hub_download(repo_id, card.name, revision=revision))
        if not is_untouched(theirs.read_text("utf-8")):
            logger.warning("Keeping the edited card of %s; delete it there for a new one", repo_id)
            card.unlink()
    if card.exists():
        name_in_card(folder, repo_id)
        card.write_text(seal(card.read_text("utf-8")), "utf-8")
    commit = {"commit_message": "Upload model", **commit}
    return api.upload_folder(repo_id=repo_id, folder_path=folder, **commit)


def find_tokenizer(*sources: str | None) -> Any:
    """The first real tokenizer in these folders or repositories, or None."""
    for source in filter(None, sources):
        try:
            tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        except (OSError, ValueError):
            continue
        if len(tokenizer) > len(tokenizer.all_special_ids):
            return tokenizer
    return None
