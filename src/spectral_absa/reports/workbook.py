"""The report's tables as an Excel workbook."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.files import write_atomically
from ..data.tables.rows import free_name
from ..data.writers.spreadsheets import Grid, write_workbook
from .findings import Findings
from .periods import fitting_period
from .reviews import Reviews
from .summary import breakdown, period_split
from .tally import net_sentiment

MOST_COLUMNS = 50
"""Of aspects, in the sheet of reviews, where there are no topics."""


def write_summary(reviews: Reviews, path: Path) -> None:
    """Write sheets of topics, aspects, groups, periods, reviews and findings."""
    findings = Findings(reviews)
    by = findings.by
    tables = {f"{x}s": breakdown(reviews, x, {}) for x in dict.fromkeys([by, "aspect"])}
    if findings.drivers:
        names = [
            by,
            "rated_complaints",
            "rating_effect",
            "rating_effect_low",
            "rating_effect_high",
            "p",
        ]
        drivers = pd.DataFrame(findings.drivers, columns=names).drop(columns="p")
        tables[f"{by}s"] = tables[f"{by}s"].merge(drivers, how="left", on=by)
    if reviews.groups:
        tables["groups"] = pd.concat(
            breakdown(reviews, by, {"column": [column] * len(values), "group": values})
            for column, values in reviews.groups.items()
        )
    if days := list(filter(None, reviews.days)):
        tables["periods"] = breakdown(reviews, by, period_split(reviews, fitting_period(days, 36)))

    grids = {name: _grid(table) for name, table in tables.items()}
    grids["reviews"] = _review_grid(reviews, by, tables[f"{by}s"][by].tolist()[:MOST_COLUMNS])
    grids["findings"] = Grid(["kind", by, "finding"], [list(finding[:3]) for finding in findings])
    with write_atomically(path) as draft:
        write_workbook(grids, draft)


def _grid(table: pd.DataFrame) -> Grid:
    table = table.assign(opinions=table["opinions"].map(", ".join)).astype(object)
    return Grid(list(table.columns), table.where(table.notna(), None).to_numpy().tolist())


def _review_grid(reviews: Reviews, by: str, subjects: list[str]) -> Grid:
    """Under each subject, the review's net sentiment on it, or nothing if it doesn't raise it."""

    def rows() -> Iterator[list[Any]]:
        for number, record in enumerate(reviews.records, start=1):
            counts: dict[str, Counter[str]] = defaultdict(Counter)
            for mention in record["mentions"]:
                counts[reviews.subject(mention, by)][mention["sentiment"]] += 1
            nets = (net_sentiment(counts[x])[0] if x in counts else None for x in subjects)
            yield [number, *map(record.get, reviews.columns), record["text"], *nets]

    ours = {"row", "text", *subjects}
    theirs = [free_name(x, {*ours, *reviews.columns}) if x in ours else x for x in reviews.columns]
    return Grid(["row", *theirs, "text", *subjects], rows())
