"""A task in Label Studio's JSON export.

A region whose label says "opinion" is an opinion, and any other is an aspect. A relation joins the
two, in either direction. The sentiment is the relation's label, else the aspect's label or choice,
else the opinion's, else the choice on the whole text. A choice on the whole text that no region
needs is an implied opinion on the whole.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...text.spans import find_term, read_offset
from ..tables.columns import find_text_column
from ..tables.rows import Row

ROLES = ("aspect", "opinion")
IMPLIED = "implied opinion"
REQUEST = "request (implied opinion)"

_ROLE_WORDS = re.compile(
    r"(?<![a-z])(aspect|target|feature|opinion|implied|term|word|phrase|expression|span)s?(?![a-z])",
    re.IGNORECASE,
)
_TOPIC_TAG = re.compile("topic|categor", re.IGNORECASE)


@dataclass
class Region:
    """A span, or with none the whole text, and what was chosen for it."""

    span: dict[str, Any] | None = None
    labels: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)

    def says(self, word: str) -> bool:
        """Whether a label has this word."""
        return any(word in label.casefold() for label in self.labels)


def is_task(cells: Mapping[str, Any]) -> bool:
    """Whether a row is a task of an export."""
    return isinstance(cells.get("data"), dict) and "annotations" in cells


def is_unannotated(task: Mapping[str, Any]) -> bool:
    """Whether nobody has annotated a task, or all have skipped it."""
    annotations = task.get("annotations")
    return isinstance(annotations, list) and all(map(_is_skipped, annotations))


def parse_task(task: Row, column: str | None = None) -> dict[str, Any]:
    """The raw record of an annotated task. `column` is the text's key."""
    done = [annotation for annotation in task.cells["annotations"] if not _is_skipped(annotation)]
    done = [annotation for annotation in done if annotation.get("ground_truth")] or done
    key = column and column.removeprefix("data.")
    text = task.cells["data"][find_text_column([task.cells["data"]], key, task.place)]
    first, *others = (_mentions(text, annotation["result"]) for annotation in done)
    if any(sorted(map(repr, other)) != sorted(map(repr, first)) for other in others):
        raise ValueError("its annotations disagree; mark one as ground truth, or delete the rest")
    unpaired = [mention["opinion"] for mention in first if mention["sentiment"] is None]
    mentions = [mention for mention in first if mention["sentiment"] is not None]
    question = task.cells["data"].get("question")
    return {"text": text, "question": question, "mentions": mentions, "opinions": unpaired}


def _is_skipped(annotation: Any) -> bool:
    return isinstance(annotation, dict) and any(map(annotation.get, ("was_cancelled", "skipped")))


def _mentions(text: str, results: list[dict[str, Any]]) -> list[dict[str, Any]]:
    regions, whole = _regions(text, results)
    opinions = {key for key, region in regions.items() if region.says("opinion")}
    pairs, joined = [], set()
    for relation in (result for result in results if result["type"] == "relation"):
        ends = relation["from_id"], relation["to_id"]
        aspect, opinion = sorted(ends, key=opinions.__contains__)
        if aspect not in regions or aspect in opinions or opinion not in opinions:
            raise ValueError("a relation must join an aspect and a region labelled 'opinion'")
        pairs.append((regions[aspect], regions[opinion], relation.get("labels") or []))
        joined |= set(ends)
    for key in (key for key in regions if key not in joined):
        pairs.append(
            (Region(), regions[key], []) if key in opinions else (regions[key], Region(), [])
        )

    mentions, whole_is_used = [], False
    for aspect, opinion, given in pairs:
        own = _sentiments(given) or _sentiments(aspect.labels) or _sentiments(opinion.labels)
        whole_is_used |= not own
        mentions.append(_mention(aspect, opinion, own or _sentiments(whole.labels), whole.topics))
    if _sentiments(whole.labels) and not whole_is_used:
        on_the_whole = _mention(Region(), Region(), _sentiments(whole.labels), whole.topics)
        mentions.append(on_the_whole | {"opinion_implied": True})
    return mentions


def _regions(text: str, results: list[dict[str, Any]]) -> tuple[dict[Any, Region], Region]:
    regions: dict[Any, Region] = {}
    whole = Region()
    for number, result in enumerate(results):
        value, region = result.get("value", {}), whole
        if "start" in value:
            region = regions.setdefault(result.get("id", number), Region(_span(text, value)))
        chosen = region.topics if _TOPIC_TAG.search(result.get("from_name", "")) else region.labels
        chosen.extend([*value.get("labels", []), *value.get("choices", [])])
    return regions, whole


def _mention(
    aspect: Region, opinion: Region, sentiments: list[str], topics: list[str]
) -> dict[str, Any]:
    if len(sentiments) > 1 or (aspect.span and not sentiments):
        term = (aspect.span or opinion.span or {"text": "the text"})["text"]
        raise ValueError(f"{term!r} needs one sentiment, but has {sentiments}")
    mention = {
        "aspect": aspect.span,
        "opinion": opinion.span,
        "opinion_implied": opinion.says("implied"),
    }
    topics = aspect.topics or opinion.topics or topics
    further: dict[str, Any] = {"topic": topics and topics[0], "more_topics": topics[1:]}
    further |= {"request": REQUEST in opinion.labels}
    sentiment = {"sentiment": sentiments[0] if sentiments else None}
    return mention | sentiment | {key: value for key, value in further.items() if value}


def _sentiments(labels: list[str]) -> list[str]:
    """What labels say beyond a region's role: nothing, if they are like "Aspect Term"."""
    rests = (
        _ROLE_WORDS.sub("", x).strip(" _-:/()") if _ROLE_WORDS.search(x) else x
        for x in labels
        if x != REQUEST
    )
    return list(filter(None, rests))


def _span(text: str, value: Mapping[str, Any]) -> dict[str, Any]:
    """Offsets may count UTF-16 units, as browsers do; the region's own text tells.

    That text is only a copy, with line breaks escaped and edges trimmed, so the offsets decide.
    """
    start, end = (read_offset(value, side) for side in ("start", "end"))
    quoted = str(value.get("text") or "").replace("\\n", "\n").split()
    if quoted and quoted != text[start:end].split():
        units = text.encode("utf-16-le", "surrogatepass")
        low, high = (len(units[: 2 * i].decode("utf-16-le", "replace")) for i in (start, end))
        places = (
            [(low, high)] if text[low:high].split() == quoted else find_term(text, " ".join(quoted))
        )
        start, end = min(places, key=lambda place: abs(place[0] - start), default=(start, end))
    return {"text": text[start:end], "start": start, "end": end}
