"""Serving until the process is told to stop."""

import logging
import signal
import socket
from contextlib import suppress
from dataclasses import replace

from ..errors import require_extra
from ..loading import ModelOptions
from ..topics import TopicsSource
from .batching import MODEL_THREAD

logger = logging.getLogger(__name__)


def serve(
    *models: ModelOptions,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    topics: TopicsSource | None = None,
) -> None:
    """Load the models and answer over HTTP. On SIGTERM, finish what was accepted and return."""
    require_extra("serve", "serving", "fastapi", "fastapi_offline", "uvicorn")
    import uvicorn

    from .app import make_app

    analyzers = [MODEL_THREAD.submit(replace(x, topics=topics).open).result() for x in models]
    app = make_app(*analyzers, token=token)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        logger.info("Serving on http://%s:%d", host, listener.getsockname()[1])
        config = uvicorn.Config(app, log_level="warning")
        # uvicorn raises the signal again once it has shut down.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        signal.signal(signal.SIGTERM, before)
