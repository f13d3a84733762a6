"""Sets of (aspect, category, sentiment, opinion), in which either term may be NULL.

A NULL aspect is implicit, a NULL opinion is implied, and the category is read as a topic.
"""

import ast
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...errors import DataError
from ...text.spans import find_term
from ..files import Source
from ..records import Entry
from .aste import SEPARATOR, SplitText, polarity

ACOS_LABEL = re.compile(r"(-?\d+),(-?\d+) (\S+) ([012]) (-?\d+),(-?\d+)")
_ACOS_SENTIMENTS = ("negative", "neutral", "positive")


def quadruple(aspect: Any, topic: str, sentiment: str, opinion: Any) -> dict[str, Any]:
    """A raw mention."""
    mention = {"aspect": aspect, "opinion": opinion, "sentiment": sentiment, "topic": topic}
    return mention | {"opinion_implied": opinion is None}


def acos_entries(source: Source) -> Iterator[Entry]:
    """ACOS: words, then `first,end CATEGORY 0|1|2 first,end` after each tab."""
    for number, line in source.lines():
        yield source.place(number), partial(_acos_record, line)


def memd_entries(source: Source) -> Iterator[Entry]:
    """MEMD: a JSON array of `raw_words` and `quadruples`."""
    for place, item in json_items(source):
        yield place, partial(_memd_record, item)


def json_items(source: Source) -> Iterator[Entry]:
    """The items of a file that is one JSON array, each with its place."""
    try:
        items = json.loads("".join(source.pieces(2**16)))
    except json.JSONDecodeError as error:
        raise DataError.at(source.place(error.lineno), f"not valid JSON ({error.msg})") from None
    for number, item in enumerate(items, start=1):
        yield source.place(number, "item"), item


def quoted_entries(source: Source) -> Iterator[Entry]:
    """The phone set: `text####[[aspect, category, sentiment, opinion], ...]`, with no offsets."""
    for number, line in source.lines():
        yield source.place(number), partial(_quoted_record, line)


def _acos_record(line: str) -> dict[str, Any]:
    sentence, *labels = line.rstrip().split("\t")
    text, mentions = SplitText(sentence), []
    for label in labels:
        if not (match := ACOS_LABEL.fullmatch(label.strip())):
            raise ValueError(f"expected 'first,end CATEGORY 0|1|2 first,end', not {label!r:.60}")
        aspect, opinion = (_words(text, int(match[i]), int(match[i + 1])) for i in (1, 5))
        mentions.append(quadruple(aspect, match[3], _ACOS_SENTIMENTS[int(match[4])], opinion))
    return {"text": sentence, "mentions": mentions}


def _memd_record(item: Any) -> dict[str, Any]:
    try:
        text, mentions = SplitText(item["raw_words"]), []
        for label in item["quadruples"]:
            terms = label["aspect"], label["opinion"]
            aspect, opinion = (_words(text, term["from"], term["to"]) for term in terms)
            sentiment = polarity(label["sentiment"])
            mentions.append(quadruple(aspect, label["category"], sentiment, opinion))
    except (KeyError, TypeError) as error:
        raise ValueError(f"this isn't a whole MEMD item ({error!r})") from None
    return {"text": text.text, "mentions": mentions}


def quoted_labels(line: str, *fields: str) -> tuple[str, list[list[str]]]:
    """The parts of `text####[[...], ...]`, in which each inner list has these fields."""
    text, _, listed = line.rpartition(SEPARATOR)
    try:
        labels = [zip(fields, label, strict=True) for label in ast.literal_eval(listed)]
        return text, [[str(value) for _, value in label] for label in labels]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"{listed:.60} is no list of [{', '.join(fields)}]") from None


def _quoted_record(line: str) -> dict[str, Any]:
    text, labels = quoted_labels(line, "aspect", "category", "sentiment", "opinion")
    mentions = []
    for aspect, topic, sentiment, opinion in labels:
        a, o = nearest_pair(text, aspect, opinion)
        mentions.append(quadruple(a, topic, sentiment, o))
    return {"text": text, "mentions": mentions}


def _words(text: SplitText, first: int, end: int) -> dict[str, int] | None:
    """A few of the published labels have an empty range, for one word."""
    return None if first < 0 else text.span(first, max(first, end - 1))


def nearest_pair(text: str, aspect: str, opinion: str) -> tuple[Any, Any]:
    """The spans of two quoted terms. Of several places, those nearest to each other are meant."""
    pairs = [(a, o) for a in places(text, aspect) for o in places(text, opinion)]
    return min(pairs, key=lambda pair: abs(pair[0]["start"] - pair[1]["start"]) if all(pair) else 0)


def places(text: str, term: str) -> list[Any]:
    """Where a quoted term may be."""
    if term == "NULL":
        return [None]
    found = find_term(text, term) or [match.span() for match in re.finditer(re.escape(term), text)]
    if not found:
        raise ValueError(f"{term!r} is not in the text")
    return [{"start": start, "end": end} for start, end in found]
