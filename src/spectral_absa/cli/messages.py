"""Which messages reach the terminal, and in what form."""

import logging
import os
import re
import sys
from collections.abc import Collection

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_SETTING = re.compile(r"`(\w+)(=False)?`")


class FlagFormatter(logging.Formatter):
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


def is_main_process() -> bool:
    """Whether this is the process that speaks for a distributed run."""
    return os.environ.get("RANK", "0") == "0"


def quiet_libraries() -> None:
    """Keep the bars of long downloads, and drop the reports on each loaded weight."""
    import huggingface_hub.utils

    if sys.modules.get("transformers"):
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
    else:  # it takes seconds to import, and reads these if it is needed after all
        os.environ["TRANSFORMERS_VERBOSITY"] = "error"
        huggingface_hub.utils.disable_progress_bars()
    huggingface_hub.logging.set_verbosity_error()
    logging.getLogger("pooch").setLevel(logging.ERROR)
    if sys.stderr.isatty():
        huggingface_hub.utils.enable_progress_bars("huggingface_hub")


def printable(text: str) -> str:
    """Users' text is no terminal's control code."""
    return _CONTROL.sub(" ", text)
