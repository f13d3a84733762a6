"""Which column holds the text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...errors import DataError
from .rows import is_blank

Cells = Mapping[str, Any]

_SUBJECTS = "(customer|user|guest|product|client|full)?(review|comment|feedback|tweet|message)s?"
_TEXT_NAMES = re.compile(
    f"{_SUBJECTS}(text|body|content)?|(full)?texts?|body|content|sentences?|verbatims?"
)
_SELLER = "(developer|owner|seller|vendor|merchant|manage(r|ment)|business|company|host)s?"
_REPLY_NAMES = re.compile(
    f".*repl(y|ies).*|.*{_SELLER}(respon|answer).*|(respon|answer).*{_SELLER}.*"
    f"|{_SELLER}((comment|message|note|text).*)?"
)
_HEADLINE = re.compile(
    "title|headline|subject|summary|liked?$|likes$|^pros$|^cons$|^positive|^negative"
)


def fold(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, str(name).casefold()))


def names_text(name: object, wanted: str | None = None) -> bool:
    """Whether a column's name is the `wanted` one, or with none a usual name for texts."""
    return fold(name) == fold(wanted) if wanted else bool(_TEXT_NAMES.fullmatch(fold(name)))


def names_reply(name: object) -> bool:
    """Whether a field is named as the seller's reply to a review. A long name is a question."""
    return len(str(name).split()) < 5 and bool(_REPLY_NAMES.fullmatch(fold(name)))


def ends_with(path: Sequence[str], dotted: str) -> bool:
    """Whether a dotted name is the path's end, or the path the name's."""
    pairs = zip(reversed(path), reversed(dotted.split(".")), strict=False)
    return all(fold(key) == fold(part) for key, part in pairs)


def find_column(
    columns: Iterable[str], wanted: str, flag: str, source: str, kind: str = "column"
) -> str:
    """The column or sheet that a user named, in any letter case or by its dotted path's end.

    `flag` is the name of the setting that named it.
    """
    columns = list(columns)
    matches = [wanted] if wanted in columns else [c for c in columns if fold(c) == fold(wanted)]
    matches = matches or [c for c in columns if ends_with(c.split("."), wanted)]
    if len(matches) != 1:
        cause = f"no single {kind} is called {wanted!r}; give `{flag}` one of {listing(columns)}"
        raise DataError.at(source, cause)
    return matches[0]


def find_text_column(sample: Sequence[Cells], wanted: str | None, source: str) -> str:
    """By its name if it has a usual one, else the one column with far more words than the rest."""
    values = filled_cells(sample)
    columns = list(values)
    if wanted is not None:
        return find_column(columns, wanted, "column", source)
    words = {c: sum(map(count_words, cells)) / max(len(cells), 1) for c, cells in values.items()}
    prose = [c for c in columns if words[c] >= 2.5]
    if len(columns) == 1 or ("text" in columns and (words["text"] or not prose)):
        return "text" if "text" in columns else columns[0]

    if any(names_text(c) or words[c] >= 1.5 for c in columns if not names_reply(c)):
        prose = [c for c in prose if not names_reply(c)]
    named = [c for c in columns if names_text(c) and words[c]]
    choices = [c for c in named if fold(c) == "text"] or [c for c in named if c in prose]
    if not choices:
        most = max((words[c] for c in prose), default=0)
        choices = [c for c in prose if words[c] > most / 2]
        blank = [c for c in columns if names_text(c) and not values[c]]
        choices = [*named, *blank, *choices] or [c for c in columns if words[c]]
    if len(choices) != 1:
        cause = f"which column holds the text? Give `column` one of {listing(choices or columns)}"
        raise DataError.at(source, cause)
    return choices[0]


def prose_columns(sample: Sequence[Cells]) -> list[str]:
    """The columns of free text: cells of several words that mostly differ."""

    def is_prose(name: str, cells: list[Any]) -> bool:
        fewest_words = 1.5 if _HEADLINE.search(fold(name)) else 2.5
        varied = 2 * len(set(map(str, cells))) > len(cells)
        return varied and sum(map(count_words, cells)) >= fewest_words * len(cells)

    return [name for name, cells in filled_cells(sample).items() if is_prose(name, cells)]


def filled_cells(sample: Sequence[Cells]) -> dict[str, list[Any]]:
    """The cells of each column that aren't blank."""
    columns = dict.fromkeys(name for row in sample for name in row)
    return {name: [row[name] for row in sample if not is_blank(row.get(name))] for name in columns}


def listing(names: Iterable[str]) -> str:
    """Names for a message."""
    return ", ".join(f"{name!r:.60}" for name in names)


def count_words(cell: Any) -> float:
    """The words in a cell. In a script without spaces, two characters count as one."""
    if not isinstance(cell, str):
        return 0
    unspaced = len(re.findall("[\u0e00-\u0eff\u3040-\u9fff]", cell))
    return sum(any(map(str.isalpha, word)) for word in cell.split()) + unspaced / 2
