"""Lets a command take dataclasses of options, which typer can't."""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def flattened(command: Callable[..., Any], before: Callable[[], None]) -> Callable[..., Any]:
    """The command with each dataclass's fields in its place. It first calls `before`."""

    @wraps(command)
    def run(**values: Any) -> None:
        before()
        _call(command, values)

    parameters = [x.replace(kind=Parameter.KEYWORD_ONLY) for x in _leaves(command)]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {x.name: x.annotation for x in parameters}
    return run


def _leaves(function: Any) -> Iterator[Parameter]:
    for x in signature(function).parameters.values():
        yield from _leaves(x.annotation) if is_dataclass(x.annotation) else [x]


def _call(function: Any, values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(x.annotation, values) if is_dataclass(x.annotation) else values[name]
        for name, x in signature(function).parameters.items()
    }
    return function(**arguments)
