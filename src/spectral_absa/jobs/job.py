"""One record out for each row in."""

import logging
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from itertools import islice
from typing import Any

from tqdm.auto import tqdm

from ..data.journal import Journal
from ..data.records import OWN_KEYS
from ..data.tables import Row, Table
from ..data.tables.columns import listing, prose_columns
from ..data.tables.rows import free_name, is_blank
from .forms import as_answers, first_offset
from .inputs import MakeInput
from .questions import Questions, answer_columns

logger = logging.getLogger(__name__)

CHUNK, LARGEST_CHUNK = 64, 1024
"""Rows between two commits: few at first, then as many as an analyzer sorts by length at once."""
BETWEEN_COLUMNS = "\n\n"

Engine = Callable[[Iterable[Any]], Iterator[dict[str, Any]]]
"""From a model's inputs to their records, in order."""


class FileJob:
    """A table's rows as records. Several text columns are joined into one text, and kept.

    Args:
        added: Further keys that the model gives, which no column may keep as its name.
    """

    def __init__(self, table: Table, added: Iterable[str] = ()) -> None:
        self.table, options = table, table.options
        self.total, self.columns = table.total, table.columns
        named = options.columns if self.total else []
        if not named and len(answers := answer_columns(table)) > 1:
            self.text_columns = answers
            table.source.note(f"reading the answers to {listing(answers)} (see `column`)")
        else:
            self.text_columns = [table.text_column, *map(table.find, named[1:])]
        if len(set(self.text_columns)) < len(self.text_columns):
            raise ValueError(f"a text column is named twice, in {listing(named)}")
        asked = {options.positive_column: "positive", options.negative_column: "negative"}
        self.sentiments = {
            x: asked[name]
            for x, name in zip(self.text_columns, named, strict=False)
            if name in asked
        }
        self.is_joined = len(self.text_columns) > 1 or bool(self.sentiments)
        self.questions = Questions(table, self.text_columns, self.sentiments)
        self.added = list(added)
        self._chosen: Container[int] = range(self.total)
        own = {*OWN_KEYS, *self.added}
        self.names = {
            name: free_name(name, {*own, *self.columns}) if name in own else name
            for name in self.columns
            if self.is_joined or name != self.text_columns[0]
        }

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The records before analysis."""
        return map(self._record, self._rows())

    def keep_only(self, numbers: Collection[int]) -> None:
        """From now on, pass over the other rows."""
        self._chosen, self.total = numbers, len(numbers)

    def note_unread_columns(self) -> None:
        """Tell the user of other columns of free text."""
        read = {*self.text_columns, self.questions.column, "aspect", "aspects"}
        if unread := [name for name in prose_columns(self.table.sample) if name not in read]:
            remedy = "repeat `column`, or for analyze see `positive_column` and `negative_column`"
            self.table.source.note(f"left out the free text in {listing(unread)}; {remedy}")

    def check_journal(self, journal: Journal) -> None:
        """Empty a journal whose rows aren't these: the file was read otherwise then."""
        if any(done["text"] != row["text"] for done, row in zip(journal, self, strict=False)):
            logger.warning("The file is read differently now: starting anew")
            journal.clear()

    def inputs(self, make_input: MakeInput, start: int = 0) -> Iterator[dict[str, Any]]:
        """What the model is given for each row that could be read, from row `start` on."""
        rows = ((self._record(row), row) for row in islice(self._rows(), start, None))
        return (self._input(make_input, x, row) for x, row in rows if "error" not in x)

    def run(
        self, engine: Engine, make_input: MakeInput, journal: Journal
    ) -> Iterator[list[dict[str, Any]]]:
        """Analyse the rows that aren't in the journal yet, a chunk at a time."""
        done = len(journal)
        rows = islice(self._rows(), done, None)
        with tqdm(total=self.total, initial=done, unit=" rows", disable=None, leave=False) as bar:
            while chunk := list(islice(rows, min(max(len(journal), CHUNK), LARGEST_CHUNK))):
                records = [self._record(row) for row in chunk]
                asked = [
                    pair for pair in zip(records, chunk, strict=True) if "error" not in pair[0]
                ]
                inputs = [self._input(make_input, record, row) for record, row in asked]
                for (record, row), answer in zip(asked, engine(inputs), strict=True):
                    was_read = answer.pop("question", None) is not None
                    record |= answer
                    if "error" in answer:
                        record["error"] = f"{row.place}: {answer['error']}"
                    elif self.is_joined:
                        record["mentions"] = list(self._by_column(record, row, was_read))
                journal.commit(records)
                bar.update(len(chunk))
                yield records

    def run_at_once(
        self, engine: Engine, make_input: MakeInput, journal: Journal
    ) -> Iterator[list[dict[str, Any]]]:
        """As `run`, for an engine that wants all its inputs up front."""
        answers = engine(self.inputs(make_input, len(journal)))
        yield from self.run(lambda chunk: islice(answers, len(list(chunk))), make_input, journal)
        next(answers, None)  # lets the engine finish

    def _rows(self) -> Iterator[Row]:
        return (row for number, row in enumerate(self.table) if number in self._chosen)

    def _record(self, row: Row) -> dict[str, Any]:
        kept = {self.names[name]: cell for name, cell in row.cells.items() if name in self.names}
        column, error = self.text_columns[0], row.error
        text = row.cells.get(column)
        if self.is_joined:
            text = BETWEEN_COLUMNS.join(self._parts(row).values())
        elif text is None or self.table.is_workbook:
            text = "" if text is None else str(text)
        if not isinstance(text, str):
            kept[free_name("text", {*OWN_KEYS, *self.columns})] = text
            text, error = "", error or f"{column!r} must be a string"
        elif row.cells.keys().isdisjoint(self.text_columns):
            error = error or f"the row has no {column!r}"
        record = {"text": text, **kept, "mentions": []}
        return {**record, "error": f"{row.place}: {error}"} if error else record

    def _parts(self, row: Row) -> dict[str, str]:
        return {x: str(row.cells[x]) for x in self.text_columns if not is_blank(row.cells.get(x))}

    def _places(self, row: Row) -> Iterator[tuple[str, int, int]]:
        """Each filled column, with the offsets of its part of the joined text."""
        start = 0
        for column, part in self._parts(row).items():
            yield column, start, start + len(part)
            start += len(part) + len(BETWEEN_COLUMNS)

    def _input(self, make_input: MakeInput, record: dict[str, Any], row: Row) -> dict[str, Any]:
        asked = [(start, self.questions.of(x, row.cells)) for x, start, _ in self._places(row)]
        item = make_input(record["text"], row.cells)
        if any(question for _, question in asked):
            item["question"] = asked if len(asked) > 1 else asked[0][1]
        return item

    def _by_column(
        self, record: dict[str, Any], row: Row, question_was_read: bool
    ) -> Iterator[dict[str, Any]]:
        for column, start, end in self._places(row):
            own = [m for m in record["mentions"] if start <= first_offset(m) < end]
            if not question_was_read and (sentiment := self.sentiments.get(column)):
                own = as_answers(record["text"], start, end, sentiment, own)
            yield from (mention | {"column": column} for mention in own)
