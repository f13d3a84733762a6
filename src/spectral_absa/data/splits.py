"""Joining data sets, and keeping training, dev and test sentences apart."""

import random
from collections.abc import Iterable, Sequence

from .records import Record, has_implicit


def sentence_key(text: str) -> str:
    """A text without case, spaces or punctuation, so that all its spellings compare equal."""
    return "".join(filter(str.isalnum, text.casefold()))


def without(records: Iterable[Record], held_out: Iterable[Record]) -> list[Record]:
    """The records whose text is not in `held_out`, in any spelling."""
    keys = {sentence_key(record["text"]) for record in held_out}
    return [record for record in records if sentence_key(record["text"]) not in keys]


def pool(sources: Iterable[Iterable[Record]]) -> list[Record]:
    """Join data sets. If only some of them label implicit aspects, the others' records say so."""
    parts = [list(source) for source in sources]
    labelled = [has_implicit(part) for part in parts]
    return [
        {**record, "implicit_unlabelled": True} if any(labelled) and not own else record
        for part, own in zip(parts, labelled, strict=True)
        for record in part
    ]


def cut_dev(
    records: Sequence[Record], share: float = 0.1, seed: int = 0
) -> tuple[list[Record], list[Record]]:
    """Split into training and dev records, so that no sentence is in both."""
    keys = sorted({sentence_key(record["text"]) for record in records})
    chosen = set(random.Random(seed).sample(keys, round(share * len(keys))))
    dev = [record for record in records if sentence_key(record["text"]) in chosen]
    return without(records, dev), dev
