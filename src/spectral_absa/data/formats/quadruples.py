"""Sets of (aspect, category, sentiment, opinion), in which either term may be NULL.

A NULL aspect is implicit, a NULL opinion is implied, and the category is read as a topic. Each
parser gives the raw record of one line or item.
"""

import re
from typing import Any

from ...text.spans import find_term
from .aste import SEPARATOR, SplitText, literal_labels, polarity

ACOS_LABEL = re.compile(r"(-?\d+),(-?\d+) (\S+) ([012]) (-?\d+),(-?\d+)")
_ACOS_SENTIMENTS = ("negative", "neutral", "positive")

NEUTRAL_VALENCE = 4.5, 5.5
"""Between these, on DimABSA's scale from 1 to 9."""


def quadruple(aspect: Any, topic: str, sentiment: str, opinion: Any) -> dict[str, Any]:
    """A raw mention."""
    mention = {"aspect": aspect, "opinion": opinion, "sentiment": sentiment, "topic": topic}
    return mention | {"opinion_implied": opinion is None}


def parse_acos(line: str) -> dict[str, Any]:
    """ACOS: words, then `first,end CATEGORY 0|1|2 first,end` after each tab."""
    sentence, *labels = line.rstrip().split("\t")
    text, mentions = SplitText(sentence), []
    for label in labels:
        if not (match := ACOS_LABEL.fullmatch(label.strip())):
            raise ValueError(f"expected 'first,end CATEGORY 0|1|2 first,end', not {label!r:.60}")
        aspect, opinion = (_words(text, int(match[i]), int(match[i + 1])) for i in (1, 5))
        mentions.append(quadruple(aspect, match[3], _ACOS_SENTIMENTS[int(match[4])], opinion))
    return {"text": sentence, "mentions": mentions}


def parse_memd(item: dict[str, Any]) -> dict[str, Any]:
    """MEMD: `raw_words` and `quadruples`, with word offsets."""
    text, mentions = SplitText(item["raw_words"]), []
    for label in item["quadruples"]:
        terms = label["aspect"], label["opinion"]
        aspect, opinion = (_words(text, term["from"], term["to"]) for term in terms)
        mentions.append(quadruple(aspect, label["category"], polarity(label["sentiment"]), opinion))
    return {"text": text.text, "mentions": mentions}


def parse_dimabsa(item: dict[str, Any]) -> dict[str, Any]:
    """DimABSA: `Text` and `Quadruplet`, with a valence in place of a sentiment."""
    mentions = []
    for label in item["Quadruplet"]:
        aspect, opinion = _nearest_pair(item["Text"], label["Aspect"], label["Opinion"])
        valence, (low, high) = float(label["VA"].partition("#")[0]), NEUTRAL_VALENCE
        sentiment = "negative" if valence <= low else "positive" if valence >= high else "neutral"
        mentions.append(quadruple(aspect, label["Category"], sentiment, opinion))
    return {"text": item["Text"], "mentions": mentions}


def parse_quoted(line: str) -> dict[str, Any]:
    """The phone set: `text####[[aspect, category, sentiment, opinion], ...]`, with no offsets.

    M-ABSA is the same without the opinions.
    """
    text, _, literal = line.rpartition(SEPARATOR)
    mentions = []
    for label in literal_labels(literal, "[aspect, category, sentiment] and any opinion", {3, 4}):
        term, topic, sentiment, *opinion_terms = map(str, label)
        if opinion_terms:
            aspect, opinion = _nearest_pair(text, term, opinion_terms[0])
            mentions.append(quadruple(aspect, topic, sentiment, opinion))
        else:
            aspect = _occurrences(text, term)[0]
            mentions.append({"aspect": aspect, "sentiment": sentiment, "topic": topic})
    return {"text": text, "mentions": mentions}


def _words(text: SplitText, first: int, end: int) -> dict[str, int] | None:
    """A few of the published labels have an empty range, for one word."""
    return None if first < 0 else text.span(first, max(first, end - 1))


def _nearest_pair(text: str, aspect: str, opinion: str) -> tuple[Any, Any]:
    """The spans of two quoted terms. Of several places, those nearest to each other are meant."""
    pairs = [(a, o) for a in _occurrences(text, aspect) for o in _occurrences(text, opinion)]
    return min(pairs, key=lambda pair: abs(pair[0]["start"] - pair[1]["start"]) if all(pair) else 0)


def _occurrences(text: str, term: str) -> list[Any]:
    if term == "NULL":
        return [None]
    found = find_term(text, term) or [match.span() for match in re.finditer(re.escape(term), text)]
    if not found:
        raise ValueError(f"{term!r} is not in the text")
    return [{"start": start, "end": end} for start, end in found]
