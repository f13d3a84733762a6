"""Flags that travel together. Each function here lists some, and makes one object of them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from . import options as o


def with_groups(**groups: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Put each group's flags in the place of the command's parameter that has its name."""
    flags = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Callable[..., Any]) -> Any:
        own = [x for x in inspect.signature(command).parameters.values() if x.name not in groups]
        parameters = [*own, *(x for group in flags.values() for x in group.values())]
        signature = inspect.Signature([x.replace(kind=x.POSITIONAL_OR_KEYWORD) for x in parameters])

        @wraps(command)
        def run(*arguments: Any, **keywords: Any) -> Any:
            given = signature.bind(*arguments, **keywords).arguments
            made = {
                name: group(**{x: given.pop(x) for x in flags[name] if x in given})
                for name, group in groups.items()
            }
            return command(**given, **made)

        run.__signature__ = signature  # type: ignore[attr-defined]
        run.__annotations__ = {x.name: x.annotation for x in parameters}
        return run

    return decorate


def table(
    column: o.Column = None,
    sheet: o.Sheet = None,
    header_row: o.HeaderRow = None,
    encoding: o.Encoding = None,
    quotes: o.Quotes = None,
) -> Any:
    """`TableOptions`, for every command that reads a table."""
    from ..data.tables import TableOptions

    only_one = isinstance(column, list) and len(column) == 1
    return TableOptions(
        column[0] if column and only_one else column or None, sheet, header_row, encoding, quotes
    )


def running(
    device: o.Device = None,
    backend: o.Backend = "torch",
    min_score: o.MinScore = 0,
    style: o.Style = None,
) -> dict[str, Any]:
    """The fields of `ModelOptions` that every model takes."""
    return {"device": device, "backend": backend, "min_score": min_score, "style": style}


def kinds(
    implicit: o.Implicit = True, implied_opinions: o.ImpliedOpinions = True
) -> dict[str, Any]:
    """Those that only a model which finds aspects takes."""
    return {"implicit": implicit, "implied_opinions": implied_opinions}


def view(
    group: o.Groups = None,
    date_column: o.DateColumn = None,
    date_order: o.DateOrder = None,
    rating_column: o.RatingColumn = None,
) -> Any:
    """`ReportOptions`."""
    from ..reports.reviews import ReportOptions

    return ReportOptions(group or (), date_column, date_order, rating_column)


def files(
    output: o.Output = None,
    report: o.Report = None,
    topics: o.Topics = None,
    label_studio: o.LabelStudio = None,
) -> dict[str, Any]:
    """The fields of `Outputs`."""
    return {"records": output, "report": report, "topics": topics, "label_studio": label_studio}


def ray(
    engine: o.Engine = "local", workers: o.Workers = None, ray_address: o.RayAddress = None
) -> Any:
    """`RayOptions`, or None for this process alone."""
    from ..jobs.workflow import RayOptions

    if engine != "ray" and (workers or ray_address):
        raise ValueError("--workers and --ray-address need --engine ray")
    return RayOptions(workers, ray_address) if engine == "ray" else None
