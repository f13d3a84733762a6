"""Dong et al.'s tweets: a line of text with `$T$`, a line with the target, and -1, 0 or 1."""

from collections.abc import Iterator
from typing import Any

from ...errors import DataError
from ..files import Source
from ..records import Entry

TARGET = "$T$"
POLARITIES = {"-1": "negative", "0": "neutral", "1": "positive"}


def twitter_entries(source: Source) -> Iterator[Entry]:
    """An entry for each three lines."""
    lines = list(source.lines())
    for first in range(0, len(lines), 3):
        place = source.place(lines[first][0])
        group = [line for _, line in lines[first : first + 3]]
        if len(group) < 3 or TARGET not in group[0]:  # every later record would be out of step
            raise DataError.at(place, f"expected a text with {TARGET}, its target, and -1, 0 or 1")
        yield place, group, None


def parse_tweet(lines: list[str]) -> dict[str, Any]:
    """A tweet has one label, so a target that recurs is one mention, at its first place."""
    template, target, label = lines
    if label.strip() not in POLARITIES:
        raise ValueError(f"the sentiment {label!r:.40} is none of {', '.join(POLARITIES)}")
    start, target = template.index(TARGET), target.strip()
    aspect = {"start": start, "end": start + len(target)}
    mention = {"aspect": aspect, "sentiment": POLARITIES[label.strip()]}
    return {"text": template.replace(TARGET, target), "mentions": [mention]}
