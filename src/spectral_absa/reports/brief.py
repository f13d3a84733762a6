"""The brief: two pages to print and pass on, with no customer's text but a few masked quotes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import scipy  # loads its parts when they are used

from ..data.files import write_atomically
from .findings import GENERAL, Finding, percent
from .masking import masked
from .overview import HEADINGS, NO_NEWS, Overview, RankedKeyPoint
from .page_frame import ASSETS
from .periods import usual_days
from .quotes import typical_quotes
from .reviews import Reviews

POINTS = {"complaint": 5, "request": 3, "praise": 5}
SECOND_PAGE = 6
"""The requests and points of praise that it has room for. The groups take the room of one."""
CHANGES, GROUPS = 5, 2
LONGEST_NAME, LONGEST_QUOTE = 80, 220
"""Characters. With these limits and the style's on lines, any brief fits two pages."""


def write_brief(overview: Overview, path: Path) -> None:
    """Write one HTML file, which has no script and fetches nothing."""
    reviews, findings = overview.reviews, overview.findings
    days = list(filter(None, reviews.days))
    points = {kind: _leading(overview, kind) for kind in HEADINGS}
    groups = _lines(findings.of_groups())[:GROUPS]
    del points["praise"][SECOND_PAGE - len(points["request"]) - bool(groups) :]
    changes = _lines([*findings.of_update(), *findings.over_time()])
    shown: set[str] = set()
    fields = {
        "title": _short(masked(reviews.name), LONGEST_NAME),
        "size": len(reviews),
        "days": usual_days(days) if days else None,
        "nps": reviews.rating and reviews.rating.nps and masked(str(reviews.rating.nps)),
        "headings": HEADINGS,
        "points": {kind: [_point(x, reviews, shown) for x in own] for kind, own in points.items()},
        "marks_requests": reviews.mentions["request"].any(),
        "has_key_points": bool(overview.key_points),
        "update": reviews.latest_update,
        "calm": NO_NEWS if NO_NEWS in overview.news else "",
        "is_dated": bool(findings.periods),
        "changes": changes[:CHANGES],
        "more_changes": len(changes[CHANGES:]),
        "groups": groups,
        "census": masked(str(reviews.census)),
        "coverage": overview.coverage,
    }
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with write_atomically(path) as draft:
        draft.write_text(pages.get_template("brief.html").render(fields), "utf-8", errors="replace")


def _leading(overview: Overview, kind: str) -> list[RankedKeyPoint]:
    """Where there are no key points, the topics or the aspects take their place."""
    if overview.key_points or kind == "request":
        return overview.leading(kind)[: POINTS[kind]]
    reviews, findings, sign = overview.reviews, overview.findings, 1 if kind == "praise" else -1
    names = [x for x in (findings.praised if sign > 0 else findings.faulted) if x not in GENERAL]
    drivers = {x.subject: x for x in findings.drivers if sign < 0}
    mentions, points = reviews.mentions[reviews.mentions["polarity"] == sign], []
    for name in names[: POINTS[kind]]:
        own = mentions[mentions[findings.by] == name].drop_duplicates("review")
        quotes = typical_quotes(
            name, own[["review", "number"]].to_numpy().tolist(), reviews.records
        )
        size = len(own), len(own) / len(reviews)
        points.append(RankedKeyPoint(name, kind, "", *size, drivers.get(name), None, quotes))
    return points


def _point(point: RankedKeyPoint, reviews: Reviews, shown: set[str]) -> dict[str, Any]:
    """Its quotes avoid those already `shown`, and are added to them."""
    interval = scipy.stats.binomtest(point.reviews, len(reviews)).proportion_ci(method="wilson")
    fresh = [quote for quote in point.quotes if quote.text not in shown] or point.quotes
    short = [quote for quote in fresh if len(quote.text) <= LONGEST_QUOTE / 2]
    chosen = short[:2] if len(short) > 1 else fresh[:1]
    shown.update(quote.text for quote in chosen)
    quotes = (masked(reviews.records[x.review]["text"], x.start, x.end) for x in chosen)
    return {
        "title": _short(masked(point.title), LONGEST_NAME),
        "reviews": point.reviews,
        "share": percent(point.share),
        "range": " to ".join(map(percent, interval)),
        "rating": point.rating if point.kind == "complaint" and point.rating[:1].isdigit() else "",
        "trend": point.trend.word if point.trend and point.trend.detail else "",
        "quotes": [_short(quote, LONGEST_QUOTE) for quote in quotes],
    }


def _lines(findings: Iterable[Finding]) -> list[Finding]:
    """A long name is cut, so that the figures after it stay in sight."""
    lines = []
    for finding in (x for x in findings if x.subject not in GENERAL):
        name = _short(masked(finding.subject), LONGEST_NAME)
        parts = finding.text.split(finding.subject) if name != finding.subject else [finding.text]
        lines.append(finding._replace(text=masked(name.join(parts))))
    return lines


def _short(text: str, most: int) -> str:
    """On one line, and cut between words where there are any."""
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    start = text[:most].rpartition(" ")[0]
    return f"{start if len(start) > most / 2 else text[: most - 1]}\u2026"
