"""A model that is ready for raw text. Pipelines, file jobs, Ray and the server all run this."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..text.inputs import Arrays, Features, length_of, pad_arrays
from .batching import BatchLimits, CacheLookup, Prediction, by_length
from .processor import Document, Processor

CHUNK = 256
"""Texts read ahead, whose passages are sorted by length together. Of a list, four times that."""
PARTS = 4
"""Of a chunk, where one part is tokenized while the model runs on the one before."""


class Runtime(Protocol):
    """What computes a model's logits: torch, or ONNX Runtime."""

    limits: BatchLimits
    is_concurrent: bool
    """Whether it pays to tokenize the next texts while it runs."""

    def map(self, decode: Callable[[Arrays], Any], batches: Iterable[Arrays]) -> Iterable[Any]:
        """Add the logits to each batch, and decode it."""


@dataclass(frozen=True)
class Filters:
    """Which mentions are kept. `Analyzer.records` describes the fields."""

    min_score: float = 0
    implicit: bool = True
    implied_opinions: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise ValueError(f"the minimum score must be from 0 to 1, not {self.min_score}")

    def keep(self, mention: Mapping[str, Any]) -> bool:
        """Whether a mention passes."""
        return not (
            mention["score"] < self.min_score
            or (not self.implicit and not mention["aspect"])
            or (not self.implied_opinions and mention.get("opinion_implied"))
        )


@dataclass
class Analyzer:
    """A processor for the text and the decoding, and a runtime for the model between them.

    Attributes:
        checkpoint: The model's folder.
        topics: Gives each mention a topic, by its `assign`.
        batch_size: The most passages in a batch. By default their lengths alone decide.
    """

    processor: Processor
    runtime: Runtime
    checkpoint: Path
    filters: Filters = field(default_factory=Filters)
    topics: Any = None
    batch_size: int | None = None

    @property
    def config(self) -> Any:
        """The model's settings."""
        return self.processor.config

    def __call__(self, inputs: Any, batch_size: int | None = None, **options: Any) -> Any:
        """The mentions in one input, or in each of many.

        A list, a pandas column or a data frame gives a list; other iterables stream. The options
        are those of `records`.
        """
        single = isinstance(inputs, str | bytes | Mapping) or not _is_collection(inputs)
        records = self.records([inputs] if single else inputs, batch_size=batch_size, **options)
        mentions = (record["mentions"] for record in records)
        if single:
            return next(mentions)
        is_in_memory = isinstance(inputs, list | tuple) or hasattr(inputs, "__array__")
        return list(mentions) if is_in_memory else mentions

    def records(
        self,
        inputs: Iterable[Any],
        *,
        batch_size: int | None = None,
        keep_going: bool = False,
        cache: Any = None,
        aspects: Any = None,
        question: str | None = None,
        truncation: Any = None,
        num_workers: int | None = None,
        **filters: Any,
    ) -> Iterator[dict[str, Any]]:
        """A whole record for each input, in order. A data frame's rows keep their columns.

        Args:
            inputs: Texts, or records with `text`.
            batch_size: The most passages in a batch.
            keep_going: Give a faulty input a record with an `error`, rather than raise.
            cache: A dict or the like, with which a sentence that recurs is run only once.
            aspects: The aspects to answer about, in every input.
            question: What the texts answer, for those that have no `question` of their own.
            truncation: Changes nothing: a text of any length is read whole.
            num_workers: Changes nothing: the model already uses every core.
            **filters: `min_score` leaves out mentions that score lower, `implicit=False` those
                whose aspect is implicit, and `implied_opinions=False` those with no opinion word.
        """
        keep = replace(self.filters, **{k: x for k, x in filters.items() if x is not None}).keep
        if question:
            self.note_unread_question()
        is_frame, inputs = hasattr(inputs, "columns"), _listed(inputs)
        size, inputs = 4 * CHUNK if isinstance(inputs, list) else CHUNK, iter(inputs)
        while items := list(islice(inputs, size)):
            asked = [_answering(item, question) for item in items] if question else items
            records = self.analyze(asked, aspects, keep_going, cache, batch_size)
            records = [x | {"mentions": list(filter(keep, x["mentions"]))} for x in records]
            records = self.topics.assign(records, adapt=False) if self.topics else records
            yield from map(_with_columns, items, records) if is_frame else records

    def note_unread_question(self) -> None:
        """Tell a user who gave a question if this model passes over it."""
        if not self.config.read_questions:
            note = "This model reads no questions, and takes each answer by itself"
            logging.getLogger(__name__).warning(note)

    def analyze(
        self, items: list[Any], aspects: Any, keep_going: bool, cache: Any, batch_size: int | None
    ) -> list[dict[str, Any]]:
        """An unfiltered record for each input. Their passages are batched together."""

        def preprocess(part: list[Any]) -> list[Document]:
            return [self._preprocess(item, aspects, keep_going) for item in part]

        size = max(len(items) // PARTS + 1, CHUNK // PARTS)
        size = size if self.runtime.is_concurrent else len(items)
        documents, rest, records = preprocess(items[:size]), items[size:], []
        with ThreadPoolExecutor(1) as ahead:
            while documents:
                rows = [row for document in documents for row, _ in document.passages]
                # This comes first, or each query of the cache would wait for the other thread.
                lookup = CacheLookup(rows, {} if cache is None else cache)
                following = ahead.submit(preprocess, rest[:size])
                predictions = lookup.complete(self._predict([*lookup.missing.values()], batch_size))
                records += [self._postprocess(document, predictions) for document in documents]
                documents, rest = following.result(), rest[size:]
        return records

    def _preprocess(self, item: Any, aspects: Any, keep_going: bool) -> Document:
        try:
            return self.processor.preprocess(item, aspects)
        except ValueError as error:
            if not keep_going:
                raise
            text = item.get("text") if isinstance(item, Mapping) else item
            return Document(text, error=str(error))

    def _predict(self, rows: list[Features], batch_size: int | None) -> list[Prediction]:
        most_rows = batch_size or self.batch_size or sys.maxsize
        groups = list(by_length(list(map(length_of, rows)), self.runtime.limits, most_rows))
        batches = (self._batch([rows[index] for index in group]) for group in groups)
        predictions: dict[int, Prediction] = {}
        for group, own in zip(
            groups, self.runtime.map(self.processor.decode, batches), strict=True
        ):
            predictions.update(zip(group, own, strict=True))
        return [predictions[index] for index in range(len(rows))]

    def _batch(self, rows: list[Features]) -> Arrays:
        batch = pad_arrays(rows, self.processor.tokenizer.pad_token_id or 0)
        if self.config.styles:
            batch["style_ids"] = np.full(len(rows), self.config.style_index(), np.int64)
        return batch

    def _postprocess(self, document: Document, predictions: Iterator[Prediction]) -> dict[str, Any]:
        if document.error:
            return {"text": document.text, "mentions": [], "error": document.error}
        own = list(islice(predictions, len(document.passages)))
        return self.processor.postprocess(document, own)


def _answering(item: Any, question: str) -> Any:
    if not isinstance(item, Mapping):
        return {"text": item, "question": question}
    return item if isinstance(item.get("question"), str | list) else {**item, "question": question}


def _with_columns(row: dict[str, Any], record: dict[str, Any]) -> dict[str, Any]:
    """A frame's own `language` isn't lost under the one that was found."""
    displaced = {"input_language": row["language"]} if "language" in row.keys() & record else {}
    return row | displaced | record


def _is_collection(inputs: Any) -> bool:
    is_indexed = hasattr(inputs, "__getitem__") and not np.isscalar(inputs)  # as torch's data sets
    return isinstance(inputs, Iterable) or is_indexed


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
