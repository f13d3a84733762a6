"""The `spectral-absa` command. Heavy imports wait inside the commands, so `--help` is instant."""

import logging
import os
import sys
from collections.abc import Sequence

import typer

from . import analysis, sharing, training

app = typer.Typer(
    help="Find what texts say about what: aspect-based sentiment analysis.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    *(analysis.analyze, analysis.classify, analysis.report, analysis.explain),
    *(training.train, training.distill, training.calibrate, training.evaluate),
    *(sharing.export, sharing.push),
):
    app.command()(_command)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. A user's mistake gets one line on standard error, and exit status 2."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    logger, handler = logging.getLogger("spectral_absa"), logging.StreamHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    try:
        return app(arguments or ["--help"], "spectral-absa", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except typer.TyperException as error:
        return _fail(f"{error.format_message().rstrip('.')}; see --help".replace("\n", " "))
    except (ValueError, OSError, ImportError) as error:
        if os.environ.get("SPECTRAL_ABSA_TRACEBACK"):
            raise
        return _fail(str(error))
    finally:
        logger.removeHandler(handler)


def _fail(message: str) -> int:
    for line in message.splitlines():
        print(f"error: {line}", file=sys.stderr)
    return 2
