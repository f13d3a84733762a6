"""What the server tells Prometheus."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from fastapi import Response
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.exposition import choose_encoder

from .batching import Batcher

SECONDS = 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600


class Metrics:
    """Of the routes that have a model. Each app has a registry of its own."""

    def __init__(self, batchers: Mapping[str, Batcher]) -> None:
        self.routes, self.registry = set(batchers), CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "spectral_absa", "registry": self.registry}
        self.requests = Counter("requests", "Finished requests.", ["route", "status"], **ours)
        self.seconds = Histogram(
            "request_duration_seconds", "Time to a response.", ["route"], buckets=SECONDS, **ours
        )
        self.texts = Counter("texts", "Texts that were answered.", ["route"], **ours)
        waiting = Gauge("waiting_texts", "Texts accepted and not yet answered.", ["route"], **ours)
        for route, batcher in batchers.items():
            waiting.labels(route).set_function(partial(getattr, batcher, "unanswered"))
        ProcessCollector(registry=self.registry)

    def response(self, accept: str) -> Response:
        """In the format that an Accept header asks for."""
        encode, media_type = choose_encoder(accept)
        return Response(encode(self.registry), media_type=media_type)


class Measured:
    """Counts and times requests, also those that are refused before they reach a model."""

    def __init__(self, app: Any, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Pass a request on, and note its status."""
        start, status = time.perf_counter(), 500

        async def noted(message: Any) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noted)
        finally:
            route = scope.get("path", "").rpartition("/")[2]  # the app may be mounted in another
            if route in self.metrics.routes:
                self.metrics.requests.labels(route, status).inc()
                self.metrics.seconds.labels(route).observe(time.perf_counter() - start)
