"""What the terminal shows."""

import io
import logging
import math
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .messages import printable

if TYPE_CHECKING:
    from ..reports.overview import Overview
    from ..reports.summary import Tally

logger = logging.getLogger(__name__)

MOST_ROWS = 200
TOP_ASPECTS = 10


def quiet_libraries(needs_transformers: bool = True) -> None:
    """Keep the bars of long downloads, and drop the reports on each loaded weight."""
    import huggingface_hub.utils

    if needs_transformers or sys.modules.get("transformers"):
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
    else:  # it takes seconds to import, and reads these if it is needed after all
        os.environ["TRANSFORMERS_VERBOSITY"] = "error"
        huggingface_hub.utils.disable_progress_bars()
    huggingface_hub.logging.set_verbosity_error()
    logging.getLogger("pooch").setLevel(logging.ERROR)
    if sys.stderr.isatty():
        huggingface_hub.utils.enable_progress_bars()


class Screen:
    """Standard output: a pipe gets JSON Lines as they come, and a terminal a table at the end."""

    def __init__(self, streams: bool, shows: bool) -> None:
        self.streams = streams and not sys.stdout.isatty()
        self.shows = shows and sys.stdout.isatty()
        self.first: list[Any] = []
        if self.streams and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")

    def add(self, records: list[Any]) -> None:
        """Take some finished records."""
        from ..data.writers import json_line

        self.first += records[: MOST_ROWS + 1 - len(self.first)]
        if self.streams:
            sys.stdout.writelines(json_line(record) + "\n" for record in records)
            sys.stdout.flush()

    def close(self, numbered: bool) -> None:
        """Show a terminal the first records."""
        if self.shows:
            print_mentions(self.first[:MOST_ROWS], numbered=numbered)
            if len(self.first) > MOST_ROWS:
                logger.warning("Only the first %d rows are shown; -o saves them all", MOST_ROWS)


def print_table(header: list[str], rows: Iterable[Iterable[Any]], *, stderr: bool = False) -> None:
    """Print a table of users' text, none of which is taken for markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(_plain(name), overflow="fold")
    for row in rows:
        table.add_row(*map(_plain, row))
    Console(stderr=stderr).print(table)


def print_mentions(records: Iterable[Mapping[str, Any]], *, numbered: bool) -> None:
    """Print a row for each mention, with its input row's number if `numbered`."""
    records = list(records)
    further = [
        key
        for key in ("topic", "key_point", "column")
        if any(key in m for x in records for m in x["mentions"])
    ]
    rows: list[list[Any]] = []
    for number, record in enumerate(records, start=1):
        found = [
            [
                *(m[role] and m[role]["text"] for role in ("aspect", "opinion")),
                m["sentiment"],
                f"{m['score']:.2f}",
                *map(m.get, further),
            ]
            for m in record["mentions"]
        ]
        nothing = [f"({record.get('error', 'nothing found')})", None, None, None]
        rows += [[number] * numbered + row for row in found or [nothing]]
    print_table(["row"] * numbered + ["aspect", "opinion", "sentiment", "score", *further], rows)


def print_summary(tally: "Tally") -> None:
    """Print the counts, and what to fix first or else the commonest aspects, on standard error."""
    table = tally.table()
    logger.info(
        f"Rows: {tally.texts:,} "
        f"({tally.silent:,} with no mention, {tally.errors:,} with an error). "
        f"Mentions: {table['mentions'].sum():,}. Aspects: {len(table):,}."
    )
    if tally.overview and tally.overview.key_points:
        _print_key_points(tally.overview)
    elif len(table):
        rows = (
            [row["aspect"], f"{row['mentions']:,}", _net(row), ", ".join(row["opinions"][:3])]
            for _, row in table.head(TOP_ASPECTS).iterrows()
        )
        print_table(["aspect", "mentions", "net sentiment", "usual words"], rows, stderr=True)
        if not tally.overview:
            logger.info("To see what to fix first, add --report report.html")
    if tally.first_error:
        logger.warning("The first error: %s", _plain(tally.first_error))


def _print_key_points(overview: "Overview") -> None:
    from ..reports.findings import percent
    from ..reports.overview import HEADINGS, RANKING

    for kind, heading in HEADINGS.items():
        if points := overview.leading(kind):
            columns: dict[str, list[Any]] = {
                heading: [x.title for x in points],
                "reviews": [f"{x.reviews:,} ({percent(x.share)})" for x in points],
                "rating": [x.rating for x in points],
                "trend": [x.trend and x.trend.word for x in points],
            }
            columns = {name: cells for name, cells in columns.items() if any(cells)}
            print(file=sys.stderr)
            print_table(list(columns), zip(*columns.values(), strict=True), stderr=True)
    print(f"\n{RANKING} {overview.coverage}", file=sys.stderr)


def _net(row: Any) -> str:
    if math.isnan(row["net"]):
        return "n/a"
    return f"{100 * row['net']:+.0f}{' (few)' if row['uncertain'] else ''}"


def _plain(value: Any) -> Text:
    """Users' text is neither markup nor a terminal's control codes."""
    return Text(printable("" if value is None else str(value)))
