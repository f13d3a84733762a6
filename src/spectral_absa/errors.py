"""Errors that a user can put right. Each fault is one line, with the cause and the fix."""

from collections.abc import Sequence
from importlib.util import find_spec

MOST_FAULTS = 50


class DataError(ValueError):
    """A file, or some of its rows, can't be read."""

    @classmethod
    def at(cls, place: object, cause: object) -> "DataError":
        return cls(f"{place}: {cause}")

    @classmethod
    def of(cls, faults: Sequence[object]) -> "DataError":
        rest = [f"... and {len(faults) - MOST_FAULTS} more"] if len(faults) > MOST_FAULTS else []
        return cls("\n".join([*map(str, faults[:MOST_FAULTS]), *rest]))


class ModelError(OSError):
    """A model can't be found, fetched, opened or uploaded."""


def first_line(error: BaseException) -> str:
    """Another library's error, cut to fit into one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def require_extra(extra: str, user: str, *modules: str) -> None:
    """Raise unless `modules` are installed, without importing them."""
    for module in modules:
        if not find_spec(module):
            raise ImportError(
                f"{user} needs {module}: install spectral_absa with the extra [{extra}]"
            )
