"""Rule-made variants of sentences with gold triplets, each of which tests one behaviour.

Their labels follow from the gold ones by rule; nobody has read them.
"""

import random
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from spectral_absa.data.records import Record, parse_record
from spectral_absa.text.spans import Span, make_span

OPPOSITE = {"positive": "negative", "negative": "positive"}
COPULA = re.compile(r"\b(?:is|are|was|were) $")
UNSAFE = re.compile(r"\b(?:not|no|never|nor|if|unless)\b|n't|\?", re.IGNORECASE)
SHORT = 10
"""Words in a sentence that can serve as a clause."""


class Variant(NamedTuple):
    record: Record
    checked: list[Any]
    """The mentions that the behaviour is about."""


def make_variants(records: Sequence[Record], seed: int = 0) -> dict[str, list[Variant]]:
    """By behaviour. `records` are of one domain, so that their clauses fit together."""
    chance = random.Random(seed)
    negated = [pair for record in records for pair in _negations(record)]
    return {
        "mixed polarity": [
            Variant(record, _sole(record))
            for record in records
            if OPPOSITE.keys() <= {mention["sentiment"] for mention in _sole(record)}
        ],
        "negation": [own for own, _ in negated],
        "another aspect flipped": [others for _, others in negated if others.checked],
        "an unrelated clause": list(_with_clauses(records, chance)),
        "a list": list(_lists(records, chance)),
    }


def _sole(record: Record) -> list[Any]:
    """The mentions whose aspect has no other."""
    aspects = [mention["aspect"] for mention in record["mentions"]]
    return [m for m in record["mentions"] if m["aspect"] and aspects.count(m["aspect"]) == 1]


def _predicates(record: Record) -> list[Any]:
    """Mentions such as "the soup was cold": one word of opinion, after a form of "to be"."""
    text, opinions = record["text"], [mention["opinion"] for mention in record["mentions"]]
    return [
        mention
        for mention in ([] if UNSAFE.search(text) else _sole(record))
        if mention["sentiment"] in OPPOSITE
        and (opinion := mention["opinion"])["text"].isalpha()
        and opinions.count(opinion) == 1
        and COPULA.search(text[: opinion["start"]])
    ]


def _negations(record: Record) -> Iterator[tuple[Variant, Variant]]:
    """With one opinion negated: a check of its own aspect, and one of the others."""
    for target in _predicates(record):
        at = target["opinion"]["start"]
        text = f"{record['text'][:at]}not {record['text'][at:]}"
        own = _moved(target, text, at, len("not "))
        own["opinion"] = make_span(text, at, own["opinion"]["end"])
        own["sentiment"] = OPPOSITE[target["sentiment"]]
        others = [_moved(m, text, at, len("not ")) for m in record["mentions"] if m is not target]
        changed = parse_record({"text": text, "mentions": [own, *others]})
        yield Variant(changed, [own]), Variant(changed, [m for m in _sole(changed) if m != own])


def _with_clauses(records: Sequence[Record], chance: random.Random) -> Iterator[Variant]:
    """Another sentence, on other aspects and of the opposite sentiment, joined on with "but"."""
    short = [record for record in records if len(record["text"].split()) <= SHORT]
    for record in records:
        if not (checked := _sole(record)) or checked[0]["sentiment"] not in OPPOSITE:
            continue
        fitting = [
            other
            for other in short
            if {m["sentiment"] for m in other["mentions"]} == {OPPOSITE[checked[0]["sentiment"]]}
            and not _names(other) & _names(record)
        ]
        if fitting:
            other = chance.choice(fitting)
            end = max(span["end"] for m in record["mentions"] for span in _spans(m))
            head = f"{record['text'][:end]}{record['text'][end:].rstrip(' .!?')}, but "
            text = head + re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), other["text"])
            added = [_moved(mention, text, 0, len(head)) for mention in other["mentions"]]
            joined = parse_record({"text": text, "mentions": record["mentions"] + added})
            yield Variant(joined, checked)


def _lists(records: Sequence[Record], chance: random.Random) -> Iterator[Variant]:
    """Such as "great soup, rude staff, cheap wine.", each with both polarities."""
    pairs = [mention for record in records for mention in _predicates(record)]
    for _ in pairs if len(pairs) >= 3 else ():
        chosen = chance.sample(pairs, 3)
        words = {span["text"].lower() for mention in chosen for span in _spans(mention)}
        if len(words) < 6 or len({mention["sentiment"] for mention in chosen}) < 2:
            continue
        text, mentions = "", []
        for mention in chosen:
            spans = {}
            for role, after in ("opinion", " "), ("aspect", ", "):
                spans[role] = {"start": len(text), "end": len(text) + len(mention[role]["text"])}
                text += mention[role]["text"] + after
            mentions.append(mention | spans)
        record = parse_record({"text": f"{text[:-2]}.", "mentions": mentions})
        yield Variant(record, record["mentions"])


def _moved(mention: Any, text: str, at: int, by: int) -> Any:
    """A mention in `text`, into which `by` characters were put at `at`."""

    def move(span: Span) -> Span:
        start, end = span["start"], span["end"]
        return make_span(text, start + by * (start >= at), end + by * (end > at))

    return mention | {role: move(mention[role]) for role in ("aspect", "opinion") if mention[role]}


def _spans(mention: Any) -> list[Span]:
    return [span for span in (mention["aspect"], mention["opinion"]) if span]


def _names(record: Record) -> set[str]:
    return {m["aspect"]["text"].lower() for m in record["mentions"] if m["aspect"]}
