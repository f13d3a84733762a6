"""The routes and their errors."""

import secrets
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, ConfigDict, Field

from ..data.writers import json_line
from .batching import Batcher, QueueFullError
from .limits import BodyLimit, Limits, while_wanted
from .metrics import Measured, Metrics

ASSETS = Path(__file__).parent / "assets"
DESCRIPTION = "Finds what a text says about what, or the sentiment on aspects that you name."

Input = str | dict[str, Any]
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


class Parameters(BaseModel):
    """Options of the pipeline's call."""

    model_config = ConfigDict(extra="forbid")

    aspects: list[Input] | None = None
    question: str | None = None
    min_score: float | None = Field(None, ge=0, le=1)
    implicit: bool | None = None
    implied_opinions: bool | None = None
    truncation: bool | None = None


class Payload(BaseModel):
    """One input or several, as Hugging Face's endpoints take them."""

    inputs: Input | list[Input] = Field(examples=["The pizza was great but the waiter was rude."])
    parameters: Parameters | None = None


def make_app(*pipelines: Any, token: str | None = None, limits: Limits | None = None) -> FastAPI:
    """An ASGI app. A model that finds aspects answers /analyze, and a classifier /classify.

    Args:
        *pipelines: What `load` or `ModelOptions.open` gives.
    """
    limits = limits or Limits()
    analyzers = [getattr(pipeline, "analyzer", pipeline) for pipeline in pipelines]
    routes = {"analyze" if x.processor.finds_aspects else "classify": x for x in analyzers}
    if len(routes) < len(analyzers):
        raise ValueError(
            "give at most one `model` that finds aspects, and one that classifies them"
        )
    batchers = {route: Batcher(x, limits.waiting_texts) for route, x in routes.items()}
    metrics = Metrics(batchers)
    app = FastAPIOffline(title="spectral-absa", description=DESCRIPTION, redoc_url=None)

    async def authorize(credentials: Credentials) -> None:
        given = credentials.credentials if credentials else ""
        if token and not secrets.compare_digest(given.encode(), token.encode()):
            raise HTTPException(
                401, "send the token as 'Authorization: Bearer ...'", {"WWW-Authenticate": "Bearer"}
            )

    async def answer(route: str, payload: Payload, request: Request) -> Response:
        if route not in batchers:
            raise HTTPException(404, f"this server has no model for /{route}")
        several = isinstance(payload.inputs, list)
        inputs = payload.inputs if isinstance(payload.inputs, list) else [payload.inputs]
        if len(inputs) > limits.texts:
            raise HTTPException(
                413, f"a request may hold {limits.texts:,} texts, not {len(inputs):,}"
            )
        parameters = payload.parameters.model_dump(exclude_none=True) if payload.parameters else {}
        try:
            work = batchers[route](inputs, parameters)
            records = await while_wanted(work, request, limits.answer_seconds)
        except QueueFullError as error:
            raise HTTPException(429, str(error), {"Retry-After": "1"}) from None
        if faults := [f"input {i}: {x['error']}" for i, x in enumerate(records) if "error" in x]:
            raise HTTPException(422, "; ".join(faults[:10]).encode(errors="replace").decode())
        metrics.texts.labels(route).inc(len(records))
        mentions = [record["mentions"] for record in records]
        return Response(
            json_line(mentions if several else mentions[0]), media_type="application/json"
        )

    @app.post("/analyze", dependencies=[Depends(authorize)])
    async def analyze(payload: Payload, request: Request) -> Response:
        """The mentions in a text, or a list of them for each of several."""
        return await answer("analyze", payload, request)

    @app.post("/classify", dependencies=[Depends(authorize)])
    async def classify(payload: Payload, request: Request) -> Response:
        """The sentiment on the `aspects` of each input, or on those in the parameters."""
        return await answer("classify", payload, request)

    @app.get("/health")
    async def health() -> dict[str, list[str]]:
        """The routes that have a model."""
        return {"routes": list(batchers)}

    @app.get("/metrics", include_in_schema=False)
    async def scrape(request: Request) -> Response:
        """For Prometheus."""
        return metrics.response(request.headers.get("Accept", ""))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        """A form to try a text."""
        return FileResponse(ASSETS / "page.html", media_type="text/html")

    @app.get("/page.js", include_in_schema=False)
    async def script() -> FileResponse:
        """The form's script."""
        return FileResponse(ASSETS / "page.js", media_type="text/javascript")

    app.add_exception_handler(RequestValidationError, _name_the_faults)
    app.add_middleware(BodyLimit, limits=limits)
    app.add_middleware(Measured, metrics=metrics)
    return app


async def _name_the_faults(request: Request, error: Any) -> Response:
    """FastAPI's own answer repeats the input, which may not be fit for JSON."""
    faults = (
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:10]
    )
    return Response(json_line({"detail": "; ".join(faults)}), 422, media_type="application/json")
