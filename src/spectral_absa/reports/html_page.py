"""The report: one HTML file that holds its data, style and script, and fetches nothing."""

from pathlib import Path
from typing import Any

from ..data.files import write_atomically
from ..data.terms import polarity, sorted_labels
from ..topics import Topics
from ..topics.entries import OVERALL
from .census import describe
from .findings import GENERAL
from .overview import HEADINGS, LEADING, RANKING, Overview, RankedKeyPoint
from .page_data import packed, review_blocks
from .page_frame import page_frame
from .page_topics import topics_file, with_statements
from .periods import usual_days
from .reviews import NO_KEY_POINT, NO_TOPIC, Reviews, as_flags
from .summary import FEW


def write_page(
    overview: Overview, path: Path, notice: str | None = None, given: Topics | None = None
) -> None:
    """Write the page.

    Args:
        notice: Tells its reader why there are no key points.
        given: The set that labelled the mentions, which the page's corrections then start from.
    """
    reviews, findings = overview.reviews, overview.findings
    is_correctable = findings.by == "topic" or bool(overview.key_points)
    if is_correctable:
        mentions = with_statements(reviews)
    else:
        mentions = reviews.mentions.assign(statement="", fingerprint="")
    names = {
        "aspect": sorted(mentions["aspect"].unique()),
        "topic": sorted(mentions["topic"].unique()) if findings.by == "topic" else [],
        "key_point": sorted({point.title for point in overview.key_points}),
        "sentiment": sorted_labels(mentions["sentiment"].unique()),
        "opinion": sorted(set(mentions["opinion"].unique()) - {""}),
    }
    groups = {column: sorted(set(values)) for column, values in reviews.groups.items()}
    days = list(filter(None, reviews.days))
    legend = {
        "aspects": names["aspect"],
        "topics": names["topic"],
        "titles": names["key_point"],
        "noKeyPoint": NO_KEY_POINT,
        "noTopic": NO_TOPIC,
        "general": [*GENERAL, NO_TOPIC],
        "keyPoints": list(map(_key_point, overview.key_points)),
        "quotes": [quote[:4] for point in overview.key_points for quote in point.quotes],
        "opening": {
            "headings": HEADINGS,
            "leading": LEADING,
            "ranking": RANKING,
            "coverage": overview.coverage,
        },
        "overall": OVERALL,
        "file": topics_file(mentions, given) if is_correctable else None,
        "opinions": names["opinion"],
        "labels": [{"name": label, "polarity": polarity(label)} for label in names["sentiment"]],
        "groups": [{"name": column, "values": values} for column, values in groups.items()],
        "dateColumn": reviews.dates and reviews.dates.column,
        "usualDays": [day.isoformat() for day in usual_days(days)] if days else [],
        "ratingColumn": _rating_name(reviews),
        "findings": [finding._asdict() for finding in findings],
        "drivers": [driver._asdict() for driver in findings.drivers],
        "notes": [*filter(None, [notice]), *map(as_flags, reviews.notes)],
        "leftOut": _left_out(reviews),
        "few": FEW,
    }
    before, after = page_frame(reviews.name)
    with write_atomically(path) as draft, draft.open("w", encoding="utf-8", newline="") as page:
        page.write(before + packed(legend))
        page.writelines(map(packed, review_blocks(reviews, mentions, names, groups)))
        page.write(after)


def _rating_name(reviews: Reviews) -> str | None:
    rating = reviews.rating
    return rating and f"{rating.column}{', turned round' * rating.is_reversed}"


def _left_out(reviews: Reviews) -> dict[str, list[Any]]:
    """Under the words for each kind of row, their numbers, texts and errors."""
    return {
        describe(reason, len(rows)): [
            [row + 1, reviews.rows[row]["text"], reviews.rows[row].get("error")] for row in rows
        ]
        for reason, rows in reviews.census.left_out.items()
    }


def _key_point(point: RankedKeyPoint) -> dict[str, Any]:
    trend = point.trend and point.trend._asdict()
    return {"name": point.title, "kind": point.kind, "rating": point.rating, "trend": trend}
