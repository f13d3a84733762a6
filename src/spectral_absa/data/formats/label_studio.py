"""A task in Label Studio's JSON export.

A region labelled "opinion" is an opinion, and any other is an aspect. A relation joins the two, in
either direction. The sentiment is the relation's label, else the aspect's label or choice, else
the opinion's choice.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...models.spans import read_offset
from ..tables.columns import find_text_column
from ..tables.rows import Row

ROLES = ("aspect", "opinion")


def is_task(cells: Mapping[str, Any]) -> bool:
    return isinstance(cells.get("data"), dict) and "annotations" in cells


def parse_task(task: Mapping[str, Any], place: str) -> dict[str, Any] | None:
    """The task's record, or None if nobody has annotated it."""
    try:
        done = [a for a in task["annotations"] if not (a.get("was_cancelled") or a.get("skipped"))]
        done = [a for a in done if a.get("ground_truth")] or done
        if not done:
            return None
        text = task["data"][find_text_column([Row(place, task["data"])], None, place)]
        first, *others = (_mentions(text, annotation["result"]) for annotation in done)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"this isn't a whole Label Studio task ({error!r}); export JSON") from None
    if any(sorted(map(repr, other)) != sorted(map(repr, first)) for other in others):
        raise ValueError("its annotations disagree; mark one as ground truth, or delete the rest")
    unpaired = [mention["opinion"] for mention in first if mention["sentiment"] is None]
    mentions = [mention for mention in first if mention["sentiment"] is not None]
    return {"text": text, "mentions": mentions, "opinions": unpaired}


def _mentions(text: str, results: list[dict[str, Any]]) -> list[dict[str, Any]]:
    spans = {}
    labels: dict[Any, list[str]] = defaultdict(list)
    for number, result in enumerate(results):
        if "start" in (value := result.get("value", {})):
            key = result.get("id", number)
            spans[key] = _span(text, value)
            labels[key] += [*value.get("labels", []), *value.get("choices", [])]
    opinions = {key for key in spans if "opinion" in map(str.casefold, labels[key])}

    def mention(aspect: Any, opinion: Any, given: list[str]) -> dict[str, Any]:
        candidates = (given, labels[aspect], labels[opinion])
        named = (
            [label for label in group if label.casefold() not in ROLES] for group in candidates
        )
        sentiments = next(filter(None, named), [None] if aspect is None else [])
        if len(sentiments) != 1:
            term = spans[opinion if aspect is None else aspect]["text"]
            raise ValueError(f"{term!r} needs one sentiment, but has {sentiments}")
        return {
            "aspect": spans.get(aspect),
            "opinion": spans.get(opinion),
            "sentiment": sentiments[0],
        }

    mentions, joined = [], set()
    for relation in (result for result in results if result["type"] == "relation"):
        aspect, opinion = sorted(
            (relation["from_id"], relation["to_id"]), key=opinions.__contains__
        )
        if aspect not in spans or aspect in opinions or opinion not in opinions:
            raise ValueError("a relation must join an aspect and a region labelled 'opinion'")
        mentions.append(mention(aspect, opinion, relation.get("labels") or []))
        joined |= {aspect, opinion}
    for key in (key for key in spans if key not in joined):
        mentions.append(mention(None, key, []) if key in opinions else mention(key, None, []))
    return mentions


def _span(text: str, value: Mapping[str, Any]) -> dict[str, Any]:
    """Offsets may count UTF-16 units, as browsers do; the region's own text tells."""
    start, end = (read_offset(value, side) for side in ("start", "end"))
    quoted = value.get("text")
    if quoted is not None and quoted != text[start:end]:
        units = text.encode("utf-16-le", "surrogatepass")
        low, high = (len(units[: 2 * i].decode("utf-16-le", "replace")) for i in (start, end))
        start, end = (low, high) if text[low:high] == quoted else (start, end)
    return {"text": text[start:end] if quoted is None else quoted, "start": start, "end": end}
