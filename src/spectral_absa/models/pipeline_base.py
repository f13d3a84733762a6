"""What the pipelines share: texts are cut into passages, which are batched by length."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import torch
from transformers import Pipeline

from .inputs import Batch, Features, pad_batch

Answer = dict[str, list[Any]]
"""What the model says of one passage."""

CHUNK = 256
"""Texts read ahead, whose passages are sorted by length together. Of a list, four times that."""
MAX_TOKENS = 2048
MAX_CELLS = 32768
"""A batch's budgets, padding included. Graphs and tables grow with the square of the length."""
CPU_PADDING, GPU_PADDING = 32, 512
"""The most padding in a batch: about the tokens that cost as much as starting another."""


@dataclass
class Job:
    """One text on its way through a pipeline."""

    text: Any
    inputs: list[tuple[Features, Any]]
    """Each passage's model input, and what `postprocess` needs to know about it."""
    outputs: list[Answer] = field(default_factory=list)
    error: str | None = None


class PassagePipeline(Pipeline):
    """`preprocess` makes a `Job` of an input, and `postprocess` a record of a finished `Job`."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = False
    _load_video_processor = _load_feature_extractor = False

    runtime: Callable[[Callable[[Batch], Answer], Iterable[Batch]], Iterable[Answer]] | None = None
    """A `map` that first adds `logits` or `encoder_states` to each batch, in torch's place."""

    def __call__(self, inputs: Any, batch_size: int | None = None, **filters: Any) -> Any:
        """The mentions in one input, a list of them for a list, an iterator for other iterables.

        Args:
            batch_size: The most passages in a batch. By default their lengths decide.
            filters: `min_score`, `implicit` and `implied_opinions`, as in `records`.
        """
        single = isinstance(inputs, str | bytes | Mapping) or not _is_collection(inputs)
        records = self.records([inputs] if single else inputs, batch_size=batch_size, **filters)
        mentions = (record["mentions"] for record in records)
        if single:
            return next(mentions)
        return list(mentions) if isinstance(inputs, list | tuple) else mentions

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
    ) -> Iterator[dict[str, Any]]:
        """A whole record for each input, in order.

        Args:
            keep_going: Give a faulty input a record with an `error`, rather than raise.
            cache: A dict or the like, with which a sentence that recurs is run only once.
            min_score: Leave out mentions that score lower.
            implicit: False leaves out mentions whose aspect is implicit.
            implied_opinions: False leaves out those with no opinion word. The filters can also be
                set for all calls, when the pipeline is made.
        """
        given = self._sanitize_parameters(min_score, implicit, implied_opinions)[2]
        filters = self._postprocess_params | given
        self.model.eval()
        chunk, inputs = 4 * CHUNK if isinstance(inputs, list) else CHUNK, iter(inputs)
        while jobs := [self._start(item, keep_going) for item in islice(inputs, chunk)]:
            self._run(jobs, batch_size or self._batch_size or MAX_TOKENS, cache)
            for job in jobs:
                failed = {"text": job.text, "mentions": [], "error": job.error}
                yield failed if job.error else _filtered(self.postprocess(job), **filters)

    def _start(self, item: Any, keep_going: bool) -> Job:
        try:
            return self.preprocess(item)
        except ValueError as error:
            if not keep_going:
                raise
            return Job(item.get("text") if isinstance(item, Mapping) else item, [], [], str(error))

    def _run(self, jobs: list[Job], batch_size: int, cache: Any) -> None:
        rows = [row for job in jobs for row, _ in job.inputs]
        if cache is None:
            answers = iter(self._answer(rows, batch_size))
        else:
            keys = [hashlib.sha256(repr(row).encode()).digest() for row in rows]
            known = {key: cache.get(key) for key in keys}
            new = {key: row for key, row in zip(keys, rows, strict=True) if known[key] is None}
            for key, answer in zip(new, self._answer([*new.values()], batch_size), strict=True):
                known[key] = cache[key] = answer
            answers = (known[key] for key in keys)
        for job in jobs:
            job.outputs = list(islice(answers, len(job.inputs)))

    def _answer(self, rows: list[Features], batch_size: int) -> list[Answer]:
        answers: dict[int, Answer] = {}
        most_padding = CPU_PADDING if self.device.type == "cpu" else GPU_PADDING
        lengths = [len(row["input_ids"]) for row in rows]
        groups = list(_batches(lengths, batch_size, self._most_tokens(), most_padding))
        pad = self.tokenizer.pad_token_id or 0
        batches = (pad_batch([rows[i] for i in indexes], pad) for indexes in groups)
        results = (self.runtime or map)(self._answer_batch, batches)
        for indexes, outputs in zip(groups, results, strict=True):
            for row, index in enumerate(indexes):
                answers[index] = {name: values[row] for name, values in outputs.items()}
        return [answers[index] for index in range(len(rows))]

    def _answer_batch(self, batch: Batch) -> Answer:
        with self._precision():
            return {name: value.tolist() for name, value in self.forward(batch).items()}

    def _most_tokens(self) -> int:
        return MAX_TOKENS

    def _precision(self) -> AbstractContextManager:
        """On a GPU a float32 model computes in half precision, and its weights stay as they are."""
        half = self.device.type == "cuda" and self.model.dtype == torch.float32
        return torch.autocast("cuda", torch.float16) if half else nullcontext()

    def _sanitize_parameters(
        self,
        min_score: float | None = None,
        implicit: bool | None = None,
        implied_opinions: bool | None = None,
        **kwargs: Any,
    ) -> tuple[dict, dict, dict]:
        if min_score is not None and not 0 <= min_score <= 1:
            raise ValueError(f"the minimum score must be from 0 to 1, not {min_score}")
        filters = {"min_score": min_score, "implicit": implicit, "implied_opinions": implied_opinions}
        return {}, {}, {name: value for name, value in filters.items() if value is not None}


def _filtered(
    record: dict[str, Any], min_score: float = 0, implicit: bool = True, implied_opinions: bool = True
) -> dict[str, Any]:
    kept = [m for m in record["mentions"] if m["aspect"] or implicit]
    kept = [m for m in kept if implied_opinions or not m.get("opinion_implied")]
    return {**record, "mentions": [m for m in kept if not m["score"] < min_score]}  # NaN stays


def text_of(item: Any) -> str:
    """The text of an input: a string, or a record with `text`."""
    if isinstance(item, Mapping) and "text" not in item:
        raise ValueError(f"an input has no 'text'; its keys are {list(item)}")
    text = item["text"] if isinstance(item, Mapping) else item
    if not isinstance(text, str):
        raise ValueError(f"a text must be a string, not {text!r:.60}")
    return text


def _batches(
    lengths: list[int], batch_size: int, most_tokens: int, most_padding: int
) -> Iterator[list[int]]:
    """Indexes in batches of similar length, longest first, within the budgets."""
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0] if batch else index]
        room = min(batch_size, most_tokens // longest, MAX_CELLS // longest**2)
        padding += longest - lengths[index]
        if batch and (len(batch) >= room or padding > most_padding):
            yield batch
            batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch


def _is_collection(inputs: Any) -> bool:
    if hasattr(inputs, "columns"):  # iterating over a data frame gives its column names
        raise ValueError("pass one column of the data frame, or its rows as a list of dicts")
    return isinstance(inputs, Iterable | torch.utils.data.Dataset)
