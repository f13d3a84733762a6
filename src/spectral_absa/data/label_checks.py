"""Slips in labelling that would pass for labels: a typo, and two sentiments on the same words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..pipelines.config import SENTIMENTS
from .records import Record

Placed = Sequence[tuple[str, Record]]


def typos(records: Placed) -> Iterator[str]:
    """A fault for each use of a rare label that is one slip away from a common one."""
    counts = Counter(m["sentiment"] for _, record in records for m in record["mentions"])

    def is_rare(label: str, beside: str) -> bool:
        if label.casefold() in SENTIMENTS:
            return False
        return beside.casefold() in SENTIMENTS or 4 * counts[label] <= counts[beside]

    meant = {x: y for x in counts for y in counts if is_rare(x, y) and _one_slip_apart(x, y)}
    for place, record in records:
        for label in sorted({m["sentiment"] for m in record["mentions"]} & meant.keys()):
            yield f"{place}: the label {label!r} looks like a typo of {meant[label]!r}; correct it"


def conflicts(records: Placed) -> Iterator[str]:
    """A fault for each set of terms that has two sentiments, within a record or across rows."""
    given: dict[Any, dict[str, str]] = defaultdict(dict)
    for place, record in records:
        for mention in record["mentions"]:
            terms = [span for span in (mention["aspect"], mention["opinion"]) if span]
            if terms and not mention.get("opinion_implied"):  # a clause may well hold both
                spans = tuple((span["text"], span["start"]) for span in terms)
                setting = mention.get("topic"), record.get("label_style"), record.get("question")
                key = record["text"], spans, *setting
                given[key].setdefault(mention["sentiment"], place)
    for (_, spans, *_), places in given.items():
        if len(places) > 1:
            (first, here), (second, there), *_ = places.items()
            words = " / ".join(text for text, _ in spans)
            yield f"{here}: {words!r:.60} is {first} here, and {second} at {there}; keep one"


def _one_slip_apart(one: str, other: str) -> bool:
    """One letter added, lost, changed or swapped with its neighbour. "1 star" isn't "2 star"."""
    one, other = one.casefold(), other.casefold()
    if len(other) < 4:
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    swapped = len(one) == 2 and one == other[::-1]
    return (one + other).isalpha() and (swapped or max(len(one), len(other)) == 1)
