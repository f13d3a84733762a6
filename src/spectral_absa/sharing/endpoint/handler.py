"""Runs the model in this folder on Hugging Face's Inference Endpoints."""

from typing import Any

from transformers import pipeline


class EndpointHandler:
    """Takes `{"inputs": ..., "parameters": {...}}`, and gives what the pipeline gives."""

    def __init__(self, path: str = "") -> None:
        self.pipeline = pipeline(model=path, trust_remote_code=True)

    def __call__(self, data: dict[str, Any]) -> Any:
        """The answer to one request."""
        return self.pipeline(data["inputs"], **data.get("parameters") or {})
