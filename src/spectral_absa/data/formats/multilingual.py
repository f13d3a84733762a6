"""The formats of OpeNER, DimABSA and M-ABSA."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...text.spans import check_offsets
from ..files import Source
from ..records import Entry
from .quadruples import json_items, nearest_pair, places, quadruple, quoted_labels

NEUTRAL_VALENCE = 4.5, 5.5
"""Between these, on DimABSA's scale from 1 to 9."""


def opener_entries(source: Source) -> Iterator[Entry]:
    """OpeNER: a JSON array of `text` and `opinions`. A term in pieces reaches over all of them."""
    for place, item in json_items(source):
        yield place, partial(_opener_record, item)


def dimabsa_entries(source: Source) -> Iterator[Entry]:
    """DimABSA: JSON Lines of `Text` and `Quadruplet`, with a valence in place of a sentiment."""
    for number, line in source.lines():
        yield source.place(number), partial(_dimabsa_record, line)


def m_absa_entries(source: Source) -> Iterator[Entry]:
    """M-ABSA: `text####[[aspect, category, sentiment], ...]`, with no opinions or offsets."""
    for number, line in source.lines():
        yield source.place(number), partial(_m_absa_record, line)


def _opener_record(item: Any) -> dict[str, Any]:
    def span(term: Any) -> dict[str, int] | None:
        ends: list[int] = []
        for words, place in zip(*term, strict=True):
            start, _, end = place.partition(":")
            ends += check_offsets(item["text"], {"text": words, "start": start, "end": end})
        return {"start": min(ends), "end": max(ends)} if ends else None

    try:
        mentions = [
            {
                "aspect": span(label["Target"]),
                "opinion": span(label["Polar_expression"]),
                "sentiment": label["Polarity"].lower(),
            }
            for label in item["opinions"]
        ]
        return {"text": item["text"], "mentions": mentions}
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"this isn't a whole OpeNER item ({error!r})") from None


def _dimabsa_record(line: str) -> dict[str, Any]:
    try:
        item, mentions = json.loads(line), []
        for label in item["Quadruplet"]:
            aspect, opinion = nearest_pair(item["Text"], label["Aspect"], label["Opinion"])
            valence, (low, high) = float(label["VA"].partition("#")[0]), NEUTRAL_VALENCE
            sentiment = (
                "negative" if valence <= low else "positive" if valence >= high else "neutral"
            )
            mentions.append(quadruple(aspect, label["Category"], sentiment, opinion))
        return {"text": item["Text"], "mentions": mentions}
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"this isn't a whole DimABSA item ({error!r})") from None


def _m_absa_record(line: str) -> dict[str, Any]:
    text, labels = quoted_labels(line, "aspect", "category", "sentiment")
    mentions = [
        {"aspect": places(text, aspect)[0], "sentiment": sentiment, "topic": topic}
        for aspect, topic, sentiment in labels
    ]
    return {"text": text, "mentions": mentions}
