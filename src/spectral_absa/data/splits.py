"""Joining data sets, and keeping training, dev and test sentences apart."""

import logging
import random
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from ..text.sentences import split_sentences
from ..text.spans import Span
from .records import FLAGS, Entry, Record, has_implicit, has_implied, has_requests, parse_record

logger = logging.getLogger(__name__)


def sentence_key(text: str) -> str:
    """A text without case, spaces or punctuation, so that all its spellings compare equal."""
    return "".join(filter(str.isalnum, text.casefold()))


def without(records: Iterable[Record], held_out: Iterable[Record]) -> list[Record]:
    """The records whose text is not in `held_out`, in any spelling."""
    keys = {sentence_key(record["text"]) for record in held_out}
    return [record for record in records if sentence_key(record["text"]) not in keys]


def by_sentence(records: Iterable[Record]) -> list[Record]:
    """A record for each sentence, so that `without` also finds a sentence inside a review.

    A label that reaches into another sentence is left out, and counted in a warning.
    """
    sentences, lost = [], 0
    for record in records:
        starts = [words[0].start for words in split_sentences(record["text"])]
        bounds = pairwise([0, *starts[1:], len(record["text"])])
        parts = [_part(record, start, end) for start, end in bounds]
        lost += _count_labels(record) - sum(map(_count_labels, parts))
        sentences += parts
    if lost:
        logger.warning("Left out %d labels that reach into another sentence", lost)
    return sentences


def pool(sources: Iterable[Iterable[Record]]) -> list[Record]:
    """Join data sets into one list of records.

    If only some of them label implicit aspects, implied opinions or requests, the others say so.
    """
    parts: list[list[Any]] = [list(source) for source in sources]
    for flag, has in zip(FLAGS, (has_implicit, has_implied, has_requests), strict=True):
        if any(map(has, parts)):
            parts = [part if has(part) else [{**x, flag: True} for x in part] for part in parts]
    return [record for part in parts for record in part]


def cut_dev(
    records: Sequence[Record], share: float = 0.1, seed: int = 0
) -> tuple[list[Record], list[Record]]:
    """Split into training and dev records, so that no sentence is in both."""
    keys = sorted({sentence_key(record["text"]) for record in records})
    chosen = set(random.Random(seed).sample(keys, round(share * len(keys))))
    dev = [record for record in records if sentence_key(record["text"]) in chosen]
    return without(records, dev), dev


def cut_reviews(reviews: Sequence[list[Entry]], seed: int = 0) -> dict[str, list[Entry]]:
    """Split a set that has no splits, whole reviews at a time: 80% train, 10% dev, 10% test."""
    order = random.Random(seed).sample(range(len(reviews)), len(reviews))
    tenth = len(reviews) // 10
    shares = {"dev": order[:tenth], "test": order[tenth : 2 * tenth], "train": order[2 * tenth :]}
    return {split: [x for i in sorted(own) for x in reviews[i]] for split, own in shares.items()}


def _part(record: Record, start: int, end: int) -> Record:
    def inside(*spans: Span | None) -> bool:
        ends = [span[side] for span in spans if span for side in ("start", "end")]
        return start <= min(ends, default=0) and max(ends, default=0) <= end

    def moved(span: Span | None) -> Span | None:
        return span and {**span, "start": span["start"] - start, "end": span["end"] - start}

    mentions, flags = [], {}
    for mention in record["mentions"]:
        aspect, opinion = mention["aspect"], mention["opinion"]
        if inside(aspect, opinion):
            mentions.append({**mention, "aspect": moved(aspect), "opinion": moved(opinion)})
        elif mention.get("opinion_implied") and not aspect:  # which sentence is meant?
            flags["implied_unlabelled"] = True
        elif mention.get("opinion_implied") and inside(aspect):
            mentions.append({**mention, "aspect": moved(aspect), "opinion": None})
    opinions = [moved(span) for span in record["opinions"] if inside(span)]
    part = {"text": record["text"][start:end], "mentions": mentions, "opinions": opinions}
    return parse_record({**record, **part, **flags})


def _count_labels(record: Record) -> int:
    return len(record["mentions"]) + len(record["opinions"])
