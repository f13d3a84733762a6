"""Errors that a user can put right. Each fault is one line, with the cause and the fix.

A message names a setting in backticks, as in "give `column`". The command line turns that into its
flag.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

MOST_FAULTS = 50
_WRITE_FAILURE = re.compile(
    "No space left|quota exceeded|File too large|Read-only file|Permission denied"
    "|PytorchStreamWriter|unexpected pos|iostream error|IO_ENOSPC|IO_EFBIG"
    r"|requested and \d+ written"
)


class DataError(ValueError):
    """A file, or some of its rows, can't be read."""

    @classmethod
    def at(cls, place: object, cause: object) -> "DataError":
        """One fault, and where it is."""
        return cls(f"{place}: {cause}")

    @classmethod
    def of(cls, faults: Sequence[object]) -> "DataError":
        """Several faults, a line each."""
        rest = [f"... and {len(faults) - MOST_FAULTS} more"] if len(faults) > MOST_FAULTS else []
        return cls("\n".join([*map(str, faults[:MOST_FAULTS]), *rest]))


class ModelError(OSError):
    """A model can't be found, fetched, opened or uploaded."""


def first_line(error: BaseException) -> str:
    """Another library's error, cut to fit into one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


@contextmanager
def saving(place: object, remedy: str = "make room on the disk") -> Iterator[None]:
    """Turn a failed write into one line. safetensors and torch have errors of their own."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ModelError) or not _WRITE_FAILURE.search(str(error)):
            raise
        cause = getattr(error, "strerror", None) or first_line(error)
        raise ModelError(f"{place} can't be written ({cause:.120}); {remedy}") from error


def require_extra(extra: str, user: str, *modules: str) -> None:
    """Raise unless `modules` are installed, without importing them."""
    for module in modules:
        if not find_spec(module):
            raise ImportError(
                f"{user} needs {module}: install spectral_absa with the extra [{extra}]"
            )
