"""Forms that ask "What did you like?" and "What didn't you?": the question gives the sentiment."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby
from typing import Any

from ..text.sentences import Word, split_sentences
from ..text.spans import make_span

MOST_WORDS = 7
"""In an item of a list, such as "The pillows"."""

_NOTHING = re.compile(
    r"(absolutely |really |there (was|is) |i (had|have) )?"
    r"(nothing|none|no|nope|nil|na|n a|not applicable|not much|all good"
    r"|no (complaints?|comments?|negative|positive|issues?))"
    r"( (really|much|at all|so far|else|special|major|in particular|comes to mind"
    r"|(that )?i can think of"
    r"|to (add|say|report|mention|like|dislike|complain about)))*"
)
_SEPARATORS = {",", ";", "and", "&", "/", "+"}
_DETERMINERS = {"the", "a", "an", "our", "my", "their", "its"}
_CLAUSE_WORDS = re.compile(
    r"i|we|you|they|he|she|it|there|is|are|was|were|be|had|has|have|did|does|do|could|would|can|not|n't|'\w+"
    r"|every(thing|one)|all|no(thing|body)|never"
)


def as_answers(text: str, start: int, end: int, sentiment: str, found: list[Any]) -> list[Any]:
    """The mentions in one answer, which is characters `start` to `end` of the text.

    Opinions that the model `found` stated there stand. Any other sentence takes the question's
    `sentiment`, unless it says "nothing".
    """
    mentions = []
    for words in split_sentences(" " * start + text[start:end]):
        own = [m for m in found if words[0].start <= first_offset(m) < words[-1].end]
        stated = [m for m in own if m["opinion"] and not m.get("opinion_implied")]
        opening = " ".join(word.form for word in words).lower().split(",")[0]
        opening = " ".join(re.findall(r"\w+", opening))
        if not opening or _NOTHING.fullmatch(opening):
            mentions += [m for m in stated if not _NOTHING.fullmatch(m["opinion"]["text"].lower())]
        elif stated:
            mentions += stated
        else:
            clause = make_span(text, words[0].start, words[-1].end)
            listed = [make_span(text, item[0].start, item[-1].end) for item in _items(words)]
            aspects: list[Any] = listed or [m["aspect"] for m in own if m["aspect"]] or [None]
            answer = {
                "opinion": clause,
                "opinion_implied": True,
                "sentiment": sentiment,
                "score": 1.0,
            }
            mentions += [{"aspect": aspect, **answer} for aspect in aspects]
    return mentions


def first_offset(mention: Any) -> int:
    """Where a mention starts."""
    return (mention["aspect"] or mention["opinion"])["start"]


def _items(words: list[Word]) -> list[list[Word]]:
    """The things that a sentence lists, or none if it is a clause."""
    items = list(_between_separators(words))
    is_clause = any(_CLAUSE_WORDS.fullmatch(word.form.lower()) for word in words)
    return [] if is_clause or any(len(item) > MOST_WORDS for item in items) else items


def _between_separators(words: list[Word]) -> Iterator[list[Word]]:
    for is_separator, run in groupby(words, lambda word: word.form.lower() in _SEPARATORS):
        item = [word for word in run if word.form[0].isalnum()]
        item = list(dropwhile(lambda word: word.form.lower() in _DETERMINERS, item))
        if item and not is_separator:
            yield item
