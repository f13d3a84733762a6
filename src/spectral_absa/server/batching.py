"""Short requests that arrive together share a model's batches, and a long one is read aside."""

import asyncio
import threading
from collections import defaultdict, deque
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from ..pipelines.analyzer import Analyzer
from .turns import MODEL_THREAD, NotOpenError, SharedModel, run_aside

SHORT = 2000
"""The bytes of a request that is answered in one turn."""
MOST_TOGETHER = 32_000
"""The bytes of short requests in one round, past which the next waits for another."""
LULL, MOST_LULLS = 0.002, 25
"""A round starts once nothing has arrived for this many seconds, or after this many such waits."""

Records = list[dict[str, Any]]


class QueueFullError(RuntimeError):
    """Too many texts are waiting already."""


class Request(NamedTuple):
    """Some inputs that wait for a round."""

    inputs: list[Any]
    parameters: Mapping[str, Any]
    size: int
    answer: Future[Records]


class Batcher:
    """Shares a model between requests. To drop one, cancel its call.

    Attributes:
        unanswered: The number of texts that it has accepted and not yet answered.
    """

    def __init__(self, analyzer: Analyzer, most_waiting: int) -> None:
        self.model, self.most_waiting, self.unanswered = SharedModel(analyzer), most_waiting, 0
        self._waiting: deque[Request] = deque()
        self._worker: asyncio.Task[None] | None = None

    async def __call__(self, inputs: list[Any], parameters: Mapping[str, Any]) -> Records:
        """A record for each input. A faulty one has an `error`."""
        if self.unanswered + len(inputs) > self.most_waiting:
            raise QueueFullError(f"at most {self.most_waiting:,} texts may wait; try again shortly")
        self.unanswered += len(inputs)
        try:
            if (size := len(repr([inputs, parameters]).encode())) <= SHORT:
                with suppress(NotOpenError):
                    return await self._in_a_round(Request(inputs, parameters, size, Future()))
            return await self._aside(inputs, parameters)
        finally:
            self.unanswered -= len(inputs)

    async def _aside(self, inputs: list[Any], parameters: Mapping[str, Any]) -> Records:
        dropped = threading.Event()
        model = self.model.in_turns(dropped)
        try:
            return await asyncio.wrap_future(run_aside(lambda: _read(model, inputs, parameters)))
        finally:
            dropped.set()

    async def _in_a_round(self, request: Request) -> Records:
        self._waiting.append(request)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.wrap_future(request.answer)

    async def _work(self) -> None:
        while self._waiting:
            await self._lull()
            await asyncio.wrap_future(MODEL_THREAD.submit(self._run_round))

    async def _lull(self) -> None:
        """Clients that were answered together ask again together, but not in the same instant."""
        for _ in range(MOST_LULLS):
            before = len(self._waiting)
            await asyncio.sleep(LULL)
            if len(self._waiting) == before:
                return

    def _run_round(self) -> None:
        """Answer those that wait now that the turn has come, unless they were dropped."""
        by_parameters: dict[str, list[Request]] = defaultdict(list)
        size = 0
        while self._waiting and size < MOST_TOGETHER:
            request = self._waiting.popleft()
            if request.answer.set_running_or_notify_cancel():
                by_parameters[repr(request.parameters)].append(request)
                size += request.size
        for requests in by_parameters.values():
            self._answer(requests)

    def _answer(self, requests: list[Request]) -> None:
        """If they fail together, each is tried alone, so that only the cause gets the error."""
        inputs = [item for request in requests for item in request.inputs]
        try:
            records = iter(_read(self.model.in_one_turn(), inputs, requests[0].parameters))
        except Exception as error:  # its caller raises it
            if len(requests) == 1:
                return requests[0].answer.set_exception(error)
            for request in requests:
                self._answer([request])
        else:
            for request in requests:
                request.answer.set_result([next(records) for _ in request.inputs])


def _read(model: Analyzer, inputs: list[Any], parameters: Mapping[str, Any]) -> Records:
    return list(model.records(inputs, keep_going=True, **parameters))
