"""The library's messages as a terminal shows them."""

import logging
import re
from collections.abc import Collection

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_SETTING = re.compile(r"`(\w+)(=False)?`")


class Messages(logging.Formatter):
    """Turns a setting in backticks into its flag, and users' control characters into spaces."""

    def __init__(self, flags: Collection[str]) -> None:
        super().__init__()
        self.flags = flags

    def format(self, record: logging.LogRecord) -> str:
        """A line of the log."""
        return self.line(record.getMessage())

    def line(self, message: str) -> str:
        """One line of any message."""
        return printable(_SETTING.sub(self._flag, message))

    def _flag(self, setting: re.Match[str]) -> str:
        flag = f"--{'no-' if setting[2] else ''}{setting[1].replace('_', '-')}"
        return flag if flag in self.flags else setting[0]


def printable(text: str) -> str:
    """Users' text is no terminal's control code."""
    return _CONTROL.sub(" ", text)
