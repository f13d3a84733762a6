"""Requests that arrive together share a model's batches."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from ..pipelines.analyzer import Analyzer

MOST_TOGETHER = 256
"""Texts that go to the model at once, past which a request waits for the next round."""
LULL, MOST_LULLS = 0.005, 10
"""A round starts once nothing has arrived for this many seconds, or after this many such waits."""

MODEL_THREAD = ThreadPoolExecutor(1, "models")
"""torch keeps workers for each thread that calls it, and they slow down once they outnumber the
cores. So one thread loads and runs all the models."""


class QueueFullError(RuntimeError):
    """Too many texts are waiting already."""


class Request(NamedTuple):
    """Some inputs that wait for their records."""

    inputs: list[Any]
    parameters: Mapping[str, Any]
    answer: asyncio.Future[list[dict[str, Any]]]


class Batcher:
    """Runs a model in one thread, each time on all that has arrived since the last."""

    def __init__(self, analyzer: Analyzer, most_waiting: int) -> None:
        self.analyzer, self.most_waiting = analyzer, most_waiting
        self.waiting: list[Request] = []
        self.worker: asyncio.Task[None] | None = None

    async def __call__(
        self, inputs: list[Any], parameters: Mapping[str, Any]
    ) -> list[dict[str, Any]]:
        """A record for each input. A faulty one has an `error`."""
        if sum(len(request.inputs) for request in self.waiting) + len(inputs) > self.most_waiting:
            raise QueueFullError(f"at most {self.most_waiting:,} texts may wait; try again shortly")
        request = Request(inputs, parameters, asyncio.get_running_loop().create_future())
        self.waiting.append(request)
        if self.worker is None or self.worker.done():
            self.worker = asyncio.create_task(self._work())
        return await asyncio.shield(request.answer)  # the round outlives a caller that leaves

    async def _work(self) -> None:
        while self.waiting:
            await self._lull()
            requests = self._next_round()
            try:
                records = iter(await asyncio.wrap_future(MODEL_THREAD.submit(self._run, requests)))
            except Exception as error:  # each caller raises it
                for request in requests:
                    request.answer.set_exception(error)
            else:
                for request in requests:
                    request.answer.set_result([next(records) for _ in request.inputs])

    async def _lull(self) -> None:
        """Clients that were answered together ask again together, but not in the same instant."""
        for _ in range(MOST_LULLS):
            before = len(self.waiting)
            await asyncio.sleep(LULL)
            if len(self.waiting) == before:
                return

    def _next_round(self) -> list[Request]:
        """The oldest request, and those with its parameters that fit in."""
        parameters, size = self.waiting[0].parameters, 0
        chosen: list[Request] = []
        left: list[Request] = []
        for request in self.waiting:
            fits = request.parameters == parameters and size < MOST_TOGETHER
            (chosen if fits else left).append(request)
            size += len(request.inputs) * fits
        self.waiting = left
        return chosen

    def _run(self, requests: list[Request]) -> list[dict[str, Any]]:
        inputs = [item for request in requests for item in request.inputs]
        return list(self.analyzer.records(inputs, keep_going=True, **requests[0].parameters))
