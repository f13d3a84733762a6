"""What the terminal shows."""

import logging
import math
import re
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from ..reports.summary import Tally

logger = logging.getLogger(__name__)

MOST_ROWS = 200
TOP_ASPECTS = 10


def quiet_libraries() -> None:
    """Keep the bars of long downloads, and drop the reports on each loaded weight."""
    import huggingface_hub.utils
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity_error()
    logging.getLogger("pooch").setLevel(logging.ERROR)
    if sys.stderr.isatty():
        huggingface_hub.utils.enable_progress_bars()


def print_table(header: list[str], rows: Iterable[Iterable[Any]], *, stderr: bool = False) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(_plain(name), overflow="fold")
    for row in rows:
        table.add_row(*map(_plain, row))
    Console(stderr=stderr).print(table)


def print_mentions(records: Iterable[Mapping[str, Any]], *, numbered: bool) -> None:
    rows: list[list[Any]] = []
    for number, record in enumerate(records, start=1):
        found = [
            [
                *(m[role] and m[role]["text"] for role in ("aspect", "opinion")),
                m["sentiment"],
                f"{m['score']:.2f}",
            ]
            for m in record["mentions"]
        ]
        nothing = [f"({record.get('error', 'nothing found')})", None, None, None]
        rows += [[number] * numbered + row for row in found or [nothing]]
    print_table(["row"] * numbered + ["aspect", "opinion", "sentiment", "score"], rows)


def print_summary(tally: "Tally") -> None:
    table = tally.table()
    logger.info(
        f"Rows: {tally.texts:,} "
        f"({tally.silent:,} with no mention, {tally.errors:,} with an error). "
        f"Mentions: {table['mentions'].sum():,}. Aspects: {len(table):,}."
    )
    if len(table):
        rows = (
            [row["aspect"], f"{row['mentions']:,}", _net(row), ", ".join(row["opinions"][:3])]
            for _, row in table.head(TOP_ASPECTS).iterrows()
        )
        print_table(["aspect", "mentions", "net sentiment", "usual words"], rows, stderr=True)
    if tally.first_error:
        logger.warning("The first error: %s", _plain(tally.first_error))
    if tally.foreign > tally.texts / 5:
        share = f"{tally.foreign / tally.texts:.0%}"
        logger.warning(
            "%s of the texts don't look English, all that the bundled models know", share
        )


def _net(row: Any) -> str:
    if math.isnan(row["net"]):
        return "n/a"
    return f"{100 * row['net']:+.0f}{' (few)' if row['uncertain'] else ''}"


def _plain(value: Any) -> Text:
    """Users' text is neither markup nor a terminal's control codes."""
    return Text(re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", " ", "" if value is None else str(value)))
