"""Whether two mentions are about the same thing, whatever the words marked."""

from collections.abc import Iterator, Sequence
from statistics import harmonic_mean
from typing import Any

from ..text.sentences import split_sentences


def on_the_same_thing(mention: Any, record: Any) -> Iterator[Any]:
    """The mentions of a labelled record that a predicted one may stand for.

    Two aspects must overlap. If only the label has none, the opinions must. A prediction with no
    aspect says only that its sentence has that sentiment.
    """
    place = None if mention["aspect"] else _sentence_of(mention["opinion"], record["text"])
    for label in record["mentions"]:
        if not mention["aspect"]:
            is_same = overlap(place, label["opinion"] or label["aspect"] or place)
        elif label["aspect"]:
            is_same = overlap(mention["aspect"], label["aspect"])
        else:
            is_same = overlap(mention["opinion"], label["opinion"])
        if is_same:
            yield label


def overlap_f1(found: Sequence[Any], gold: Sequence[Any]) -> float:
    """F1, where a mention is right if the other side says the same of the same thing."""
    precision, recall = _share_borne_out(found, gold), _share_borne_out(gold, found)
    return harmonic_mean([precision, recall])


def _share_borne_out(records: Sequence[Any], others: Sequence[Any]) -> float:
    hits = [
        mention["sentiment"] in (m["sentiment"] for m in on_the_same_thing(mention, other))
        for record, other in zip(records, others, strict=True)
        for mention in record["mentions"]
    ]
    return sum(hits) / max(len(hits), 1)


def _sentence_of(span: Any, text: str) -> Any:
    sentences = ({"start": x[0].start, "end": x[-1].end} for x in split_sentences(text))
    return next((sentence for sentence in sentences if overlap(sentence, span)), span)


def overlap(one: Any, other: Any) -> bool:
    """Whether two spans share a character. A missing one shares none."""
    return bool(one and other) and one["start"] < other["end"] and other["start"] < one["end"]
