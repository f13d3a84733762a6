"""Records to the rows and batches that a `Trainer` needs."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from datasets import Dataset
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from ..models.configuration import AbsaConfig, PairTableTripletConfig
from ..models.inputs import IGNORE, Features, TableInputs, aspect_inputs, pad_batch
from ..models.passages import Passage, words_under
from ..models.spans import Span
from ..models.tagging import (
    ABSENT,
    ASPECT,
    IMPLICIT,
    IMPLICIT_UNLABELLED,
    NO_SPAN,
    OPINION,
    Triplet,
    encode_implicit,
    encode_triplets,
    is_implicit,
    read_spans,
)
from ..models.text import Offsets
from .records import CONFLICT, Record, labels_implicit, parse_records

logger = logging.getLogger(__name__)

Target = tuple[Span | None, Span | None, int]


@dataclass
class AbsaCollator:
    """Pads the rows of `encode_dataset` into a batch, for either model."""

    tokenizer: PreTrainedTokenizerBase

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        return pad_batch(rows, self.tokenizer.pad_token_id or 0)


def encode_dataset(
    records: Iterable[Any], tokenizer: PreTrainedTokenizerBase, config: AbsaConfig
) -> Dataset:
    """Labelled model inputs, a row for each sentence, for the model that has this `config`.

    Labels that the model can't learn from are counted in a warning.
    """
    lost: Counter[str] = Counter()
    encode = _aspect_rows if config.task == "aspects" else _table_rows
    rows = list(encode(parse_records(records), tokenizer, config, lost))
    for reason, count in lost.items():
        logger.warning("%d labels can't be learned: %s", count, reason)
    if not rows:
        raise ValueError("the data holds nothing that this model can learn from")
    return Dataset.from_list(rows)


def finds_implicit(config: AbsaConfig) -> bool:
    """A model that runs on its checkpoint's own, older code has no such setting."""
    return getattr(config, "implicit_aspects", False)


def label_index(sentiment: str, config: AbsaConfig) -> int:
    if sentiment not in config.labels:
        raise ValueError(f"the sentiment {sentiment!r} is not among the model's: {config.labels}")
    return config.labels.index(sentiment)


def table_targets(record: Record, config: PairTableTripletConfig) -> list[Target]:
    """What a record says, as (aspect, opinion, sentiment), in the form of the model's task."""
    mentions = record["mentions"]
    if config.task == "triplets":
        return [(m["aspect"], m["opinion"], label_index(m["sentiment"], config)) for m in mentions]
    unscored = {CONFLICT} - set(config.labels)
    aspects: list[Target] = [
        (
            m["aspect"],
            None,
            ABSENT if m["sentiment"] in unscored else label_index(m["sentiment"], config),
        )
        for m in mentions
    ]
    opinions = [*record["opinions"], *(m["opinion"] for m in mentions if m["opinion"])]
    return aspects + [(None, opinion, ABSENT) for opinion in opinions]


def offsets(span: Span | None) -> Offsets:
    return (span["start"], span["end"]) if span else NO_SPAN


def _aspect_rows(
    records: list[Record],
    tokenizer: PreTrainedTokenizerBase,
    config: AbsaConfig,
    lost: Counter[str],
) -> Iterator[Features]:
    for record in records:
        explicit = [m for m in record["mentions"] if m["aspect"]]
        lost.update(["the aspect is implicit"] * (len(record["mentions"]) - len(explicit)))
        targets = sorted(
            {(offsets(m["aspect"]), label_index(m["sentiment"], config)) for m in explicit}
        )
        spans = [span for span, _ in targets]
        for features, indexes in aspect_inputs(record["text"], spans, tokenizer, config):
            yield {**features, "labels": [targets[index][1] for index in indexes]}


def _table_rows(
    records: list[Record],
    tokenizer: PreTrainedTokenizerBase,
    config: PairTableTripletConfig,
    lost: Counter[str],
) -> Iterator[Features]:
    if config.task == "triplets" and not any(m["opinion"] for r in records for m in r["mentions"]):
        raise ValueError(
            "triplets need opinions, and the data has none; try --task aesc or aspects"
        )
    table_inputs = TableInputs(tokenizer, config)
    remedy = " (see the setting implicit_aspects)" if config.task == "triplets" else ""
    for record, labelled in zip(records, labels_implicit(records), strict=True):
        targets, inputs = table_targets(record, config), table_inputs(record["text"])
        labels: list[list[Triplet]] = [[] for _ in inputs]
        for target in targets:
            if target[0] is None and target[2] != ABSENT and not finds_implicit(config):
                lost[f"the aspect is implicit{remedy}"] += 1
                continue
            if target[1] is None and config.task == "triplets":
                lost["the mention has no opinion"] += 1
                continue
            places = [_in_words(target, passage) for _, passage in inputs]
            lost.update([] if any(places) else ["the terms lie in different sentences"])
            for triplets, triplet in zip(labels, places, strict=True):
                if triplet and triplet not in triplets:
                    triplets.append(triplet)
        for (features, passage), triplets in zip(inputs, labels, strict=True):
            lost.update(["a term overlaps another"] * _untagged(triplets, len(passage.words)))
            if finds_implicit(config) and not labelled:
                triplets.append(IMPLICIT_UNLABELLED)
            yield {**features, "labels": triplets or [(IGNORE,) * 5]}


def _in_words(target: Target, passage: Passage) -> Triplet | None:
    bounds = []
    for span in target[:2]:
        first, end = words_under(passage.words, offsets(span)) if span else NO_SPAN
        if span and (first >= end or not passage.holds(_trimmed(span))):
            return None
        bounds.append((first, end))
    return *bounds[0], *bounds[1], target[2]


def _trimmed(span: Span) -> Offsets:
    start = span["end"] - len(span["text"].lstrip())
    return start, start + len(span["text"].strip())


def _untagged(triplets: list[Triplet], n: int) -> int:
    tags = encode_triplets(triplets, n)[0].tolist()
    aspects, opinions = ({NO_SPAN, *read_spans(tags, kind)} for kind in (ASPECT, OPINION))
    implicit = read_spans(encode_implicit(triplets, n).tolist(), IMPLICIT)
    return sum(
        t[2:4] not in implicit if is_implicit(t) else t[:2] not in aspects or t[2:4] not in opinions
        for t in triplets
    )
