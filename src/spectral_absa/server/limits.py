"""How large a request may be, and how long it may take."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from fastapi import HTTPException, Request

Result = TypeVar("Result")

CLIENT_GONE = 499
"""The status that nginx logs for this. Only the metrics ever show it."""


@dataclass(frozen=True)
class Limits:
    """Past these a request is refused."""

    body_bytes: int = 1_000_000
    texts: int = 256
    """In one request."""
    waiting_texts: int = 2048
    """Of all requests to a route together."""
    body_seconds: float = 60
    """For the client to send the body."""
    answer_seconds: float = 600
    """For the model to answer it."""


class BodyLimit:
    """Refuses a body as soon as it is too large, whatever its headers claim, or too slow."""

    def __init__(self, app: Any, limits: Limits) -> None:
        self.app, self.limits = app, limits

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Pass a request on, counting its bytes and its seconds."""
        most, seconds, size = self.limits.body_bytes, self.limits.body_seconds, 0
        deadline: float | None = asyncio.get_running_loop().time() + seconds

        async def limited() -> Any:
            nonlocal size, deadline
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                cause = f"the body didn't arrive within {seconds:g} seconds"
                raise HTTPException(408, cause, {"Connection": "close"}) from None
            if (size := size + len(message.get("body", b""))) > most:
                raise HTTPException(413, f"a request may have {most:,} bytes")
            if not message.get("more_body"):
                deadline = None
            return message

        await self.app(scope, limited if scope["type"] == "http" else receive, send)


async def while_wanted(
    work: Coroutine[Any, Any, Result], request: Request, seconds: float
) -> Result:
    """The result of some work, which is cancelled if the client leaves or the time runs out."""
    working, leaving = asyncio.create_task(work), asyncio.create_task(_disconnect(request))
    try:
        done, _ = await asyncio.wait(
            [working, leaving], timeout=seconds, return_when=asyncio.FIRST_COMPLETED
        )
    finally:
        working.cancel()
        leaving.cancel()
    if working in done:
        return working.result()
    if leaving in done:
        raise HTTPException(CLIENT_GONE, "the client has gone")
    raise HTTPException(504, f"no answer within {seconds:g} seconds; send less text at a time")


async def _disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
