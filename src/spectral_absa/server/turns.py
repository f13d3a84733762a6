"""Requests take turns at the model: short ones together, and a long one by a few sentences."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any

from ..pipelines.analyzer import Analyzer, Runtime
from ..routing import LanguageRouter
from ..text.inputs import Arrays
from ..topics.encoder import open_encoder

TURN = 256
"""The tokens of a long request that a CPU runs before the others have their turn."""
MOST_ASIDE = 16
"""Long requests that are under way at once. Each holds all its sentences in memory."""

MODEL_THREAD = ThreadPoolExecutor(1, "models")
"""Its queue is the order of the turns. torch keeps workers for each thread that calls it, and they
slow down once they outnumber the cores, so this is the only lasting thread that does."""

_ASIDE = ThreadPoolExecutor(MOST_ASIDE, "aside")
_OPENING = threading.Lock()  # transformers patches torch while it loads a model
_unfinished: set[Future[Any]] = set()


class NotOpenError(RuntimeError):
    """A text needs the multilingual model, and opening that would hold up the model's thread."""


class SharedModel:
    """An analyzer, in a form for each of the two places where a request is read."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self._other: Analyzer | None = None

    def in_one_turn(self) -> Analyzer:
        """For the model's thread. It raises `NotOpenError` rather than load a model."""
        if isinstance(self.analyzer, LanguageRouter):
            return replace(self.analyzer, open_other=self._opened_other)
        return self.analyzer

    def in_turns(self, dropped: threading.Event) -> Analyzer:
        """For any other thread. It raises `CancelledError` at its first turn after `dropped`."""

        def taking_turns(model: Analyzer) -> Analyzer:
            return replace(model, runtime=TurnTakingRuntime(model.runtime, dropped))

        if isinstance(router := self.analyzer, LanguageRouter):
            own = replace(router, open_other=lambda: taking_turns(self._open_other(router)))
            return taking_turns(own)
        return taking_turns(self.analyzer)

    def _opened_other(self) -> Analyzer:
        if self._other is None:
            raise NotOpenError
        return self._other

    def _open_other(self, router: LanguageRouter) -> Analyzer:
        if self._other is None:
            with _OPENING:
                other = router.other()
                if router.topics:
                    open_encoder(True)
            self._other = other
        return self._other


class TurnTakingRuntime:
    """Hands small batches to the model's thread, each when the one before is done."""

    is_concurrent = False

    def __init__(self, runtime: Runtime, dropped: threading.Event) -> None:
        self.runtime, self.dropped = runtime, dropped
        tokens = max(TURN, runtime.limits.tokens // 8)  # a GPU's turn grows with its batches
        self.limits = runtime.limits._replace(tokens=tokens)

    def map(self, decode: Callable[[Arrays], Any], batches: Iterable[Arrays]) -> Iterator[Any]:
        """Add the logits to each batch, and decode it."""
        for batch in batches:
            yield from MODEL_THREAD.submit(self._turn, decode, batch).result()

    def _turn(self, decode: Callable[[Arrays], Any], batch: Arrays) -> list[Any]:
        if self.dropped.is_set():
            raise CancelledError
        return list(self.runtime.map(decode, [batch]))


def run_aside(work: Callable[[], Any]) -> Future[Any]:
    """Run in a thread that ends afterwards, and with it any workers that torch gave it."""

    def in_new_thread() -> Any:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()

    future = _ASIDE.submit(in_new_thread)
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    return future


def finish_work(seconds: float) -> bool:
    """Wait for all that is under way, and tell whether it ended in time."""
    return not wait([*_unfinished, MODEL_THREAD.submit(lambda: None)], seconds).not_done
