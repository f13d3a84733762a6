"""Serving until the process is told to stop."""

import asyncio
import logging
import os
import signal
import socket
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import require_extra
from ..loading import ModelOptions
from ..pipelines.analyzer import Analyzer
from ..topics import TopicsSource
from ..topics.encoder import open_encoder
from .turns import MODEL_THREAD, finish_work

logger = logging.getLogger(__name__)

LAST_TURN = 5
"""Seconds that the work of dropped requests gets to end, before the process does."""
SWITCH_INTERVAL = 0.0002
"""Seconds. torch gives up the GIL for each operator, and with Python's default it would wait 5 ms
each time while another thread splits a long text."""


def serve(
    *models: ModelOptions,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    topics: TopicsSource | None = None,
    request_timeout: float = 600,
    shutdown_timeout: int = 20,
) -> None:
    """Load the models and answer over HTTP, until SIGTERM or Ctrl-C.

    Args:
        request_timeout: The seconds within which a request is answered or given up.
        shutdown_timeout: The seconds that accepted requests get once it is told to stop.
    """
    require_extra("serve", "serving", "fastapi", "fastapi_offline", "prometheus_client", "uvicorn")
    import uvicorn

    from .app import Limits, make_app

    analyzers = [MODEL_THREAD.submit(_ready, replace(x, topics=topics)).result() for x in models]
    limits = Limits(
        body_seconds=min(Limits.body_seconds, request_timeout), answer_seconds=request_timeout
    )
    config = uvicorn.Config(
        partial(_refusing_when_cut_off, make_app(*analyzers, token=token, limits=limits)),
        interface="asgi3",
        log_level="warning",
        timeout_graceful_shutdown=shutdown_timeout,
    )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        logger.info("Serving on http://%s:%d", host, listener.getsockname()[1])
        sys.setswitchinterval(SWITCH_INTERVAL)
        # uvicorn raises the signal again once it has shut down.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        signal.signal(signal.SIGTERM, before)
    if not finish_work(LAST_TURN):  # such as a download, for which Python's exit would wait
        logger.warning("Stopping without waiting for the work that is left")
        os._exit(0)


def _ready(model: ModelOptions) -> Analyzer:
    """The model, after a text that loads whatever else the first request would wait for."""
    analyzer = model.open()
    if analyzer.topics:
        open_encoder(False)
    analyzer([{"text": "The soup was good.", "aspects": ["soup"]}], keep_going=True)
    return analyzer


async def _refusing_when_cut_off(app: Any, scope: Any, receive: Any, send: Any) -> None:
    """uvicorn cancels the requests that outlast a shutdown, and would call that a crash."""
    from fastapi.responses import JSONResponse

    try:
        await app(scope, receive, send)
    except asyncio.CancelledError:
        if scope["type"] != "http":
            raise
        refusal = JSONResponse({"detail": "the server is stopping; try again"}, 503)
        await refusal(scope, receive, send)
