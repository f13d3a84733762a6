"""Scoring a model as users run it: raw text through the pipeline, against the original gold."""

import logging
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any

from torch import distributed
from tqdm.auto import tqdm

from ..data.records import (
    CONFLICT,
    Record,
    has_implied,
    has_requests,
    labels_implicit,
    labels_implied,
    parse_records,
)
from ..pipelines.analyzer import Analyzer
from ..pipelines.base import AbsaPipeline
from ..tasks import find_task
from ..tasks.base import Outcome, offsets
from .recall import recall_scores, request_scores
from .substance import on_the_same_thing, overlap_f1
from .topic_scores import topic_scores

logger = logging.getLogger(__name__)


class Comparison:
    """A model's answers on labelled records, beside the gold that they can be held to.

    Implicit aspects and implied opinions count only if the model finds them and the data has them.
    On data without opinions, a triplet model is held to its (aspect, sentiment) pairs.
    """

    def __init__(self, analyzer: Analyzer, records: Iterable[Any]) -> None:
        config, filters = analyzer.config, analyzer.filters
        implicit = config.implicit_aspects and filters.implicit
        implied = config.implied_opinions and filters.implied_opinions

        self.labelled = _in_spelling_of(config, parse_records(records))
        self.task = find_task(config.task)
        self.pairs_only = "opinion" in self.task.TERMS and not _has_terms(config, self.labelled)
        if self.pairs_only:
            logger.warning("the data has no opinions, so scoring is of aspects and sentiments")
            self.task, implicit, implied = find_task("aesc"), False, False
        self.topics, self.finds_aspects = analyzer.topics, analyzer.processor.finds_aspects
        self.gold: list[Any] = self.labelled
        if not implicit:
            self.gold = _only_with(self.gold, "aspect", config.task)
        if "opinion" in self.task.TERMS:
            self.gold = _only_with(self.gold, "opinion", config.task)
            if not implied and has_implied(self.gold):
                logger.warning("scoring leaves out the mentions whose opinion is implied")
                self.gold = [_keeping(record, _is_stated) for record in self.gold]
        self.config = _with_labels_of(self.gold, config)

        self.found = self.answers = predict(analyzer, self.gold)
        if self.pairs_only:
            self.found = [_keeping(answer, _has_aspect) for answer in self.answers]
        if implied:
            self._drop_unlabelled("implied opinions", labels_implied(self.gold), _is_stated)
        if implicit:
            self._drop_unlabelled("implicit aspects", labels_implicit(self.gold), _has_aspect)

    def scores(self) -> dict[str, float]:
        """The task's scores, and those of recall by text and of topics where the data allows."""
        scores = self.task.score(self.found, self.gold, self.config)
        if self.pairs_only:
            del scores["opinion_f1"]
        if "opinion" in self.task.TERMS and has_implied(self.gold):
            scores["overlap_f1"] = overlap_f1(self.found, self.gold)
        if self.pairs_only or (self.finds_aspects and has_implied(self.labelled)):
            scores |= recall_scores(self.answers, self.labelled)
        if self.finds_aspects and has_requests(self.labelled):
            scores |= request_scores(self.answers, self.labelled)
        return scores | (
            topic_scores(self.topics, self.answers, self.labelled) if self.topics else {}
        )

    def outcomes(self) -> list[Outcome]:
        """Each predicted mention, with the gold sentiments of what its score is about."""
        unscored, outcomes = {CONFLICT} - set(self.config.labels), []
        is_exact = self.config.exact_scores
        matching = self._with_same_terms if is_exact else on_the_same_thing
        for answer, record in zip(
            self.found, self.gold if is_exact else self.labelled, strict=True
        ):
            for mention in answer["mentions"]:
                same = matching(mention, record)
                outcomes.append(Outcome(mention, {m["sentiment"] for m in same}))
        return [outcome for outcome in outcomes if not outcome.gold & unscored]

    def terms(self, mention: Any) -> tuple[tuple[int, int], ...]:
        """The offsets that must match. An implied opinion has none."""
        spans = mention if _is_stated(mention) else {**mention, "opinion": None}
        return tuple(offsets(spans[role]) for role in self.task.TERMS)

    def _with_same_terms(self, mention: Any, record: Any) -> Iterator[Any]:
        return (m for m in record["mentions"] if self.terms(m) == self.terms(mention))

    def _drop_unlabelled(
        self, kind: str, labelled: list[bool], keep: Callable[[Any], bool]
    ) -> None:
        before = _count(self.found)
        pairs = zip(self.found, labelled, strict=True)
        self.found = [answer if has_kind else _keeping(answer, keep) for answer, has_kind in pairs]
        if dropped := before - _count(self.found):
            logger.warning(
                "the data doesn't label %s, so scoring leaves out the %d found", kind, dropped
            )


def evaluate_pipeline(
    pipeline: AbsaPipeline | Analyzer, records: Iterable[Any]
) -> dict[str, float]:
    """Score a model from raw text, as users run it.

    Args:
        pipeline: What `load` gives, or an `Analyzer`. If it has topics, they are scored too.
        records: Labelled records, such as `read_dataset` gives.

    Returns:
        The scores of the model's task by name, each from 0 to 1.
    """
    gold, analyzer = parse_records(records), getattr(pipeline, "analyzer", pipeline)
    if analyzer.topics and not _has_terms(analyzer.config, gold):
        return topic_scores(analyzer.topics, predict(analyzer, gold), gold)
    return Comparison(analyzer, gold).scores()


def _has_terms(config: Any, gold: list[Any]) -> bool:
    """Whether the data has the spans by which this model is scored. Category sets have none."""
    last_term = find_task(config.task).TERMS[-1]
    return any(mention[last_term] for record in gold for mention in record["mentions"])


def _is_stated(mention: Any) -> bool:
    return not mention.get("opinion_implied")


def _has_aspect(mention: Any) -> bool:
    return bool(mention["aspect"])


def _keeping(record: Any, keep: Callable[[Any], Any]) -> Any:
    return {**record, "mentions": list(filter(keep, record["mentions"]))}


def _count(records: list[Any]) -> int:
    return sum(len(record["mentions"]) for record in records)


def _only_with(gold: list[Any], role: str, task: str) -> list[Any]:
    kept = [_keeping(record, lambda mention: mention[role]) for record in gold]
    if not _count(kept):
        raise ValueError(f"the data has no {role}s, which scoring {task} needs")
    if lacking := _count(gold) - _count(kept):
        logger.warning("scoring leaves out %d mentions that have no explicit %s", lacking, role)
    return kept


def _in_spelling_of(config: Any, records: list[Record]) -> list[Any]:
    spellings = {label.casefold(): label for label in config.labels}

    def respelled(mention: Any) -> Any:
        label = mention["sentiment"]
        return mention | {"sentiment": spellings.get(label.casefold(), label)}

    return [{**record, "mentions": list(map(respelled, record["mentions"]))} for record in records]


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


def predict(analyzer: Analyzer, gold: list[Any]) -> list[Any]:
    """The model's records. In a distributed run each process takes a share, and all get all."""
    together = distributed.is_available() and distributed.is_initialized()
    rank, size = (distributed.get_rank(), distributed.get_world_size()) if together else (0, 1)
    share = gold[rank::size]
    # A classifier is scored on every aspect, however unsure it is.
    answers = analyzer.records(share, min_score=None if analyzer.processor.finds_aspects else 0)
    progress = tqdm(answers, "Scoring", len(share), disable=bool(rank) or None)
    shares: list[Any] = [list(progress)] * size
    if together:
        distributed.all_gather_object(shares, shares[rank])
    return [shares[index % size][index // size] for index in range(len(gold))]
