"""The report: one HTML file that holds its data, style and script, and fetches nothing."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template
from typing import Any

from ..data.files import write_atomically
from ..data.terms import opinion_key, polarity
from .overview import HEADINGS, LEADING, RANKING, Overview, Ranked
from .periods import usual_days
from .reviews import NO_KEY_POINT
from .tally import FEW

ASSETS = Path(__file__).parent / "assets"
SCRIPTS = (
    "counts.js",
    "elements.js",
    "reviews.js",
    "trend.js",
    "tables.js",
    "opening.js",
    "state.js",
    "report.js",
)


def write_page(overview: Overview, path: Path, notice: str | None = None) -> None:
    """Write the page. `notice` tells its reader why there are no key points."""
    reviews, findings = overview.reviews, overview.findings
    mentions = [mention for record in reviews.records for mention in record["mentions"]]
    aspects = _numbered(reviews.aspect_names.values())
    topics = _numbered(reviews.subject(m, "topic") for m in mentions if reviews.has_topics)
    titles = _numbered(point.title for point in overview.key_points)
    opinions = _numbered(filter(None, map(opinion_key, mentions)))
    found = {mention["sentiment"] for mention in mentions}
    labels = {
        x: i for i, x in enumerate(sorted(found, key=lambda label: (-polarity(label), label)))
    }
    groups = {column: _numbered(values) for column, values in reviews.groups.items()}

    def mention_row(mention: Mapping[str, Any]) -> list[int]:
        return [
            aspects[reviews.subject(mention, "aspect")],
            topics.get(reviews.subject(mention, "topic"), -1),
            titles.get(reviews.subject(mention, "key_point"), -1),
            labels[mention["sentiment"]],
            opinions.get(opinion_key(mention), -1),
            *_offsets(mention["aspect"]),
            *_offsets(mention.get("opinion")),
        ]

    def review_row(number: int) -> list[Any]:
        record, day = reviews.records[number], reviews.days[number]
        values = [numbers[reviews.groups[column][number]] for column, numbers in groups.items()]
        facts = day and day.isoformat(), reviews.ratings[number], values
        return [
            record["text"],
            *facts,
            list(map(mention_row, record["mentions"])),
            record.get("error") or 0,
        ]

    days = list(filter(None, reviews.days))
    legend = {
        "aspects": list(aspects),
        "topics": list(topics),
        "titles": list(titles),
        "noKeyPoint": NO_KEY_POINT,
        "keyPoints": [_key_point(point, titles[point.title]) for point in overview.key_points],
        "opening": {
            "headings": HEADINGS,
            "leading": LEADING,
            "ranking": RANKING,
            "coverage": overview.coverage,
        },
        "opinions": list(opinions),
        "labels": [{"name": label, "polarity": polarity(label)} for label in labels],
        "groups": [{"name": column, "values": list(values)} for column, values in groups.items()],
        "dateColumn": reviews.dates and reviews.dates.column,
        "usualDays": [day.isoformat() for day in usual_days(days)] if days else [],
        "ratingColumn": reviews.rating_column,
        "findings": [finding._asdict() for finding in findings],
        "drivers": [driver._asdict() for driver in findings.drivers],
        "notice": notice,
        "few": FEW,
    }
    before, after = _frame(reviews.name)
    with write_atomically(path) as draft, draft.open("w", encoding="utf-8", newline="") as page:
        page.write(f'{before}{{"legend":{_json(legend)},"reviews":[')
        page.writelines(f"{',' * bool(i)}{_json(review_row(i))}\n" for i in range(len(reviews)))
        page.write(f"]}}{after}")


def _key_point(point: Ranked, index: int) -> dict[str, Any]:
    return {
        "index": index,
        "kind": point.kind,
        "topic": point.topic,
        "rating": point.rating,
        "trend": point.trend and point.trend._asdict(),
        "quotes": [quote[:4] for quote in point.quotes],
    }


def _frame(title: str) -> tuple[str, str]:
    """The page before and after its data. Its policy lets nothing run or load but our own code."""
    style = (ASSETS / "report.css").read_text("utf-8")
    script = "\n".join((ASSETS / name).read_text("utf-8") for name in SCRIPTS)
    before, after = (
        Template(half).substitute(
            title=html.escape(title.encode(errors="replace").decode()),
            style=style,
            script=script,
            style_hash=_hash(style),
            script_hash=_hash(script),
        )
        for half in (ASSETS / "report.html").read_text("utf-8").split("$data")
    )
    return before, after


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(set(names)))}


def _offsets(span: Mapping[str, Any] | None) -> tuple[int, int]:
    return (span["start"], span["end"]) if span else (0, 0)


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _hash(code: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}"
