"""The question that a text answers, which the encoder reads after each of its sentences."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

MOST_TOKENS = 48
"""Of a longer question the end is read, since what comes first only leads up to it."""

Question = str | Sequence[tuple[int, str | None]] | None
"""One for a whole text, or for joined answers each one's offset and question, in order."""


def question_at(question: Question, offset: int) -> str:
    """The question that the text answers at this character, or ""."""
    if question and not isinstance(question, str):
        before = bisect_right(question, offset, key=lambda part: part[0])
        question = question[before - 1][1] if before else None
    return " ".join(str(question or "").encode(errors="replace").decode().split())


def split_answers(text: str, question: Question) -> list[str]:
    """The parts of a text that answer a question each. Joined, they give the text."""
    parts = [] if isinstance(question, str) else question or []
    starts = sorted({0, *(start for start, asked in parts if asked and start > 0)})
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def question_ids(question: str, tokenizer: Any, config: Any) -> list[int]:
    """All that follows the first text of a pair whose second is the question."""
    encoded = tokenizer(
        "a", question, return_special_tokens_mask=True, split_special_tokens=True, verbose=False
    )
    ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
    start = special.index(1, special.index(0)) if any(special) else 1
    body = [i for i in range(start, len(ids)) if not special[i]]
    dropped = set(body[: -min(MOST_TOKENS, config.max_tokens // 3)])
    return [ids[i] for i in range(start, len(ids)) if i not in dropped]
