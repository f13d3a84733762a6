"""Requests that arrive together share a pipeline's batches."""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..models.pipeline_base import PassagePipeline

MOST_TOGETHER = 256
"""Texts that go to the pipeline at once, past which a request waits for the next round."""


class QueueFullError(RuntimeError):
    """Too many texts are waiting already."""


class Request(NamedTuple):
    """Some inputs that wait for their records."""

    inputs: list[Any]
    parameters: Mapping[str, Any]
    answer: asyncio.Future[list[dict[str, Any]]]


class Batcher:
    """Runs a pipeline in one thread, each time on all that has arrived since the last."""

    def __init__(self, pipeline: PassagePipeline, most_waiting: int) -> None:
        self.pipeline, self.most_waiting = pipeline, most_waiting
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
        return await asyncio.shield(
            request.answer
        )  # the others' round outlives a caller that leaves

    async def _work(self) -> None:
        while self.waiting:
            requests = self._next_round()
            try:
                records = iter(await asyncio.to_thread(self._run, requests))
            except Exception as error:  # each caller raises it
                for request in requests:
                    request.answer.set_exception(error)
            else:
                for request in requests:
                    request.answer.set_result([next(records) for _ in request.inputs])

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
        return list(self.pipeline.records(inputs, keep_going=True, **requests[0].parameters))
