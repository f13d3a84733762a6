"""Records to the rows and batches that a `Trainer` needs."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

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
    IMPLIED_UNLABELLED,
    NO_SPAN,
    OPINION,
    UNKNOWN,
    Triplet,
    encode_implicit,
    encode_triplets,
    is_implicit,
    read_spans,
)
from ..models.text import Offsets
from .records import CONFLICT, Mention, Record, labels_implicit, labels_implied, parse_records

logger = logging.getLogger(__name__)


class Target(NamedTuple):
    """A label, with its terms as spans of the text."""

    aspect: Span | None
    opinion: Span | None
    sentiment: int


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


def finds_implied(config: AbsaConfig) -> bool:
    """Whether a model hears opinions that have no opinion word."""
    return getattr(config, "implied_opinions", False)


def table_targets(record: Record, config: PairTableTripletConfig) -> list[Target]:
    """What a record says, in the form of the model's task. An implied opinion has no span."""
    mentions = record["mentions"]
    stated = [None if m.get("opinion_implied") else m["opinion"] for m in mentions]
    if config.task == "triplets":
        return [
            Target(m["aspect"], opinion, label_index(m["sentiment"], config))
            for m, opinion in zip(mentions, stated, strict=True)
        ]
    unscored = {CONFLICT} - set(config.labels)
    labels = [
        ABSENT if m["sentiment"] in unscored else label_index(m["sentiment"], config)
        for m in mentions
    ]
    aspects = [Target(m["aspect"], None, x) for m, x in zip(mentions, labels, strict=True)]
    opinions = [*record["opinions"], *filter(None, stated)]
    return aspects + [Target(None, opinion, ABSENT) for opinion in opinions]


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
            labels = [targets[index][1] for index in indexes]
            yield {**features, **_style(record, config), "labels": labels}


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
    labelled = zip(records, labels_implicit(records), labels_implied(records), strict=True)
    for record, implicit_labelled, implied_labelled in labelled:
        inputs = table_inputs(record["text"])
        labels = _passage_labels(record, [passage for _, passage in inputs], config, lost)
        for (features, passage), triplets in zip(inputs, labels, strict=True):
            lost.update(["a term overlaps another"] * _untagged(triplets, len(passage.words)))
            if finds_implicit(config) and not implicit_labelled:
                triplets.append(IMPLICIT_UNLABELLED)
            if finds_implied(config) and not implied_labelled:
                triplets.append(IMPLIED_UNLABELLED)
            rows = [tuple(triplet) for triplet in triplets] or [(IGNORE,) * 5]
            yield {**features, **_style(record, config), "labels": rows}


def _style(record: Record, config: AbsaConfig) -> Features:
    if not getattr(config, "styles", None):
        return {}
    return {"style_ids": config.style_index(record.get("label_style"))}


def _passage_labels(
    record: Record, passages: list[Passage], config: PairTableTripletConfig, lost: Counter[str]
) -> list[list[Triplet]]:
    """Each passage's triplets. The words of a label that can't be learned are marked unknown."""
    labels: list[dict[Triplet, None]] = [{} for _ in passages]
    for target, mention in zip_longest(table_targets(record, config), record["mentions"]):
        obstacle = _obstacle(target, mention, config)
        if obstacle:
            places = []
        elif target.aspect or target.opinion:
            places = [_in_words(target, passage) for passage in passages]
        else:
            places = _verdicts(target, mention["opinion"], passages)
        if not any(place and place.sentiment != UNKNOWN for place in places):
            lost[obstacle or "the terms lie in different sentences"] += 1
        for triplets, passage, place in zip_longest(labels, passages, places):
            if place:
                triplets[place] = None
            elif not any(places):
                triplets |= dict.fromkeys(_unknown(target, passage, config))
    return [list(triplets) for triplets in labels]


def _obstacle(target: Target, mention: Mention, config: PairTableTripletConfig) -> str | None:
    """Why a model with this config can't learn a label."""
    if config.task == "aesc":
        is_implicit = target.aspect is None and target.opinion is None
        return "the aspect is implicit" if is_implicit else None
    if mention.get("opinion_implied"):
        remedy = "see the setting implied_opinions"
        return None if finds_implied(config) else f"the opinion is implied ({remedy})"
    if target.aspect is None and not finds_implicit(config):
        return "the aspect is implicit (see the setting implicit_aspects)"
    return None if target.opinion else "the mention has no opinion"


def _verdicts(target: Target, clause: Span, passages: list[Passage]) -> list[Triplet | None]:
    """A mention with neither term is its passage's verdict, unless it reaches over several."""
    under = (words_under(x.words[x.heading :], offsets(clause)) for x in passages)
    touched = [first < end for first, end in under]
    row = Triplet(*NO_SPAN, *NO_SPAN, target.sentiment) if sum(touched) == 1 else IMPLIED_UNLABELLED
    return [row if is_touched else None for is_touched in touched]


def _unknown(target: Target, passage: Passage, config: PairTableTripletConfig) -> list[Triplet]:
    """Rows that keep a lost label's words from being taught as plain ones."""
    terms = [target.aspect, target.opinion] if target.aspect else []
    places = (_in_words(Target(term, None, UNKNOWN), passage) for term in terms if term)
    rows = list(filter(None, places))
    return [*rows, IMPLIED_UNLABELLED] if rows and finds_implied(config) else rows


def _in_words(target: Target, passage: Passage) -> Triplet | None:
    bounds = []
    for span in target.aspect, target.opinion:
        first, end = words_under(passage.words, offsets(span)) if span else NO_SPAN
        if span and (first >= end or not passage.holds(_trimmed(span))):
            return None
        bounds += [first, end]
    return Triplet._make([*bounds, target.sentiment])


def _trimmed(span: Span) -> Offsets:
    start = span["end"] - len(span["text"].lstrip())
    return start, start + len(span["text"].strip())


def _untagged(triplets: list[Triplet], n: int) -> int:
    tags = encode_triplets(triplets, n)[0].tolist()
    aspects, opinions = ({NO_SPAN, *read_spans(tags, kind)} for kind in (ASPECT, OPINION))
    implicit = read_spans(encode_implicit(triplets, n).tolist(), IMPLICIT)

    def is_tagged(triplet: Triplet) -> bool:
        if is_implicit(triplet):
            return triplet.opinion in implicit
        return triplet.aspect in aspects and triplet.opinion in opinions

    return sum(not is_tagged(triplet) for triplet in triplets if triplet.sentiment != UNKNOWN)
