"""Scoring a model as users run it: raw text through the pipeline, against the original gold."""

import logging
from collections.abc import Iterable
from copy import copy
from typing import Any

from torch import distributed
from tqdm.auto import tqdm

from ..data.collators import label_index, offsets, table_targets
from ..data.records import CONFLICT, Record, parse_records
from ..models.pipeline_base import PassagePipeline
from .metrics import AescMetric, SentimentMetric, TripletMetric

logger = logging.getLogger(__name__)


def evaluate_pipeline(pipeline: PassagePipeline, records: Iterable[Any]) -> dict[str, float]:
    """The scores of the model's task on labelled records, each from 0 to 1."""
    gold: list[Any] = parse_records(records)
    config = pipeline.model.config
    for role in ("aspect", "opinion") if config.task == "triplets" else ("aspect",):
        if not any(m[role] for record in gold for m in record["mentions"]):
            raise ValueError(f"the data has no {role}s, which scoring {config.task} needs")
        if lacking := sum(not m[role] for record in gold for m in record["mentions"]):
            logger.warning("scoring leaves out %d mentions that have no explicit %s", lacking, role)
        for record in gold:
            record["mentions"] = [m for m in record["mentions"] if m[role]]

    config = _with_labels_of(gold, config)
    found = _predict(pipeline, gold)
    if config.task == "aspects":
        return _score_aspects(found, gold, config)
    references = [_rows(record, config) for record in gold]
    predictions = [_rows({"opinions": [], **record}, config) for record in found]
    metric = AescMetric() if config.task == "aesc" else TripletMetric()
    return metric.compute(predictions=predictions, references=references)


def _with_labels_of(gold: list[Record], config: Any) -> Any:
    """A label that the model lacks is one that it always gets wrong."""
    labels = {m["sentiment"] for record in gold for m in record["mentions"]} - {CONFLICT}
    if labels.isdisjoint(config.labels):
        raise ValueError(f"the data has the labels {sorted(labels)}, the model {config.labels}")
    if unknown := sorted(labels - set(config.labels)):
        logger.warning("the model lacks the labels %s, which count against it", unknown)
        config = copy(config)
        config.id2label = dict(enumerate([*config.labels, *unknown]))
    return config


def _predict(pipeline: PassagePipeline, gold: list[Record]) -> list[Any]:
    """Each process of a distributed run takes its share of the texts, and all get every answer."""
    together = distributed.is_available() and distributed.is_initialized()
    rank, size = (distributed.get_rank(), distributed.get_world_size()) if together else (0, 1)
    share = gold[rank::size]
    progress = tqdm(pipeline.records(share), "Scoring", len(share), disable=bool(rank) or None)
    shares: list[Any] = [list(progress)] * size
    if together:
        distributed.all_gather_object(shares, shares[rank])
    return [shares[index % size][index // size] for index in range(len(gold))]


def _score_aspects(found: Iterable[Any], gold: list[Record], config: Any) -> dict[str, float]:
    predictions, references = [], []
    unscored = {CONFLICT} - set(config.labels)
    for answer, record in zip(found, gold, strict=True):
        sentiments = {offsets(m["aspect"]): m["sentiment"] for m in answer["mentions"]}
        for span, label in {(offsets(m["aspect"]), m["sentiment"]) for m in record["mentions"]}:
            if label not in unscored:
                predictions.append(label_index(sentiments[span], config))
                references.append(label_index(label, config))
    return SentimentMetric().compute(predictions=predictions, references=references)


def _rows(record: Any, config: Any) -> list[list[int]]:
    return [[*offsets(a), *offsets(o), label] for a, o, label in table_targets(record, config)]
