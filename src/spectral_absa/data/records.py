"""The one record format, shared by training data and predictions."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from ..errors import DataError
from ..text.spans import Span, locate, make_span, text_order
from .spellings import unify_spellings

OWN_KEYS = ("text", "mentions", "opinions", "error")
"""Any other key of a record is one of the user's own columns."""

UPDATE = "added_by_update"
"""The column in which an update numbers the rows that it adds: 1 for the first, and so on."""

MENTION_KEYS = ("aspect", "opinion", "sentiment", "score", "scores")
"""Any other key of a mention, ours or the user's, is carried along as it is."""

FLAGS = ("implicit_unlabelled", "implied_unlabelled", "requests_unlabelled")

CONFLICT = "conflict"
"""SemEval's label for mixed feelings about an aspect. The benchmarks don't score it."""

Entry = tuple[str, Any, str | None]
"""A place in a file, the line or item there, and why it couldn't be read, if so. A `Row` is one."""

Parser = Callable[[Any], Any]
"""From an entry's line or item to a raw record, which `parse_record` is yet to check."""


class Mention(TypedDict):
    """One thing that a text says. See docs/pipelines.md."""

    aspect: Span | None
    opinion: Span | None
    sentiment: str
    opinion_implied: NotRequired[bool]
    """There is no opinion word, and `opinion` is the clause or sentence that carries it."""
    request: NotRequired[bool]
    """It is a wish or a suggestion."""
    topic: NotRequired[str | None]
    key_point: NotRequired[str | None]
    more_topics: NotRequired[list[str]]
    """Further topics under which a benchmark lists the same words."""


class Record(TypedDict):
    """A text and its labels."""

    text: str
    mentions: list[Mention]
    opinions: list[Span]
    implicit_unlabelled: NotRequired[bool]
    """The record's source doesn't label implicit aspects, so it may hold some unmarked."""
    implied_unlabelled: NotRequired[bool]
    """Likewise for implied opinions."""
    requests_unlabelled: NotRequired[bool]
    """Likewise for requests."""
    question: NotRequired[str]
    """What the text answers."""
    label_style: NotRequired[str]
    """Which of a model's `styles` the labels follow."""
    teacher_probabilities: NotRequired[list[dict[str, Any]]]
    """A teacher's probabilities, for a student to learn from."""


class Checked(list[Record]):
    """Records that have been through `parse_record`, and needn't go through it again."""


def update_number(record: Mapping[str, Any]) -> int:
    """That of the update which added a row, or 0. A spreadsheet may show 2 as "2.0"."""
    digits = re.match(r"\d+", str(record.get(UPDATE)).strip())
    return int(digits[0]) if digits else 0


def has_implicit(records: Iterable[Record]) -> bool:
    """Whether any opinion is on no named aspect."""
    return any(m["opinion"] and not m["aspect"] for record in records for m in record["mentions"])


def has_implied(records: Iterable[Record]) -> bool:
    """Whether any mention has no opinion word."""
    return any(m.get("opinion_implied") for record in records for m in record["mentions"])


def is_request(mention: Mapping[str, Any]) -> bool:
    """Whether a mention is marked as one, and hasn't been corrected to another sentiment."""
    return mention.get("request") is True and mention["sentiment"].casefold() == "negative"


def has_requests(records: Iterable[Record]) -> bool:
    """Whether any mention is a request."""
    return any(is_request(m) for record in records for m in record["mentions"])


def labels_implicit(records: Sequence[Record]) -> list[bool]:
    """For each record, whether an implicit aspect in it would have been marked."""
    labelled = has_implicit(records)
    return [labelled and not record.get("implicit_unlabelled") for record in records]


def labels_implied(records: Sequence[Record]) -> list[bool]:
    """For each record, whether an implied opinion in it would have been marked."""
    labelled = has_implied(records)
    return [labelled and not record.get("implied_unlabelled") for record in records]


def labels_requests(records: Sequence[Record]) -> list[bool]:
    """For each record, whether a request in it would have been marked."""
    labelled = has_requests(records)
    return [labelled and not record.get("requests_unlabelled") for record in records]


def parse_record(raw: object) -> Record:
    """Check a labelled record, give its spans offsets and put its mentions in text order."""
    if not isinstance(raw, Mapping):
        raise ValueError(f"a record is an object with 'text' and 'mentions', not {raw!r:.40}")
    text = raw.get("text")
    if not isinstance(text, str):
        raise ValueError(f"a record needs a string 'text'; its keys are {list(raw)}")
    if not isinstance(raw.get("mentions"), list):
        raise ValueError("a labelled record needs a list 'mentions'; write [] if it has none")
    if raw.get("error"):
        raise ValueError(f"the record is marked as failed ({raw['error']}); drop its 'error'")
    opinions = raw.get("opinions") or []
    if not isinstance(opinions, list):
        raise ValueError(f"'opinions' must be a list of spans, not {opinions!r:.40}")
    record: Any = {
        "text": text,
        "mentions": sorted((_mention(text, m) for m in raw["mentions"]), key=text_order),
        "opinions": [_span(text, span) for span in opinions],
    }
    record |= {flag: True for flag in FLAGS if _flag(raw, flag)}
    if isinstance(question := raw.get("question"), str) and question.strip():
        record["question"] = question
    if isinstance(soft_labels := raw.get("teacher_probabilities"), list):
        record["teacher_probabilities"] = soft_labels
    return record | ({"label_style": str(raw["label_style"])} if raw.get("label_style") else {})


def parse_records(rows: Iterable[Any]) -> Checked:
    """Check labelled records, as `parse_record` does each."""
    if isinstance(rows, Checked):
        return rows
    return collect_records((f"record {n}", row, None) for n, row in enumerate(rows, start=1))


def collect_records(entries: Iterable[Entry], parse: Parser | None = None) -> Checked:
    """Check every entry before raising, so that one message lists all the faults."""
    return Checked(record for _, record in placed_records(entries, parse))


def placed_records(
    entries: Iterable[Entry], parse: Parser | None = None
) -> list[tuple[str, Record]]:
    """As `collect_records`, with each record's place."""
    placed, faults = [], []
    for place, item, unreadable in entries:
        try:
            if unreadable:
                raise ValueError(unreadable)
            record = parse_record(parse(item) if parse else item)
            if re.search("[\ud800-\udfff]", record["text"]):  # legal in JSON, not in Arrow
                raise ValueError("the text holds half of a surrogate pair, such as a cut emoji")
            placed.append((place, record))
        except ValueError as error:
            faults.append(error if isinstance(error, DataError) else DataError.at(place, error))
        except (LookupError, TypeError, AttributeError) as error:
            faults.append(DataError.at(place, f"a field is missing or of another type ({error!r})"))
    if faults:
        raise DataError.of(faults)
    unify_spellings([mention for _, record in placed for mention in record["mentions"]])
    return placed


def _mention(text: str, raw: object) -> Mention:
    if not isinstance(raw, Mapping) or "aspect" not in raw:
        raise ValueError(f"a mention needs an 'aspect' (null if implicit), but got {raw!r:.60}")
    sentiment = raw.get("sentiment")
    if type(sentiment) is int:  # a rating's levels
        sentiment = str(sentiment)
    if not isinstance(sentiment, str) or not sentiment.strip():
        raise ValueError(f"a mention's 'sentiment' must be a label's name, not {sentiment!r}")
    aspect, opinion = (
        None if raw.get(role) is None else _span(text, raw[role]) for role in ("aspect", "opinion")
    )
    mention: Any = {"aspect": aspect, "opinion": opinion, "sentiment": sentiment}
    others = (key for key in raw if key not in (*MENTION_KEYS, "opinion_implied"))
    mention |= {key: raw[key] for key in others}
    if _flag(raw, "opinion_implied"):
        mention["opinion_implied"] = True
        mention["opinion"] = opinion or _span(text, {"start": 0, "end": len(text)})
    if raw.get("topic") is not None:
        mention["topic"] = str(raw["topic"])
    if isinstance(more := raw.get("more_topics"), str):  # as a table's cell holds them
        mention["more_topics"] = json.loads(more) if more.startswith("[") else [more]
    return mention


def _flag(raw: Mapping[str, Any], key: str) -> bool:
    if raw.get(key) not in (None, True, False):
        raise ValueError(f"{key!r} must be true or false")
    return bool(raw.get(key))


def _span(text: str, raw: object) -> Span:
    (start, end), *others = locate(text, raw)
    if others:
        raise ValueError(
            f"{text[start:end]!r} occurs {1 + len(others)} times in the text; "
            f'give offsets, such as {{"start": {start}, "end": {end}}}'
        )
    return make_span(text, start, end)
