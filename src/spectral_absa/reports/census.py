"""Which rows count as reviews, and whose they are."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..data.repeats import Fingerprints
from ..data.tables.columns import fold
from ..topics.entries import OVERALL
from ..topics.statements import is_stock

REPEAT, NO_TEXT, NON_ANSWER, FAILED = "repeat", "without text", "non-answer", "not analysed"
MOST_WORDS = 3
"""In a non-answer."""
COMMON = 0.002
"""The share of the rows that a non-answer of several words needs. A rarer one may be a miss."""
MOST_ROWS = 20
"""That respondents have on average. A column with more to a value holds groups."""

_PERSON = re.compile(
    r"respondent(id|no|number)?|(response|participant|customer|user|author|reviewer|patient)id"
)


class Census:
    """Rows sorted into reviews and the rest. It holds no record, and reads them twice.

    Attributes:
        reasons: (rows,) Why each is left out of the counts, or "".
        counted: The numbers of the rows that are reviews.
        respondents: (reviews,) A number for whoever wrote each.
        respondent_column: Where a respondent has several rows.
        question_columns: Those that tell a respondent's rows apart, as a survey's question does.
    """

    def __init__(self, records: Iterable[Mapping[str, Any]]) -> None:
        prints = Fingerprints(records)
        repeats = prints.repeats()
        writers = np.bincount(prints.texts, ~repeats)[prints.texts]
        total = int((~repeats).sum())
        reasons = (
            REPEAT if is_repeat and not record.get("error") else _reason(record, count, total)
            for record, is_repeat, count in zip(records, repeats, writers, strict=True)
        )
        self.reasons = np.fromiter(reasons, object)
        self.counted = np.flatnonzero(self.reasons == "")
        self.respondent_column, self.question_columns = _survey_columns(prints.cells[~repeats])
        self.respondents = np.arange(len(self.counted))
        if self.respondent_column:
            ids = prints.cells[self.respondent_column].to_numpy()[self.counted]
            self.respondents = pd.factorize(np.where(np.isnan(ids), -1 - self.respondents, ids))[0]

    @property
    def left_out(self) -> dict[str, list[int]]:
        """The numbers of the other rows, by the reason."""
        kinds = REPEAT, NO_TEXT, NON_ANSWER, FAILED
        return {x: rows for x in kinds if (rows := np.flatnonzero(self.reasons == x).tolist())}

    def __str__(self) -> str:
        """What the shares are shares of, in words. Empty where that is simply the rows."""
        people = len(set(self.respondents))
        if people == len(self.reasons):
            return ""
        text = f"Counted: {_counted(len(self.counted), 'review')} with text"
        text += f" in {_counted(len(self.reasons), 'row')}"
        if people < len(self.counted):
            text += f", from {_counted(people, 'respondent')} (by {self.respondent_column})"
        rest = [describe(reason, len(rows)) for reason, rows in self.left_out.items()]
        return f"{text}. Left out: {', '.join(rest)}." if rest else f"{text}."


def describe(reason: str, count: int) -> str:
    """So many rows that are left out, in words."""
    is_noun = reason in (REPEAT, NON_ANSWER)
    return _counted(count, reason) if is_noun else f"{_counted(count, 'row')} {reason}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _reason(record: Mapping[str, Any], writers: int, total: int) -> str:
    """A non-answer is a word in which the model finds nothing, or a few such that many wrote.

    A form's own filler may get a vague mention, and is known by how many rows have it.
    """
    text, mentions = record["text"], record["mentions"]
    if record.get("error"):
        return FAILED
    if not mentions and not any(map(str.isalnum, text)):
        return NO_TEXT
    words = len(text.split(maxsplit=MOST_WORDS))
    if words > MOST_WORDS or len(text.strip().encode(errors="replace")) > 10 * MOST_WORDS:
        return ""
    if not mentions:
        return NON_ANSWER if words == 1 or writers > max(1, COMMON * total) else ""
    return NON_ANSWER if is_stock(writers, total) and all(map(_is_bare, mentions)) else ""


def _is_bare(mention: Mapping[str, Any]) -> bool:
    """With no aspect, no opinion word and no subject."""
    has_no_words = not mention["aspect"] and bool(mention.get("opinion_implied"))
    return has_no_words and mention.get("topic") == OVERALL


def _survey_columns(cells: pd.DataFrame) -> tuple[str | None, list[str]]:
    """An id that recurs, and the columns of a few values that never recur under one id.

    An id that isn't named as a person's, which may be a shop's, needs such a column.
    """
    few = [column for column in cells if 1 < cells[column].nunique() <= MOST_ROWS]
    for column in cells:
        is_person = _PERSON.fullmatch(fold(column))
        known = cells[cells[column].notna()] if is_person or fold(column).endswith("id") else None
        if known is None or not len(known) / MOST_ROWS <= known[column].nunique() < len(known):
            continue
        later = known.duplicated(column).sum()
        questions = [
            x
            for x in few
            if later >= max(MOST_ROWS, 0.1 * len(known))
            and known.duplicated([column, x]).sum() <= 0.02 * later
        ]
        if is_person or questions:
            return column, questions
    return None, []
