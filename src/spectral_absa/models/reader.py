"""Texts to records, whatever runs the model: they are cut into passages, and batched by length."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from .batching import CPU_PADDING, MAX_CELLS, MAX_TOKENS, Answer, Budget, Job, Work, by_length
from .inputs import Arrays, Features, length_of, pad_arrays

CHUNK = 256
"""Texts read ahead, whose passages are sorted by length together. Of a list, four times that."""
PARTS = 4
"""Of a chunk, where one part is tokenized while the model runs on the one before."""


class Reader:
    """`preprocess` makes a `Job` of an input, and `postprocess` a record of a finished `Job`.

    A task's subclass has those and `interpret`. A backend's has `config` and `_answer_batches`.
    """

    finds_aspects: ClassVar[bool]
    tokenizer: Any
    runtime: Any = None
    _batch_size: int | None = None
    _postprocess_params: dict[str, Any]

    topics: Any = None
    """Gives each mention of some records a topic, by its `assign`."""

    def __call__(self, inputs: Any, batch_size: int | None = None, **options: Any) -> Any:
        """The mentions in one input, or in each of many.

        Args:
            inputs: A list, a pandas column or a data frame gives a list; other iterables stream.
            batch_size: The most passages in a batch. By default their lengths decide.
            **options: As in `records`.
        """
        single = isinstance(inputs, str | bytes | Mapping) or not _is_collection(inputs)
        records = self.records([inputs] if single else inputs, batch_size=batch_size, **options)
        mentions = (record["mentions"] for record in records)
        if single:
            return next(mentions)
        return list(mentions) if isinstance(inputs, list | tuple) or _is_array(inputs) else mentions

    def records(
        self,
        inputs: Iterable[Any],
        *,
        batch_size: int | None = None,
        keep_going: bool = False,
        cache: Any = None,
        min_score: float | None = None,
        implicit: bool | None = None,
        implied_opinions: bool | None = None,
        aspects: Any = None,
        truncation: Any = None,
        num_workers: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """A whole record for each input, in order. A data frame's rows keep their columns.

        Args:
            inputs: Texts, or records with `text`.
            batch_size: The most passages in a batch.
            keep_going: Give a faulty input a record with an `error`, rather than raise.
            cache: A dict or the like, with which a sentence that recurs is run only once.
            min_score: Leave out mentions that score lower.
            implicit: False leaves out mentions whose aspect is implicit.
            implied_opinions: False leaves out those with no opinion word. The filters can also be
                set for all calls, when the pipeline is made.
            aspects: The aspects to answer about, in every input.
            truncation: Changes nothing: a text of any length is read whole.
            num_workers: Changes nothing: the model already uses every core.
        """
        given = self._sanitize_parameters(min_score, implicit, implied_opinions)[2]
        filters = self._postprocess_params | given
        is_frame, inputs = hasattr(inputs, "columns"), _listed(inputs)
        size, inputs = 4 * CHUNK if isinstance(inputs, list) else CHUNK, iter(inputs)
        options = {"batch_size": batch_size, "keep_going": keep_going, "aspects": aspects}
        while items := list(islice(inputs, size)):
            records = [_filtered(x, **filters) for x in self.answer_chunk(items, cache, **options)]
            records = self.topics.assign(records, adapt=False) if self.topics else records
            yield from map(_with_columns, items, records) if is_frame else records

    def answer_chunk(self, items: list[Any], cache: Any, **options: Any) -> list[dict[str, Any]]:
        """An unfiltered record for each input. Their passages are batched together."""

        def start(part: list[Any]) -> list[Job]:
            return [self._start(item, options["keep_going"], options["aspects"]) for item in part]

        batch_size = options["batch_size"] or self._batch_size or sys.maxsize
        size = max(len(items) // PARTS + 1, CHUNK // PARTS) if self._reads_ahead() else len(items)
        jobs, rest = start(items[:size]), items[size:]
        records: list[dict[str, Any]] = []
        with ThreadPoolExecutor(1) as ahead:
            while jobs:
                work = Work(jobs, cache)  # first, or each query would wait for the other thread
                following = ahead.submit(start, rest[:size]) if rest else None
                work.settle(self._answer(work.rows, batch_size))
                records += map(self._finish, jobs)
                jobs, rest = following.result() if following else [], rest[size:]
        return records

    def preprocess(self, item: Any, **kwargs: Any) -> Job:
        """Make the model's inputs."""
        raise NotImplementedError

    def interpret(self, batch: Arrays) -> Answer:
        """What a batch's logits say of each of its passages."""
        raise NotImplementedError

    def postprocess(self, job: Job, **kwargs: Any) -> dict[str, Any]:
        """The record of a finished job."""
        raise NotImplementedError

    @property
    def config(self) -> Any:
        """The model's settings."""
        raise NotImplementedError

    @property
    def checkpoint(self) -> Path:
        """The model's folder."""
        raise NotImplementedError

    @classmethod
    def like(cls, other: "Reader") -> Self:
        """A pipeline of this class, on another's model, runtime and filters."""
        pipeline = cls.__new__(cls)
        vars(pipeline).update(vars(other))
        return pipeline

    def _start(self, item: Any, keep_going: bool, aspects: Any) -> Job:
        try:
            return self.preprocess(item, aspects=aspects)
        except ValueError as error:
            if not keep_going:
                raise
            return Job(item.get("text") if isinstance(item, Mapping) else item, [], [], str(error))

    def _finish(self, job: Job) -> dict[str, Any]:
        if job.error:
            return {"text": job.text, "mentions": [], "error": job.error}
        return self.postprocess(job)

    def _answer(self, rows: list[Features], batch_size: int) -> list[Answer]:
        answers: dict[int, Answer] = {}
        groups = list(by_length(list(map(length_of, rows)), self._budget(batch_size)))
        results = self._answer_batches(self._padded([rows[i] for i in x]) for x in groups)
        for indexes, outputs in zip(groups, results, strict=True):
            for row, index in enumerate(indexes):
                answers[index] = {name: values[row] for name, values in outputs.items()}
        return [answers[index] for index in range(len(rows))]

    def _padded(self, rows: list[Features]) -> Arrays:
        batch = pad_arrays(rows, self.tokenizer.pad_token_id or 0)
        if getattr(self.config, "styles", None):  # older code has none
            batch["style_ids"] = np.full(len(rows), self.config.style_index(), np.int64)
        return batch

    def _budget(self, batch_size: int) -> Budget:
        """A runtime gives each thread whole batches, and small ones share the work out evenly."""
        return Budget(batch_size, MAX_TOKENS // (4 if self.runtime else 1), MAX_CELLS, CPU_PADDING)

    def _reads_ahead(self) -> bool:
        """Whether the next texts are tokenized while the model runs."""
        return getattr(self.runtime, "threads", 1) > 1

    def _answer_batches(self, batches: Iterable[Arrays]) -> Iterable[Answer]:
        raise NotImplementedError

    def _sanitize_parameters(
        self,
        min_score: float | None = None,
        implicit: bool | None = None,
        implied_opinions: bool | None = None,
        **kwargs: Any,
    ) -> tuple[dict, dict, dict]:
        if min_score is not None and not 0 <= min_score <= 1:
            raise ValueError(f"the minimum score must be from 0 to 1, not {min_score}")
        filters = {
            "min_score": min_score,
            "implicit": implicit,
            "implied_opinions": implied_opinions,
        }
        return {}, {}, {name: value for name, value in filters.items() if value is not None}


def _filtered(
    record: dict[str, Any],
    min_score: float = 0,
    implicit: bool = True,
    implied_opinions: bool = True,
) -> dict[str, Any]:
    kept = [m for m in record["mentions"] if m["aspect"] or implicit]
    kept = [m for m in kept if implied_opinions or not m.get("opinion_implied")]
    return {**record, "mentions": [m for m in kept if not m["score"] < min_score]}  # NaN stays


def _with_columns(row: dict[str, Any], record: dict[str, Any]) -> dict[str, Any]:
    """A frame's own `language` isn't lost under the one that was found."""
    displaced = {"input_language": row["language"]} if "language" in row.keys() & record else {}
    return row | displaced | record


def text_of(item: Any) -> str:
    """The text of an input: a string, or a record with `text`."""
    if isinstance(item, Mapping) and "text" not in item:
        raise ValueError(f"an input has no 'text'; its keys are {list(item)}")
    text = item["text"] if isinstance(item, Mapping) else item
    if not isinstance(text, str):
        raise ValueError(f"a text must be a string, not {text!r:.60}")
    return text


def _is_collection(inputs: Any) -> bool:
    is_indexed = hasattr(inputs, "__getitem__") and not np.isscalar(inputs)  # as torch's data sets
    return isinstance(inputs, Iterable) or is_indexed


def _is_array(inputs: Any) -> bool:
    return hasattr(inputs, "__array__")


def _listed(inputs: Any) -> Any:
    """A data frame as its rows, and a column as its texts. A missing text is an empty one."""
    if hasattr(inputs, "iloc") and hasattr(inputs, "columns"):
        rows = inputs.to_dict("records")
        texts = _listed(inputs["text"]) if "text" in inputs.columns else None
        return [row | {"text": x} for row, x in zip(rows, texts, strict=True)] if texts else rows
    if hasattr(inputs, "columns"):  # iterating over other kinds of frame gives their columns
        raise ValueError("pass one column of the data frame, or its rows as a list of dicts")
    if hasattr(inputs, "iloc"):
        return ["" if missing else x for x, missing in zip(inputs, inputs.isna(), strict=True)]
    return inputs
