"""A model card, from a config and what is known of the training."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from .configuration import AbsaConfig

PLACEHOLDER = "path/to/this/model"
"""Stands for the model in the usage snippet, until a push gives it an id."""

_SEAL = re.compile(r"\n<!-- as uploaded: \w+ -->\n")
_EXAMPLE = '"The pizza was great but the waiter was rude."'


def write_card(
    config: AbsaConfig,
    folder: Path,
    *,
    title: str = "Aspect-based sentiment model",
    datasets: Sequence[str] = (),
    scores: Mapping[str, Mapping[str, float]] | None = None,
    licence: str = "unknown",
    details: str = "",
) -> None:
    """Write README.md into `folder`.

    Args:
        scores: For each "data set:split", the measured figures from 0 to 1.
        details: Markdown that follows the usage and the scores.
    """
    figures = [
        (*data.rpartition(":")[::2], metric, round(100 * value, 2))
        for data, metrics in (scores or {}).items()
        for metric, value in metrics.items()
    ]
    results: Any = [
        EvalResult(config.pipeline_tag, dataset_id(data), data, metric, value, dataset_split=split)
        for data, split, metric, value in figures
    ]
    metadata = ModelCardData(
        base_model=config.base_encoder,
        library_name="transformers",
        license=licence,
        datasets=list(map(dataset_id, datasets)) or None,
        pipeline_tag=config.pipeline_tag,
        tags=["aspect-based-sentiment-analysis", "spectral-absa"],
        model_name=title,
        eval_results=results or None,
    )
    asked = f'{{"text": {_EXAMPLE}, "aspects": ["waiter"]}}'
    sections = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {title}",
        f"This `spectral_absa` model {config.purpose}. "
        f"Its labels are {', '.join(config.labels)}. "
        "It carries its own code, and needs only transformers and torch.",
        "```python\nfrom transformers import pipeline\n\n"
        f'model = pipeline(model="{PLACEHOLDER}", trust_remote_code=True)\n'
        f"print(model({asked if config.task == 'aspects' else _EXAMPLE}))\n```",
    ]
    if figures:
        rows = ["| Data | Split | Metric | Percent |", "|---|---|---|---|"]
        rows += [f"| {' | '.join(map(str, figure))} |" for figure in figures]
        sections += ["## Scores", "\n".join(rows)]
    text = "\n\n".join([*sections, details]).rstrip() + "\n"
    (folder / "README.md").write_text(text, "utf-8")


def name_in_card(folder: Path, repo_id: str) -> None:
    """Point the usage snippet at the repository that `folder` is about to become."""
    card = folder / "README.md"
    card.write_text(card.read_text("utf-8").replace(PLACEHOLDER, repo_id), "utf-8")


def dataset_id(name: str) -> str:
    """A name as the Hub accepts it: ASCII letters, digits, "_", "-" and ".", after any owner."""
    if re.fullmatch(r"([\w-]+/)?[\w.-]+", name, re.ASCII):
        return name
    return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip("-.") or "own-data"


def seal(card: str) -> str:
    """The card with its own hash in a comment, by which a later push tells if it was edited."""
    card = _SEAL.sub("", card)
    return f"{card}\n<!-- as uploaded: {hashlib.sha256(card.encode()).hexdigest()[:16]} -->\n"


def is_untouched(card: str) -> bool:
    """Whether a card is as `seal` left it."""
    return card == seal(card)
