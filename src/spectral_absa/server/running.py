"""Serving until the process is told to stop."""

import logging
import signal
import socket
from contextlib import suppress

from ..errors import require_extra
from ..model_options import ModelOptions
from ..tasks import find_task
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
    require_extra("serve", "serving", "fastapi", "uvicorn")
    import uvicorn

    from .app import make_app

    pipelines = [MODEL_THREAD.submit(model.load, topics=topics).result() for model in models]
    if len({find_task(x.model.config.task).FINDS_ASPECTS for x in pipelines}) < len(pipelines):
        raise ValueError(
            "give at most one `model` that finds aspects, and one that classifies them"
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        logger.info("Serving on http://%s:%d", host, listener.getsockname()[1])
        config = uvicorn.Config(make_app(*pipelines, token=token), log_level="warning")
        # uvicorn raises the signal again once it has shut down.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        signal.signal(signal.SIGTERM, before)
