"""The model that a run starts from: a new head on an encoder, or a trained model adapted."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from huggingface_hub.errors import StrictDataclassError
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from ..data.records import Record
from ..errors import ModelError, first_line
from ..hub.checkpoints import ModelName, load_model
from ..models.pretrained import AbsaPreTrainedModel
from ..tasks import find_task
from .settings import Settings

logger = logging.getLogger(__name__)


class Start(NamedTuple):
    """A model that is ready to train."""

    model: AbsaPreTrainedModel
    tokenizer: PreTrainedTokenizerBase


def labels_in(records: Iterable[Record], task: str) -> list[str]:
    """The labels that a model for this task learns from the records, in order."""
    found = {m["sentiment"].casefold(): m["sentiment"] for x in records for m in x["mentions"]}
    labels = sorted(set(found.values()) - find_task(task).UNSCORED)
    return sorted(labels, key=int) if all(re.fullmatch(r"-?\d+", x) for x in labels) else labels


def start_from_encoder(name: str, task: str, labels: Sequence[str], settings: Settings) -> Start:
    """A new head on a pretrained encoder."""
    if len(labels) < 2:
        raise ValueError(
            f"the data has only the labels {labels}; name all in the setting labels=[...]"
        )
    settings = {**find_task(task).SETTINGS, **settings, "id2label": dict(enumerate(labels))}
    try:
        model = find_task(task).MODEL.from_encoder(name, **settings)
        return Start(model, AutoTokenizer.from_pretrained(name, trust_remote_code=False))
    except StrictDataclassError as error:
        raise _bad_setting(error) from None
    except OSError as error:
        cause = f"the encoder {name!r} can't be loaded; check its name and the network"
        raise ModelError(f"{cause} ({first_line(error):.150})") from error


def start_from_model(
    name: ModelName, task: str, labels: Sequence[str], settings: Settings, keep_labels: bool = True
) -> Start:
    """A trained model, adapted. With `keep_labels`, it keeps those that the data lacks."""
    model, tokenizer = load_model(name)
    for weight in model.parameters():  # Windows can't replace a file that is still mapped
        weight.data = weight.data.clone()
    if find_task(task).CONFIG is not find_task(model.config.task).CONFIG:
        raise ValueError(f"{name} is a model for {model.config.task}, not for {task}; see `task`")
    known = {label.casefold(): label for label in model.config.labels}
    labels = [known.get(label.casefold(), label) for label in labels]
    if (keep_labels or len(labels) < 2) and set(labels) < set(known.values()):
        lacking = sorted(set(known.values()) - set(labels))
        logger.warning(
            "The data has no %s; the model keeps it, but will give it less", ", ".join(lacking)
        )
        labels = model.config.labels
    if settings.get("implicit_aspects") is False:
        settings = {"implied_opinions": False, **settings}
    if settings.get("implied_opinions") is False:
        settings = {"requests": False, **settings}
    try:
        return Start(adapt(model, labels, **find_task(task).SETTINGS | settings), tokenizer)
    except StrictDataclassError as error:
        raise _bad_setting(error) from None


def adapt(
    model: AbsaPreTrainedModel, labels: Sequence[str], **settings: Any
) -> AbsaPreTrainedModel:
    """`model` with another label set or other settings, and every weight that still fits.

    A new label set gets a new output layer, in which a label that was there before keeps its row.

    Args:
        model: A trained model, which stays as it is.
        labels: The names of the sentiments.
        **settings: Fields of its config.

    Returns:
        A new model, or `model` itself if nothing changes.
    """
    old = model.config.labels
    labels = old if set(labels) == set(old) else list(labels)
    fields = model.config.to_dict()
    if all(fields.get(key) == value for key, value in settings.items()) and labels == old:
        return model
    config = type(model.config)(**fields | settings | {"id2label": dict(enumerate(labels))})
    adapted = type(model)(config)
    before, after = model.state_dict(), adapted.state_dict()

    kept_rows = {new: old.index(label) for new, label in enumerate(labels) if label in old}
    shift = find_task(config.task).OTHER_OUTPUTS
    shifted = {row: row for row in range(shift)}
    shifted |= {new + shift: row + shift for new, row in kept_rows.items()}
    outputs = {"head.classifier": shifted, "head.verdicts.classifier": kept_rows}
    styles, old_styles = config.styles or [], model.config.styles or []
    outputs["head.styles"] = {
        i: old_styles.index(x) for i, x in enumerate(styles) if x in old_styles
    }
    fresh = set()
    with torch.no_grad():
        for key, weight in after.items():
            known, rows = before.get(key), outputs.get(key.rpartition(".")[0])
            if known is not None and rows is None and known.shape == weight.shape:
                weight.copy_(known)
            elif known is not None and rows is not None and known.shape[1:] == weight.shape[1:]:
                weight[list(rows)] = known[list(rows.values())]
            else:
                fresh.add(key.split(".")[1])
    if labels != old:
        logger.warning("A new output layer for the labels %s; the other weights are kept", labels)
    if fresh:
        logger.warning("The new settings start parts of these afresh: %s", ", ".join(sorted(fresh)))
    return adapted.eval()


def _bad_setting(error: StrictDataclassError) -> ValueError:
    return ValueError(" ".join(str(error.__cause__ or error).split()))
