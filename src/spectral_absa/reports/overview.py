"""What to fix first, what people ask for and what they love: the key points, ranked."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ..data.terms import polarity
from ..topics.entries import OVERALL
from .drivers import Driver
from .findings import Findings, Trend
from .quotes import Quote, typical_quotes
from .reviews import NO_TOPIC, Reviews

LEADING = 5
HEADINGS = {"complaint": "What to fix first", "request": "What people ask for"}
HEADINGS |= {"praise": "What people love"}
RANKING = "Ranked by the number of reviews that say it."


class Ranked(NamedTuple):
    """A key point, with what the reviews show of it. `kind` is one of `HEADINGS`."""

    title: str
    kind: str
    topic: str
    reviews: int
    share: float
    driver: Driver | None
    trend: Trend | None
    quotes: list[Quote]

    @property
    def rating(self) -> str:
        """What it goes with in the rating, in words."""
        if not self.driver:
            return ""
        effect, low, high = self.driver.effect, self.driver.low, self.driver.high
        if low < 0 < high:
            return "no clear link"
        near, far = sorted([abs(low), abs(high)])
        return f"{abs(effect):.1f} {'lower' if effect < 0 else 'higher'} ({near:.1f} to {far:.1f})"


class Overview:
    """The key points of some reviews, and the findings on them and on their topics."""

    def __init__(self, reviews: Reviews) -> None:
        self.reviews, self.findings = reviews, Findings(reviews)
        places = defaultdict(list)
        self.complaints: Counter[str] = Counter()
        """Of the negative mentions, how many are "assigned", "vague" and "unassigned"."""
        for review, record in enumerate(reviews.records):
            for number, mention in enumerate(record["mentions"]):
                sign = polarity(mention["sentiment"])
                if title := mention.get("key_point"):
                    places[str(title), sign].append((review, number))
                if sign < 0:
                    rest = "vague" if mention.get("topic") == OVERALL else "unassigned"
                    self.complaints["assigned" if title else rest] += 1
        ranked = (self._ranked(title, sign, own) for (title, sign), own in places.items() if sign)
        kinds = list(HEADINGS)
        self.key_points = sorted(ranked, key=lambda x: (kinds.index(x.kind), -x.reviews, x.title))

    def leading(self, kind: str) -> list[Ranked]:
        """The first few complaints, requests or points of praise."""
        return [point for point in self.key_points if point.kind == kind][:LEADING]

    @property
    def coverage(self) -> str:
        """How many complaints the counts leave out, in words."""
        counts = self.complaints
        rest = [f"{counts['vague']:,} are vague"] * bool(counts["vague"])
        rest += [f"{counts['unassigned']:,} are left unassigned, as they fit none clearly"] * bool(
            counts["unassigned"]
        )
        inside = f"Of {counts.total():,} complaints, {counts['assigned']:,} are in a key point."
        return f"{inside} {' and '.join(rest)}." if rest else inside

    def _ranked(self, title: str, sign: int, places: list[tuple[int, int]]) -> Ranked:
        records = self.reviews.records
        mentions = [records[review]["mentions"][number] for review, number in places]
        is_request = 2 * sum(bool(m.get("request")) for m in mentions) > len(mentions)
        kind = "praise" if sign > 0 else "request" if is_request else "complaint"
        [(topic, _)] = Counter(m.get("topic") or NO_TOPIC for m in mentions).most_common(1)
        count = len({review for review, _ in places})
        driver = self.findings.key_point_drivers.get(title) if sign < 0 else None
        trend = self.findings.trend_of(title) if sign < 0 else None
        quotes = typical_quotes(title, places, records)
        return Ranked(title, kind, topic, count, count / len(records), driver, trend, quotes)
