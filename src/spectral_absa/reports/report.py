"""Analysed records to a report: a page to explore, a workbook of its tables, or a brief."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from ..data.views import listed
from ..data.writers import check_output
from ..errors import ModelError
from ..topics import Topics, TopicsSource
from ..topics.runs import with_key_points
from .brief import write_brief
from .html_page import write_page
from .overview import Overview
from .reviews import ReportOptions, Reviews
from .workbook import write_summary

logger = logging.getLogger(__name__)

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
    export_date: date | None = None,
    topics: TopicsSource | None = None,
    brief: bool = False,
) -> None:
    """Write a report on records that were analysed already.

    Args:
        records: With their mentions, and any columns of your own.
        path: An .html page, or an .xlsx workbook of the same tables.
        title: What the page calls the reviews.
        groups: Columns to compare by. By default, all in which a few values recur.
        date_column: For the trends. By default it is found from the content.
        date_order: "dmy", "mdy" or "ymd", where the dates leave it open.
        rating_column: The reviewers' own stars. By default they are found from the content.
        export_date: The day from which dates such as "3 weeks ago" count back.
        topics: Names, a ready set's name, a path, a `Topics`, "auto" to discover them, or "none".
            By default the mentions' own, or else "auto". Key points are discovered where
            the topics have none.
        brief: Write two pages to print, which hold a few masked quotes and no other review.
    """
    options = ReportOptions(groups, date_column, date_order, rating_column, export_date)
    if brief:
        check_report_path(Path(path), brief=True)
    Report(records, title, options, topics).write(Path(path), brief)


class Report:
    """Records with their topics and key points, and what those show. See `write_report`.

    Attributes:
        notice: Why there are no key points, where the encoder can't be had.
        given: The set that labels the mentions, if it is known.
    """

    def __init__(
        self, records: Records, title: str, options: ReportOptions, topics: TopicsSource | None
    ) -> None:
        self.records: Sequence[Mapping[str, Any]] = listed(records)
        self.notice = None
        self.given = None if topics is None or topics in ("auto", "none") else Topics.of(topics)
        try:
            self.records = with_key_points(self.records, self.given or topics)
        except ModelError as error:
            if topics is not None:
                raise
            self.notice = f"The report has no key points: {error}."
            logger.warning(self.notice)
        self.reviews = Reviews(self.records, options, title)

    @cached_property
    def overview(self) -> Overview:
        """What to fix first."""
        return Overview(self.reviews)

    def write(self, path: Path, brief: bool = False) -> None:
        """Write a page or a `brief`, or to an .xlsx file the tables."""
        if brief:
            write_brief(self.overview, path)
        elif path.suffix.lower() == ".xlsx":
            write_summary(self.overview, path)
        else:
            write_page(self.overview, path, self.notice, self.given)


def check_report_path(path: Path, *others: Path, brief: bool = False) -> None:
    """Refuse a path that no report can or may be written to."""
    check_output(path, *others)
    if brief and path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{path}: `brief` writes an .html file, which a browser prints to PDF")
    if path.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise ValueError(f"{path}: a report must end in .html, or its tables in .xlsx")
