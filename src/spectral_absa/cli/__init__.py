"""The `spectral-absa` command. Heavy imports wait inside the commands, so `--help` is instant."""

import logging
import os
import sys
from collections.abc import Sequence

import typer

from . import analysis, reporting, scoring, sharing, training
from .flattening import flattened
from .messages import FlagFormatter, is_main_process, quiet_libraries

app = typer.Typer(
    help="Find what texts say about what: aspect-based sentiment analysis.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    *(analysis.analyze, analysis.classify, reporting.report, reporting.topics, analysis.explain),
    *(training.train, training.distill, scoring.calibrate, scoring.evaluate),
    *(sharing.export, sharing.push, sharing.serve),
):
    app.command()(flattened(_command, before=quiet_libraries))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. A user's mistake gets one line on standard error, and exit status 2."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    formatter = FlagFormatter(_flags())
    logger, handler = logging.getLogger("spectral_absa"), logging.StreamHandler()
    handler.setFormatter(formatter)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if is_main_process() else logging.ERROR)
    try:
        return app(arguments, "spectral-absa", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except typer.TyperException as error:
        lines = [f"{error.format_message().rstrip('.')}; see --help"]
    except (ValueError, OSError, ImportError) as error:
        if os.environ.get("SPECTRAL_ABSA_TRACEBACK"):
            raise
        lines = str(error).split("\n")
    finally:
        logger.removeHandler(handler)
    for line in lines:
        print(f"error: {formatter.line(line)}", file=sys.stderr)
    return 2


def _flags() -> set[str]:
    commands = typer.main.get_command(app).commands.values()  # type: ignore[attr-defined]
    options = (option for command in commands for option in command.params)
    return {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
