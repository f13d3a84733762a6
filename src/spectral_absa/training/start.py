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
        settings = {"implicit_aspects": False, **settings}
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

    extra = 0 if config.task == "aspects" else 1  # the table's row for "not a pair"
    rows = [(extra + new, extra + old.index(x)) for new, x in enumerate(labels) if x in old]
    fresh = set()
    with torch.no_grad():
        for key, weight in after.items():
            is_output = key.startswith("head.classifier.")
            if key not in before or before[key].shape[is_output:] != weight.shape[is_output:]:
                fresh.add(key.split(".")[1])
            elif is_output:
                for new, kept in [(0, 0)] * extra + rows:
                    weight[new] = before[key][kept]
            else:
                weight.copy_(before[key])
    if labels != old:
        logger.warning("A new output layer for the labels %s; the other weights are kept", labels)
    if fresh:
        logger.warning("The new settings start parts of these afresh: %s", ", ".join(sorted(fresh)))
    return adapted.eval()


def _bad_setting(error: StrictDataclassError) -> ValueError:
    return ValueError(" ".join(str(error.__cause__ or error).split()))
