"""What the terminal shows."""

import io
import logging
import math
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..data.records import is_request
from .messages import printable

if TYPE_CHECKING:
    from ..reports.overview import Overview
    from ..reports.summary import Tally

logger = logging.getLogger(__name__)

MOST_ROWS = 200
TOP_ASPECTS = 10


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
            _print_mentions(self.first[:MOST_ROWS], numbered)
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


def _print_mentions(records: list[Any], numbered: bool) -> None:
    """A row for each mention, with its input row's number if `numbered`."""
    keys = {key for record in records for mention in record["mentions"] for key in mention}
    further = [key for key in ("topic", "key_point", "column") if key in keys]
    rows = []
    for number, record in enumerate(records, start=1):
        for m in record["mentions"]:
            terms = [m[role] and m[role]["text"] for role in ("aspect", "opinion")]
            score = f"{m['score']:.2f}" if "score" in m else None
            sentiment = "request" if is_request(m) else m["sentiment"]
            rows.append([number, *terms, sentiment, score, *map(m.get, further)])
        if not record["mentions"]:
            rows.append([number, f"({record.get('error', 'nothing found')})"])
    header = ["row", "aspect", "opinion", "sentiment", "score", *further]
    first = 0 if numbered else 1
    print_table(header[first:], (row[first:] for row in rows))


def print_summary(tally: "Tally") -> None:
    """Print the counts, and what to fix first or else the commonest aspects, on standard error."""
    table = tally.table()
    logger.info(
        f"Rows: {tally.texts:,} "
        f"({tally.silent:,} with no mention, {tally.errors:,} with an error). "
        f"Mentions: {table['mentions'].sum():,}. Aspects: {len(table):,}."
    )
    notes = tally.overview.reviews.notes if tally.overview else [str(tally.census)]
    for note in filter(None, notes):
        logger.info("%s", note)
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
    if news := tally.overview and tally.overview.news:
        print(file=sys.stderr)
        print_table(["What changed"], ([sentence] for sentence in news), stderr=True)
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
