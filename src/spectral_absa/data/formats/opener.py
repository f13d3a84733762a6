"""OpeNER's hotel reviews: a JSON array of `text` and `opinions`."""

from typing import Any

from ...text.spans import check_offsets


def parse_opener(item: dict[str, Any]) -> dict[str, Any]:
    """The raw record of an item."""
    mentions = [
        {
            "aspect": _span(item["text"], label["Target"]),
            "opinion": _span(item["text"], label["Polar_expression"]),
            "sentiment": label["Polarity"].lower(),
        }
        for label in item["opinions"]
    ]
    return {"text": item["text"], "mentions": mentions}


def _span(text: str, term: list[list[str]]) -> dict[str, int] | None:
    """A term in pieces reaches over all of them."""
    ends: list[int] = []
    for words, offsets in zip(*term, strict=True):
        start, _, end = offsets.partition(":")
        ends += check_offsets(text, {"text": words, "start": start, "end": end})
    return {"start": min(ends), "end": max(ends)} if ends else None
