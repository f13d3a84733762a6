"""Mentions counted by aspect, as records stream by."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.language import looks_foreign
from ..data.terms import WHOLE, merge_plurals, opinion_key, polarity, term_key

if TYPE_CHECKING:
    from .overview import Overview

FEW = 10
"""Fewer mentions than this are shown as uncertain."""


class Tally:
    """Counts of texts, errors and mentions. `table` gives them by aspect."""

    def __init__(self, records: Iterable[Mapping[str, Any]] = ()) -> None:
        self.texts = self.silent = self.foreign = self.errors = 0
        self.first_error: str | None = None
        self.overview: Overview | None = None
        """What to fix first, if the run looked for key points."""
        self.sentiments: dict[str, Counter[str]] = defaultdict(Counter)
        self.opinions: dict[str, Counter[str]] = defaultdict(Counter)
        for record in records:
            self.add(record)

    def add(self, record: Mapping[str, Any]) -> None:
        """Count one record."""
        self.texts += 1
        self.foreign += looks_foreign(record["text"])
        if record.get("error"):
            self.errors += 1
            self.first_error = self.first_error or str(record["error"])
        elif not record["mentions"]:
            self.silent += 1
        for mention in record["mentions"]:
            aspect = term_key(mention["aspect"]) or WHOLE
            self.sentiments[aspect][mention["sentiment"]] += 1
            if opinion := opinion_key(mention):
                self.opinions[aspect][opinion] += 1

    @property
    def labels(self) -> list[str]:
        """Those that occur, from positive to negative."""
        found = {label for counts in self.sentiments.values() for label in counts}
        return sorted(found, key=lambda label: (-polarity(label), label))

    def names(self) -> dict[str, str]:
        """For each spelling of an aspect, the name that it is counted under."""
        return merge_plurals({key: counts.total() for key, counts in self.sentiments.items()})

    def table(self) -> pd.DataFrame:
        """A row for each aspect, most mentioned first."""
        sentiments: dict[str, Counter[str]] = defaultdict(Counter)
        opinions: dict[str, Counter[str]] = defaultdict(Counter)
        for key, name in self.names().items():
            sentiments[name] += self.sentiments[key]
            opinions[name] += self.opinions[key]
        labels = self.labels
        rows: list[list[Any]] = [
            [
                name,
                counts.total(),
                *(counts[label] for label in labels),
                *(net_sentiment(counts) if any(map(polarity, labels)) else [math.nan] * 3),
                counts.total() < FEW,
                sorted(opinions[name], key=lambda word: (-opinions[name][word], word))[:5],
            ]
            for name, counts in sentiments.items()
        ]
        rows.sort(key=lambda row: (-row[1], row[0]))
        after = ["net", "net_low", "net_high", "uncertain", "opinions"]
        return pd.DataFrame(rows, columns=["aspect", "mentions", *labels, *after])


def net_sentiment(counts: Counter[str]) -> tuple[float, float, float]:
    """(positive - negative) / mentions, and its 95% interval.

    The interval is the normal one after adding one positive and one negative mention, which keeps
    it wide where a few mentions all agree.
    """
    total = counts.total()
    balance = sum(polarity(label) * count for label, count in counts.items())
    polar = sum(abs(polarity(label)) * count for label, count in counts.items())
    net, centre = balance / total, balance / (total + 2)
    margin = 1.96 * math.sqrt(((polar + 2) / (total + 2) - centre**2) / (total + 2))
    return net, max(-1, min(net, centre - margin)), min(1, max(net, centre + margin))
