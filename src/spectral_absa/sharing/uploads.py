"""A model to the Hugging Face Hub."""

from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, get_token

from ..errors import ModelError, first_line
from ..hub.checkpoints import ModelName
from ..models.pushing import open_repository, upload
from .folders import export


def push(name: ModelName, repo_id: str, *, private: bool = False) -> str:
    """Upload what `export` writes, in one commit. A card that was edited on the Hub stays.

    Args:
        name: A bundled name, a folder, or a repository on the Hub.
        repo_id: Where to, as owner/name.
        private: Create it as private, and refuse one that exists and is public.

    Returns:
        The repository's address.
    """
    require_token()
    with TemporaryDirectory() as scratch:
        folder, api = export(name, scratch), HfApi()
        try:
            url = open_repository(api, repo_id, private or None)
            upload(api, url.repo_id, folder)
        except Exception as error:  # the Hub's client passes on the errors of its HTTP library
            said = getattr(error, "server_message", None)
            reason = f"{first_line(error)}: {said}" if said else str(error)
            raise ModelError(
                f"the upload to {repo_id} failed ({' '.join(reason.split()):.500}); "
                "check the name, the network and that the token may write there"
            ) from error
    return str(url)


def require_token() -> None:
    """Raise unless the user is logged in."""
    if not get_token():
        raise ModelError("pushing needs a Hugging Face token; run `hf auth login`, or set HF_TOKEN")
