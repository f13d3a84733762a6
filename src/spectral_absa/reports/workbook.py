"""The report's tables as an Excel workbook."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.files import write_atomically
from ..data.tables.rows import free_name
from ..data.writers.spreadsheets import Grid, write_workbook
from .drivers import Driver
from .findings import percent
from .overview import NO_NEWS, RANKING, Overview
from .periods import fitting_period
from .quotes import QUOTES
from .reviews import Reviews, as_flags
from .summary import breakdown

EFFECT = ["rating_effect", "rating_effect_low", "rating_effect_high"]
MOST_COLUMNS = 50
"""Of aspects, in the sheet of reviews, where there are no topics."""


def write_summary(overview: Overview, path: Path) -> None:
    """Write sheets of key points, topics, aspects, groups, periods, reviews and findings."""
    reviews, by = overview.reviews, overview.findings.by
    effects = [[x.subject, x.reviews, *_effect(x)] for x in overview.findings.drivers]
    drivers = pd.DataFrame(effects, columns=[by, "rated_complaints", *EFFECT])
    subjects = breakdown(reviews, by).join(drivers.set_index(by), on=by)

    grids = {"key_points": _key_point_grid(overview)} if overview.key_points else {}
    grids[f"{by}s"] = _grid(subjects)
    if by != "aspect":
        grids["aspects"] = _grid(breakdown(reviews, "aspect"))
    if groups := {column: breakdown(reviews, by, column) for column in reviews.groups}:
        grids["groups"] = _grid(pd.concat(groups, names=["column"]).reset_index("column"))
    if days := list(filter(None, reviews.days)):
        grids["periods"] = _grid(breakdown(reviews, by, period=fitting_period(days, 36)))
    grids["reviews"] = _review_grid(reviews, by, subjects[by].tolist()[:MOST_COLUMNS])
    grids["findings"] = Grid(["kind", by, "finding", "key_point"], _finding_rows(overview))
    if reviews.census.left_out:
        grids["left_out"] = _left_out_grid(reviews)
    with write_atomically(path) as draft:
        write_workbook(grids, draft)


def _effect(driver: Driver | None) -> list[float | None]:
    return [driver.effect, driver.low, driver.high] if driver else [None] * 3


def _key_point_grid(overview: Overview) -> Grid:
    """In the order of the page: complaints, requests and praise, each by its number of reviews."""
    header = ["key_point", "kind", "topic", "reviews", "share", *EFFECT, "trend", "trend_detail"]
    rows = (
        [
            *(x.title, x.kind, x.topic, x.reviews, x.share),
            *_effect(x.driver),
            *(x.trend or [None, None]),
            *(quote.text for quote in x.quotes),
        ]
        for x in overview.key_points
    )
    return Grid([*header, *(f"quote_{number + 1}" for number in range(QUOTES))], rows)


def _finding_rows(overview: Overview) -> Iterator[list[Any]]:
    yield from (["note", None, as_flags(note), None] for note in overview.reviews.notes)
    if NO_NEWS in overview.news:
        yield ["note", None, NO_NEWS, None]
    for x in overview.leading("complaint"):
        text = f"\u201c{x.title}\u201d is said in {percent(x.share)} of reviews ({x.reviews:,})."
        yield ["count", x.topic, text, x.title]
    if overview.key_points:
        yield ["count", None, f"{RANKING} {overview.coverage}", None]
    topics = {point.title: point.topic for point in overview.key_points}
    for kind, by, subject, text, *_ in overview.findings:
        yield [kind, topics[subject], text, subject] if by == "key_point" else [kind, subject, text]


def _grid(table: pd.DataFrame) -> Grid:
    table = table.assign(opinions=table["opinions"].map(", ".join))
    return Grid(list(table), table.astype(object).to_numpy(na_value=None).tolist())


def _review_grid(reviews: Reviews, by: str, subjects: list[str]) -> Grid:
    """Under each subject, the review's net sentiment on it, or nothing if it doesn't raise it."""
    nets = reviews.mentions.groupby(["review", by])["polarity"].mean().to_dict()
    rows = (
        [row + 1, *map(record.get, reviews.columns), record["text"]]
        + [nets.get((number, subject)) for subject in subjects]
        for number, (row, record) in enumerate(
            zip(reviews.census.counted.tolist(), reviews.records, strict=True)
        )
    )
    ours = {"row", "text", *subjects}
    theirs = [free_name(x, {*ours, *reviews.columns}) if x in ours else x for x in reviews.columns]
    return Grid(["row", *theirs, "text", *subjects], rows)


def _left_out_grid(reviews: Reviews) -> Grid:
    reasons = reviews.census.left_out.items()
    rows = ([row + 1, why, reviews.rows[row]["text"]] for why, own in reasons for row in own)
    return Grid(["row", "reason", "text"], rows)
