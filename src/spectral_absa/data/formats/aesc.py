"""The AESC sets: a folder of four parallel files, with a tag for each word."""

from pathlib import Path
from typing import Any

from ...decoding.tagging import read_spans
from ...errors import DataError
from ..files import open_source
from ..records import CONFLICT, Checked, collect_records
from .aste import SplitText

FILES = ("sentence.txt", "target.txt", "opinion.txt", "target_polarity.txt")
POLARITIES = {1: "positive", 2: "negative", 3: "neutral", 4: CONFLICT}

Line = tuple[str, str]


def read_aesc(folder: Path) -> Checked:
    """A record for each sentence."""
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        cause = f"a folder must be one split of an AESC set, but this one lacks {missing[0]}"
        raise DataError.at(folder, cause)
    columns = []
    for name in FILES:
        with open_source(folder / name) as source:
            columns.append([(source.place(number), line) for number, line in source.lines()])
        if len(columns[-1]) != len(columns[0]):
            cause = f"it has {len(columns[-1])} lines, but {FILES[0]} has {len(columns[0])}"
            raise DataError.at(source.name, cause)
    entries = ((lines[0][0], lines, None) for lines in zip(*columns, strict=True))
    return collect_records(entries, _parse_sentence)


def _parse_sentence(lines: list[Line]) -> dict[str, Any]:
    sentence, aspects, opinions, polarities = lines
    text = SplitText(sentence[1])
    n = len(text.words)
    labels, mentions = _tags(polarities, n, highest=4), []
    for first, end in read_spans(_tags(aspects, n), begin=1):
        if not labels[first]:  # only an aspect's first word counts: res15 has strays elsewhere
            raise DataError.at(polarities[0], f"the aspect at word {first + 1} has no polarity")
        mentions.append(
            {"aspect": text.span(first, end - 1), "sentiment": POLARITIES[labels[first]]}
        )
    spans = [text.span(first, end - 1) for first, end in read_spans(_tags(opinions, n), begin=1)]
    return {"text": text.text, "mentions": mentions, "opinions": spans}


def _tags(line: Line, n: int, highest: int = 2) -> list[int]:
    place, tags = line[0], line[1].split()
    if len(tags) != n or not set(tags) <= set(map(str, range(highest + 1))):
        raise DataError.at(place, f"expected a tag from 0 to {highest} for each of {n} words")
    return list(map(int, tags))
