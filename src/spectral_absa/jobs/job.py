"""One record out for each row in."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from tqdm.auto import tqdm

from ..data.records import OWN_KEYS
from ..data.tables import Row, Table
from ..data.tables.rows import free_name
from ..hub.cache import fingerprint as fingerprint
from ..models.pipeline_base import PassagePipeline
from .journal import Journal
from .questions import Question

CHUNK = 64
"""Rows between two commits."""

Engine = Callable[[Iterable[Any]], Iterator[dict[str, Any]]]
"""From a pipeline's inputs to their records, in order."""


class FileJob:
    """Reads the table through once when made, so that a bad file fails before the long part."""

    def __init__(self, table: Table) -> None:
        self.table, self.total = table, 0
        self.columns: dict[str, None] = {}
        for row in table:
            self.total += 1
            self.columns |= dict.fromkeys(row.cells)
        self.names = {
            name: free_name(name, {*OWN_KEYS, *self.columns}) if name in OWN_KEYS else name
            for name in self.columns
            if name != table.text_column
        }

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The records before analysis."""
        return map(self._record, self.table)

    def run(
        self, pipeline: PassagePipeline, question: Question, journal: Journal
    ) -> Iterator[list[dict[str, Any]]]:
        """Analyse the rows that aren't in the journal yet, a chunk at a time."""
        engine = partial(pipeline.records, keep_going=True, cache=journal)
        return self._run(engine, question, journal)

    def run_at_once(
        self, engine: Engine, question: Question, journal: Journal
    ) -> Iterator[list[dict[str, Any]]]:
        """As `run`, for an engine that wants all its inputs up front."""
        rows = ((self._record(row), row) for row in islice(self.table, len(journal), None))
        answers = engine(question(r["text"], row.cells) for r, row in rows if "error" not in r)
        yield from self._run(lambda chunk: islice(answers, len(list(chunk))), question, journal)
        next(answers, None)  # lets the engine finish

    def _run(
        self, engine: Engine, question: Question, journal: Journal
    ) -> Iterator[list[dict[str, Any]]]:
        done = len(journal)
        rows = islice(self.table, done, None)
        with tqdm(total=self.total, initial=done, unit=" rows", disable=None, leave=False) as bar:
            while chunk := list(islice(rows, CHUNK)):
                records = [self._record(row) for row in chunk]
                asked = [
                    pair for pair in zip(records, chunk, strict=True) if "error" not in pair[0]
                ]
                inputs = (question(record["text"], row.cells) for record, row in asked)
                for (record, row), answer in zip(asked, engine(inputs), strict=True):
                    record |= answer
                    if "error" in answer:
                        record["error"] = f"{row.place}: {answer['error']}"
                journal.commit(records)
                bar.update(len(chunk))
                yield records

    def _record(self, row: Row) -> dict[str, Any]:
        column, error = self.table.text_column, row.error
        text = row.cells.get(column)
        kept = {self.names[name]: cell for name, cell in row.cells.items() if name != column}
        if text is None or self.table.is_workbook:
            text = "" if text is None else str(text)
        if not isinstance(text, str):
            kept[free_name("text", {*OWN_KEYS, *self.columns})] = text
            text, error = "", error or f"{column!r} must be a string"
        elif column not in row.cells:
            error = error or f"the row has no {column!r}"
        record = {"text": text, **kept, "mentions": []}
        return {**record, "error": f"{row.place}: {error}"} if error else record
