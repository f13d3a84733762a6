"""The clause around each mention, which is what key points and topics are made of."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

from ..decoding.implied import TURNS
from ..text.own_words import without_copies
from ..text.sentences import Word, spell, split_sentences

SHORT = 4
"""A clause with an aspect and an opinion takes in its neighbours until it has this many words."""
LONG = 24
"""Any other goes on to this many: "So annoying" needs the words that say what is."""
MOST_WORDS = 60

_CONJUNCTIONS = {"and", "&", "et", "y", "und", "и"}
_JOINTS = {*",:()-\u2013\u2014\u3001\uff0c\u060c", "...", *_CONJUNCTIONS}

Mention = Mapping[str, Any]


def clauses_of(record: Mapping[str, Any]) -> list[str]:
    """Each mention's clause, in tidy spelling and without emoji.

    Mentions that share a clause get their own words of it: "The room was small and dark" gives
    "The room was small" and "The room was dark".
    """
    if not record["mentions"]:
        return []
    text = _Text(_as_read(record), record["mentions"])
    return [_spelled(text.clause(mention)) for mention in record["mentions"]]


def _as_read(record: Mapping[str, Any]) -> str:
    """The text without a teaser or quoted mail, unless a mention lies there."""
    text, own = record["text"], without_copies(record["text"])
    spans = filter(
        None, (m.get(role) for m in record["mentions"] for role in ("aspect", "opinion"))
    )
    return own if all(own[x["start"] : x["end"]].strip() for x in spans) else text


class _Text:
    """A text's words, by their numbers, and which of them belong to mentions."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        sentences = split_sentences(text)
        self.words = [word for sentence in sentences for word in sentence]
        self.starts, self.ends = [x.start for x in self.words], [x.end for x in self.words]
        self.sentence = [number for number, sentence in enumerate(sentences) for _ in sentence]
        self.stated = {i for m in mentions if _is_stated(m) for i in self.terms(m)}
        self.taken = self.stated | {i for m in mentions for i in self.within(m["aspect"])}

    def within(self, span: Mapping[str, Any] | None) -> range:
        if not span:
            return range(0)
        return range(bisect_right(self.ends, span["start"]), bisect_left(self.starts, span["end"]))

    def terms(self, mention: Mention) -> set[int]:
        """An implied opinion is a whole clause, which stands in only if there is no aspect."""
        aspect, opinion = self.within(mention["aspect"]), self.within(mention.get("opinion"))
        if _is_stated(mention):
            return {*aspect, *opinion}
        return set(aspect or opinion or range(len(self.words)))

    def clause(self, mention: Mention) -> list[Word]:
        if not (terms := self.terms(mention)):
            return []
        others = self.stated - terms
        own = terms | {
            i for term in terms for step in (-1, 1) for i in self.run(term, step, others)
        }
        if (last := max(own)) + 1 in others and self.goes_on(last, last + 1):
            own -= {x for x in (last - 1, last) if x > max(terms)}  # "fine the | food was cold"
        if others.isdisjoint(between := range(min(own), max(own))):
            own |= set(between)
        enough = SHORT if mention["aspect"] and _is_stated(mention) else LONG
        while len(own) < enough and (neighbours := self.neighbours(own)):
            own |= neighbours
        if len(own) < SHORT and mention.get("opinion_implied"):
            own |= set(self.within(mention["opinion"]))
        return [self.words[index] for index in sorted(own)][:MOST_WORDS]

    def run(self, start: int, step: int, stops: set[int]) -> list[int]:
        """The words after `start`, or before it, up to a joint or a stop."""
        found = []
        for index in range(start + step, start + step * LONG, step):
            if not self.goes_on(start, index) or self.form(index) in _JOINTS or index in stops:
                break
            found.append(index)
        return found

    def neighbours(self, own: set[int]) -> set[int]:
        """The clause to either side, with its joints, unless another mention has it."""
        found = set()
        for edge, step in (min(own), -1), (max(own), 1):
            joint = edge
            while self.goes_on(edge, joint + step) and self.form(joint + step) in _JOINTS:
                joint += step
            if (run := self.run(joint, step, set())) and self.taken.isdisjoint(run):
                found |= set(range(edge, run[-1] + step, step))
        return found

    def goes_on(self, start: int, index: int) -> bool:
        """No clause passes the end of its sentence, or a turn such as "but"."""
        is_inside = 0 <= index < len(self.words) and self.sentence[index] == self.sentence[start]
        return is_inside and self.form(index) not in TURNS

    def form(self, index: int) -> str:
        return self.words[index].form.lower()


def _is_stated(mention: Mention) -> bool:
    return bool(mention.get("opinion")) and not mention.get("opinion_implied")


def _spelled(words: Sequence[Word]) -> str:
    """An emoji's form is its name in brackets."""
    kept = [word for word in words if not (len(word.form) > 2 and word.form.startswith("("))]
    return spell(kept)[0].strip(' .,;:!?-*"()\u3002\uff01')
