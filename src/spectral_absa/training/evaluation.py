"""Scoring a model as users run it: raw text through the pipeline, against the original gold."""

import logging
from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple

from torch import distributed
from tqdm.auto import tqdm

from ..data.collators import finds_implicit, label_index, offsets, table_targets
from ..data.records import CONFLICT, Record, labels_implicit, parse_records
from ..models.pipeline_base import PassagePipeline
from .metrics import AescMetric, SentimentMetric, TripletMetric

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """A predicted mention, and the gold sentiments of its terms: none, if those are wrong."""

    mention: dict[str, Any]
    gold: set[str]

    @property
    def is_right(self) -> bool:
        return self.mention["sentiment"] in self.gold


class Comparison:
    """A pipeline's answers on labelled records, beside the gold that they can be held to."""

    def __init__(self, pipeline: PassagePipeline, records: Iterable[Any]) -> None:
        self.gold: list[Any] = parse_records(records)
        config = pipeline.model.config
        wanted = pipeline._postprocess_params.get("implicit", True)
        implicit = wanted and finds_implicit(config)
        roles = ["aspect"] * (not implicit) + ["opinion"] * (config.task == "triplets")
        for role in roles:
            _keep_those_with(role, self.gold, config.task)
        self.config = _with_labels_of(self.gold, config)
        self.found = _predict(pipeline, self.gold)
        if implicit:
            _drop_unlabelled_implicit(self.found, self.gold)

    def scores(self) -> dict[str, float]:
        if self.config.task == "aspects":
            return _score_aspects(self.found, self.gold, self.config)
        references = [_rows(record, self.config) for record in self.gold]
        predictions = [_rows({"opinions": [], **record}, self.config) for record in self.found]
        metric = AescMetric() if self.config.task == "aesc" else TripletMetric()
        return metric.compute(predictions=predictions, references=references)

    def outcomes(self) -> list[Outcome]:
        roles = ["aspect", "opinion"] if self.config.task == "triplets" else ["aspect"]
        unscored, outcomes = {CONFLICT} - set(self.config.labels), []
        for answer, record in zip(self.found, self.gold, strict=True):
            for mention in answer["mentions"]:
                same = (m for m in record["mentions"] if all(m[r] == mention[r] for r in roles))
                outcomes.append(Outcome(mention, {m["sentiment"] for m in same}))
        return [outcome for outcome in outcomes if not outcome.gold & unscored]


def evaluate_pipeline(pipeline: PassagePipeline, records: Iterable[Any]) -> dict[str, float]:
    """The scores of the model's task on labelled records, each from 0 to 1."""
    return Comparison(pipeline, records).scores()


def _keep_those_with(role: str, gold: list[Any], task: str) -> None:
    if not any(m[role] for record in gold for m in record["mentions"]):
        raise ValueError(f"the data has no {role}s, which scoring {task} needs")
    if lacking := sum(not m[role] for record in gold for m in record["mentions"]):
        logger.warning("scoring leaves out %d mentions that have no explicit %s", lacking, role)
    for record in gold:
        record["mentions"] = [m for m in record["mentions"] if m[role]]


def _drop_unlabelled_implicit(found: list[Any], gold: list[Record]) -> None:
    dropped = 0
    for answer, labelled in zip(found, labels_implicit(gold), strict=True):
        if not labelled:
            dropped += sum(not m["aspect"] for m in answer["mentions"])
            answer["mentions"] = [m for m in answer["mentions"] if m["aspect"]]
    if dropped:
        logger.warning(
            "the data doesn't label implicit aspects, so scoring leaves out the %d found", dropped
        )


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
    if pipeline.model.config.task == "aspects" and pipeline._postprocess_params.get("min_score"):
        answers = pipeline.records(share, min_score=0)  # each aspect needs its answer
    else:
        answers = pipeline.records(share)
    progress = tqdm(answers, "Scoring", len(share), disable=bool(rank) or None)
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
