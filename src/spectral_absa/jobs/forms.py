"""Answers to "What did you like?" and "What didn't you?", for a model that reads no questions."""

from typing import Any

from ..data.language import looks_foreign
from ..text.own_words import without_copies
from ..text.sentences import split_sentences
from ..text.spans import make_span
from ..topics.encoder import encode

SPECIFIC = -2.0
"""The encoder's logit of vagueness below which a sentence says something."""
EMPTY = 6.0
"""The same, for a sentence in which the model hears the question's sentiment too."""
SHORT = 3
"""Words. So few give the model too little to go by."""
SURE = 0.6
"""The score that an opinion on nothing needs in so few vague words."""


def as_answers(text: str, start: int, end: int, sentiment: str, found: list[Any]) -> list[Any]:
    """The mentions in one answer, which is characters `start` to `end` of the text.

    Opinions that the model `found` stated there stand. Any other sentence takes the question's
    `sentiment`, if it says something.
    """
    sentences = list(split_sentences(" " * start + without_copies(text[start:end])))
    clauses = [make_span(text, words[0].start, words[-1].end) for words in sentences]
    said = [clause["text"].encode(errors="replace").decode() for clause in clauses]
    mentions = []
    for words, clause, vagueness in zip(
        sentences, clauses, encode(said, looks_foreign(text)).vague, strict=True
    ):
        own = [m for m in found if clause["start"] <= first_offset(m) < clause["end"]]
        stated = [m for m in own if m["opinion"] and not m.get("opinion_implied")]
        is_short = len(words) <= SHORT
        if is_short and vagueness >= SPECIFIC:
            stated = [m for m in stated if m["aspect"] or m["score"] >= SURE]
        heard = [m for m in own if m["sentiment"] == sentiment]
        limit = SPECIFIC if is_short or not heard else EMPTY
        is_answer = vagueness < limit or any(m["aspect"] for m in heard)
        if stated or not is_answer or not any(map(str.isalpha, clause["text"])):
            mentions += stated
            continue
        aspects = [m["aspect"] for m in own if m["aspect"]] or [None]
        answer = {"opinion": clause, "opinion_implied": True, "sentiment": sentiment, "score": 1.0}
        mentions += [{"aspect": aspect, **answer} for aspect in aspects]
    return mentions


def first_offset(mention: Any) -> int:
    """Where a mention starts."""
    return (mention["aspect"] or mention["opinion"])["start"]
