"""Analysed records to a report: a page to explore, or a workbook of its tables."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..data.writers import check_output
from ..errors import ModelError
from ..topics import Topics, TopicsSource
from ..topics.discovery import group_by_aspect, with_aspects
from .html_page import write_page
from .reviews import ReportOptions, Reviews
from .workbook import write_summary

logger = logging.getLogger(__name__)

FEWEST_ASPECTS = 8
"""Fewer are an overview already, so a report doesn't discover topics unasked."""

Records = Iterable[Mapping[str, Any]]


def write_report(
    records: Records,
    path: str | Path,
    *,
    title: str = "Reviews",
    groups: Sequence[str] = (),
    date_column: str | None = None,
    date_order: str | None = None,
    rating_column: str | None = None,
    topics: TopicsSource | None = None,
) -> None:
    """Write a report on records that were analysed already.

    Args:
        records: With their mentions, and any columns of your own.
        path: An .html page, or an .xlsx workbook of the same tables.
        title: What the page calls the reviews.
        groups: Columns to compare by. By default, all in which a few values recur.
        date_column: For the trends. By default it is found from the content.
        date_order: "dmy" or "mdy", where the dates leave it open.
        rating_column: The reviewers' own stars. By default it is found by its name.
        topics: Names, a ready set's name, a path, a `Topics`, "auto" to discover them, or "none".
            By default the mentions' own, or else "auto".
    """
    records, notice = list(records), None
    has_own = any("topic" in mention for record in records for mention in record["mentions"])
    if topics is not None:
        records = list(with_topics(records, topics))
    elif not has_own and len(group_by_aspect(with_aspects(records))) >= FEWEST_ASPECTS:
        try:
            records = list(with_topics(records, "auto"))
        except ModelError as error:
            notice = f"The report shows aspects only: {error}."
            logger.warning(notice)
    reviews = Reviews(records, ReportOptions(groups, date_column, date_order, rating_column), title)
    if Path(path).suffix.lower() == ".xlsx":
        write_summary(reviews, Path(path))
    else:
        write_page(reviews, Path(path), notice)


def with_topics(
    records: Sequence[Mapping[str, Any]], topics: TopicsSource
) -> Sequence[Mapping[str, Any]]:
    """The records with topics: with "auto" discovered ones, and with "none" none."""
    if topics == "none" or (topics == "auto" and not with_aspects(records)):
        return [{**x, "mentions": [m | {"topic": None} for m in x["mentions"]]} for x in records]
    return (Topics.discover(records) if topics == "auto" else Topics.of(topics)).assign(records)


def check_report_path(path: Path, *others: Path) -> None:
    """Refuse a path that no report can or may be written to."""
    check_output(path, *others)
    if path.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise ValueError(f"{path}: a report must end in .html, or its tables in .xlsx")
