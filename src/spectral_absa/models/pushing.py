"""`model.push_to_hub` that leaves a repository which works: tokenizer and card included."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import HfApi
from transformers import AutoTokenizer

from .card import name_in_card, write_card


class PushWithTokenizer:
    """Mix in before `PreTrainedModel`, whose own method sends no tokenizer and a blank card."""

    def push_to_hub(self: Any, repo_id: str, *, tokenizer: Any = None, **kwargs: Any) -> Any:
        """As in transformers. `tokenizer` defaults to the one beside the model or its encoder."""
        tokenizer = tokenizer or _find_tokenizer(self.name_or_path, self.config.base_encoder)
        api = HfApi(token=kwargs.get("token"))
        repo_id = api.create_repo(repo_id, private=kwargs.get("private"), exist_ok=True).repo_id
        revision, create_pr = kwargs.get("revision"), kwargs.get("create_pr")
        if revision and not revision.startswith("refs/") and not create_pr:
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder, max_shard_size=kwargs.get("max_shard_size") or "50GB")
            tokenizer.save_pretrained(folder)
            if not api.file_exists(repo_id, "README.md", revision=revision):
                write_card(self.config, Path(folder), title=repo_id.rpartition("/")[2])
                name_in_card(Path(folder), repo_id)
            return api.upload_folder(
                repo_id=repo_id,
                folder_path=folder,
                commit_message=kwargs.get("commit_message") or "Upload model",
                commit_description=kwargs.get("commit_description"),
                revision=revision,
                create_pr=create_pr,
            )


def _find_tokenizer(*sources: str | None) -> Any:
    for source in filter(None, sources):
        try:
            tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        except (OSError, ValueError):
            continue
        if len(tokenizer) > len(tokenizer.all_special_ids):
            return tokenizer
    raise ValueError("the model's tokenizer can't be found; call push_to_hub(..., tokenizer=...)")
