"""The model that a run starts from: a new head on an encoder, or a trained model adapted."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from ..data.records import CONFLICT, Record
from ..errors import ModelError, first_line
from ..hub.loading import ModelName, load_model
from ..models import PairTableTripletModel, RobertaForSpectralAspectClassification
from ..models.encoders import AbsaPreTrainedModel
from .settings import Settings

logger = logging.getLogger(__name__)

Start = tuple[AbsaPreTrainedModel, PreTrainedTokenizerBase]


def labels_in(records: Iterable[Record], task: str) -> list[str]:
    found = {mention["sentiment"] for record in records for mention in record["mentions"]}
    labels = sorted(found - {CONFLICT} if task == "aesc" else found)
    return sorted(labels, key=int) if all(re.fullmatch(r"-?\d+", x) for x in labels) else labels


def start_from_encoder(name: str, task: str, labels: Sequence[str], settings: Settings) -> Start:
    if len(labels) < 2:
        raise ValueError(f"the data has only the labels {labels}; name all with --set labels=[...]")
    settings = {**settings, "id2label": dict(enumerate(labels))}
    try:
        if task == "aspects":
            model = RobertaForSpectralAspectClassification.from_encoder(name, **settings)
        else:
            model = PairTableTripletModel.from_encoder(name, task=task, **settings)
        return model, AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except StrictDataclassError as error:
        raise _bad_setting(error) from None
    except OSError as error:
        cause = f"the encoder {name!r} can't be loaded; check its name and the network"
        raise ModelError(f"{cause} ({first_line(error):.150})") from error


def start_from_model(
    name: ModelName, task: str, labels: Sequence[str], settings: Settings
) -> Start:
    model, tokenizer = load_model(name)
    if (task == "aspects") != (model.config.task == "aspects"):
        raise ValueError(f"{name} is a model for {model.config.task}, not for {task}; see --task")
    if len(labels) < 2 and set(labels) <= set(model.config.labels):
        labels = model.config.labels
    if task != "aspects":
        settings = {**settings, "task": task}
    if task == "aesc":
        settings = {"implicit_aspects": False, "implied_opinions": False, **settings}
    if settings.get("implicit_aspects") is False:
        settings = {"implied_opinions": False, **settings}
    try:
        return adapt(model, labels, **settings), tokenizer
    except StrictDataclassError as error:
        raise _bad_setting(error) from None


def adapt(
    model: AbsaPreTrainedModel, labels: Sequence[str], **settings: Any
) -> AbsaPreTrainedModel:
    """`model` with another label set or other settings, and every weight that still fits.

    A new label set gets a new output layer, in which a label that was there before keeps its row.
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
    table_rows = {0: 0} | {new + 1: row + 1 for new, row in kept_rows.items()}  # 0 is "no pair"
    outputs = {
        "head.classifier": kept_rows if config.task == "aspects" else table_rows,
        "head.verdicts.classifier": kept_rows,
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
