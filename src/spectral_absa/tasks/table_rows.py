"""Labels in characters to the pair table's rows of words."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from ..data.records import Record, is_request, labels_implicit, labels_implied, labels_requests
from ..decoding.tagging import (
    ASPECT,
    IMPLICIT,
    IMPLICIT_TAGS,
    IMPLICIT_UNLABELLED,
    IMPLIED_UNLABELLED,
    NO_SPAN,
    OPINION,
    OPINIONS_UNLABELLED,
    TAGS,
    UNKNOWN,
    Triplet,
    is_implicit,
    read_spans,
)
from ..models.losses import PER_MILLE
from ..models.pair_table.configuration import PairTableTripletConfig
from ..models.pair_table.targets import encode_implicit, encode_triplets
from ..text.inputs import IGNORE, Features, TableInputs
from ..text.passages import Passage, words_under
from ..text.sentences import Offsets
from ..text.spans import Span
from .base import Defaults, offsets, style_of

TABLE_DEFAULTS = Defaults(
    batch_size=8,
    fewest_epochs=10,
    head_learning_rate=1e-3,
    best_by="f1",
    student={"num_layers": 1, "table_size": 64, "num_directions": 2}
    | {"use_char_lstm": False, "use_word_embeddings": False},
)


class Target(NamedTuple):
    """A label, with its terms as spans of the text."""

    aspect: Span | None
    opinion: Span | None
    sentiment: int
    clause: Span | None = None
    """What carries an implied opinion."""
    obstacle: str | None = None
    """Why the model can't learn it."""
    is_partial: bool = False
    """It may have an opinion word that its source doesn't mark."""


Targets = Callable[[Record, Any], list[Target]]


def character_rows(records: list[Any], targets: Targets, config: Any) -> list[list[list[int]]]:
    """Each record's labels as the metrics take them."""
    return [
        [[*offsets(x.aspect), *offsets(x.opinion), x.sentiment] for x in targets(record, config)]
        for record in records
    ]


def table_rows(
    records: list[Record], targets: Targets, tokenizer: Any, config: Any, lost: Counter[str]
) -> Iterator[Features]:
    """A labelled input for each passage."""
    table_inputs = TableInputs(tokenizer, config)
    labelled = labels_implicit(records), labels_implied(records), labels_requests(records)
    has_teacher = any("teacher_probabilities" in record for record in records)
    for record, implicit_labelled, implied_labelled, requests_labelled in zip(
        records, *labelled, strict=True
    ):
        inputs = table_inputs(record["text"], record.get("question"))
        if record.get("question") and not config.read_questions:
            lost["the question isn't read (see the setting read_questions)"] += 1
        requests = list(filter(is_request, record["mentions"]))
        if not config.requests and config.implied_opinions:
            lost.update(
                ["a request counts as a complaint (see the setting requests)"] * len(requests)
            )
        own = targets(record, config)
        labels = _passage_labels(own, [passage for _, passage in inputs], config, lost)
        is_partial = any(target.is_partial and not target.obstacle for target in own)
        soft_labels = record.get("teacher_probabilities", [])
        soft_labels = soft_labels if len(soft_labels) == len(inputs) else [{}] * len(inputs)
        for (features, passage), triplets, soft in zip(inputs, labels, soft_labels, strict=True):
            features |= _soft_labels(soft, len(passage.words), config) if has_teacher else {}
            if config.requests:
                known = requests if requests_labelled else None
                features["request_targets"] = _request_targets(passage, known, soft)
            lost.update(["a term overlaps another"] * _untagged(triplets, len(passage.words)))
            if is_partial:
                triplets.append(OPINIONS_UNLABELLED)
            if config.implicit_aspects and (is_partial or not implicit_labelled):
                triplets.append(IMPLICIT_UNLABELLED)
            if config.implied_opinions and not implied_labelled:
                triplets.append(IMPLIED_UNLABELLED)
            rows = [tuple(triplet) for triplet in triplets] or [(IGNORE,) * 5]
            yield {**features, **style_of(record, config), "labels": rows}


def _soft_labels(soft: dict[str, Any], words: int, config: PairTableTripletConfig) -> Features:
    """All 0 where the teacher gave none, or read other words than the student does."""
    if len(soft.get("tags", ())) != words:
        soft = {"tags": [[0] * (len(TAGS) + len(IMPLICIT_TAGS))] * words, "sentence": {}}
    present = (soft["sentence"].get(label) for label in config.labels)
    return {
        "teacher_probabilities": soft["tags"],
        "teacher_sentence_probabilities": [
            [0, 0] if x is None else [PER_MILLE - x, x] for x in present
        ],
    }


def _request_targets(
    passage: Passage, requests: list[Any] | None, soft: dict[str, Any]
) -> list[list[int]]:
    """For each word, the shares of lying outside a request and in one. Both are 0 if unknown."""
    if len(soft.get("requests", ())) == len(passage.words):
        return [[PER_MILLE - share, share] for share in soft["requests"]]
    if requests is None:
        return [[0, 0]] * len(passage.words)
    spans = (offsets(x[role]) for x in requests for role in ("aspect", "opinion") if x[role])
    inside = {word for span in spans for word in range(*words_under(passage.words, span))}
    return [[0, 1] if word in inside else [1, 0] for word in range(len(passage.words))]


def _passage_labels(
    targets: list[Target],
    passages: list[Passage],
    config: PairTableTripletConfig,
    lost: Counter[str],
) -> list[list[Triplet]]:
    """Each passage's triplets. The words of a label that can't be learned are marked unknown."""
    labels: list[dict[Triplet, None]] = [{} for _ in passages]
    for target in targets:
        if target.obstacle:
            places = []
        elif target.aspect or target.opinion:
            places = [_in_words(target, passage) for passage in passages]
        else:
            places = _sentence_labels(target, passages)
        if not any(place and place.sentiment != UNKNOWN for place in places):
            lost[target.obstacle or "the terms lie in different sentences"] += 1
        for triplets, passage, place in zip_longest(labels, passages, places):
            if place:
                triplets[place] = None
            elif not any(places):
                triplets |= dict.fromkeys(_unknown(target, passage, config))
    return [list(triplets) for triplets in labels]


def _sentence_labels(target: Target, passages: list[Passage]) -> list[Triplet | None]:
    """A mention with neither term labels its whole passage, unless it reaches over several."""
    under = (words_under(x.words[x.heading :], offsets(target.clause)) for x in passages)
    touched = [first < end for first, end in under]
    row = Triplet(*NO_SPAN, *NO_SPAN, target.sentiment) if sum(touched) == 1 else IMPLIED_UNLABELLED
    return [row if is_touched else None for is_touched in touched]


def _unknown(target: Target, passage: Passage, config: PairTableTripletConfig) -> list[Triplet]:
    """Rows that keep a lost label's words from being taught as plain ones."""
    terms = [target.aspect, target.opinion] if target.aspect else []
    places = (_in_words(Target(term, None, UNKNOWN), passage) for term in terms if term)
    rows = list(filter(None, places))
    return [*rows, IMPLIED_UNLABELLED] if rows and config.implied_opinions else rows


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
