"""The report: one HTML file that holds its data, style and script, and fetches nothing."""

import base64
import hashlib
import html
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from ..data.files import write_atomically
from ..data.records import OWN_KEYS
from ..data.tables.columns import find_column
from ..data.tables.rows import is_blank
from ..data.writers import check_output
from .dates import Dates, find_dates
from .summary import FEW, Tally, polarity
from .terms import WHOLE, term_key

ASSETS = Path(__file__).parent / "assets"
SCRIPTS = ("counts.js", "elements.js", "reviews.js", "trend.js", "report.js")
MOST_GROUPS = 200

Records = Iterable[Mapping[str, Any]]


def write_report(
    records: Records,
    path: str | Path,
    *,
    title: str = "Reviews",
    groups: Sequence[str] = (),
    date_column: str | None = None,
    date_order: str | None = None,
) -> None:
    """
    Args:
        groups: Columns to compare by. By default, all in which a few values recur.
        date_column: For the trends. By default it is found from the content.
        date_order: "dmy" or "mdy", where the dates leave it open.
    """
    records = list(records) if isinstance(records, Iterator) else records
    dates = find_dates(records, date_column, date_order, title)
    tally, columns = Tally(records), _group_values(records, groups, dates, title)
    names = tally.names()
    aspects = _numbered(sorted(set(names.values())))
    opinions = _numbered(sorted({word for words in tally.opinions.values() for word in words}))
    labels = _numbered(tally.labels)

    def review(record: Mapping[str, Any]) -> list[Any]:
        day = dates.read(record) if dates else None
        mentions = [
            [
                aspects[names[term_key(m["aspect"]) or WHOLE]],
                labels[m["sentiment"]],
                opinions.get(term_key(m.get("opinion")), -1),
                *_offsets(m["aspect"]),
                *_offsets(m.get("opinion")),
            ]
            for m in record["mentions"]
        ]
        values = [numbers[_label(record.get(name))] for name, numbers in columns.items()]
        return [record["text"], day and day.isoformat(), values, mentions, record.get("error") or 0]

    legend = {
        "aspects": list(aspects),
        "opinions": list(opinions),
        "labels": [{"name": label, "polarity": polarity(label)} for label in labels],
        "groups": [{"name": name, "values": list(values)} for name, values in columns.items()],
        "dateColumn": dates and dates.column,
        "few": FEW,
    }
    before, after = _frame(title)
    with (
        write_atomically(Path(path)) as draft,
        draft.open("w", encoding="utf-8", newline="") as page,
    ):
        page.write(f'{before}{{"legend":{_json(legend)},"reviews":[')
        page.writelines(f"{',' * bool(i)}{_json(review(r))}\n" for i, r in enumerate(records))
        page.write(f"]}}{after}")


def check_report_path(path: Path, *others: Path) -> None:
    check_output(path, *others)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{path}: a report must end in .html")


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


def _group_values(
    records: Records, wanted: Sequence[str], dates: Dates | None, source: str
) -> dict[str, dict[str, int]]:
    values: dict[str, set[str]] = defaultdict(set)
    present: dict[str, int] = defaultdict(int)
    total = 0
    for record in records:
        total += 1
        for name in record:
            present[name] += 1
            if name not in OWN_KEYS and len(values[name]) <= (total if wanted else MOST_GROUPS):
                values[name].add(_label(record[name]))
    for name, found in values.items():
        found.update([_label(None)] if present[name] < total else [])
    chosen = [find_column(values, name, "--group", source) for name in wanted] or [
        name
        for name, found in values.items()
        if 1 < len(found) <= min(MOST_GROUPS, max(2, 0.7 * total))
        and max(map(len, found)) <= 200
        and not (dates and name == dates.column)
    ]
    return {name: _numbered(sorted(values[name])) for name in chosen}


def _label(cell: Any) -> str:
    return "(blank)" if is_blank(cell) else str(cell).strip()


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def _offsets(span: Mapping[str, Any] | None) -> tuple[int, int]:
    return (span["start"], span["end"]) if span else (0, 0)


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _hash(code: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}"
