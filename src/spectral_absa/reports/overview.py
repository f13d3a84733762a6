"""What to fix first, what people ask for and what they love: the key points, ranked."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from ..topics.entries import OVERALL
from .drivers import Driver
from .findings import Findings, Trend
from .quotes import Quote, typical_quotes
from .reviews import NO_KEY_POINT, Reviews

LEADING = 5
HEADINGS = {"complaint": "What to fix first", "request": "What people ask for"}
HEADINGS |= {"praise": "What people love"}
RANKING = "Ranked by the number of reviews that say it."
NO_NEWS = "In the latest update, no complaint changed by more than chance."


class RankedKeyPoint(NamedTuple):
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
        mentions = reviews.mentions
        assigned = mentions[(mentions["key_point"] != NO_KEY_POINT) & (mentions["polarity"] != 0)]
        groups = assigned.groupby(["key_point", "polarity"])
        ranked = (self._rank(title, sign, own) for (title, sign), own in groups)
        kinds = list(HEADINGS)
        self.key_points = sorted(ranked, key=lambda x: (kinds.index(x.kind), -x.reviews, x.title))

    def leading(self, kind: str) -> list[RankedKeyPoint]:
        """The first few complaints, requests or points of praise."""
        return [point for point in self.key_points if point.kind == kind][:LEADING]

    @property
    def coverage(self) -> str:
        """How many complaints the counts leave out, in words."""
        complaints = self.reviews.mentions[self.reviews.mentions["polarity"] < 0]
        left_out = complaints[complaints["key_point"] == NO_KEY_POINT]
        vague = (left_out["topic"] == OVERALL).sum()
        unassigned = len(left_out) - vague
        reasons = {"vague": vague, "left unassigned, as they fit none clearly": unassigned}
        rest = " and ".join(f"{count:,} are {reason}" for reason, count in reasons.items() if count)
        assigned = len(complaints) - len(left_out)
        inside = f"Of {len(complaints):,} complaints, {assigned:,} are in a key point."
        return f"{inside} {rest}." if rest else inside

    @property
    def news(self) -> list[str]:
        """What changed in the latest update, in sentences. Empty where there was none."""
        found = list(self.findings.of_update())
        is_calm = self.reviews.latest_update and all(x.kind != "change" for x in found)
        return [*([NO_NEWS] if is_calm else []), *(finding.text for finding in found)]

    def _rank(self, title: str, sign: int, mentions: pd.DataFrame) -> RankedKeyPoint:
        is_request = mentions["request"].mean() > 0.5
        kind = "praise" if sign > 0 else "request" if is_request else "complaint"
        [(topic, _)] = Counter(mentions["topic"]).most_common(1)
        firsts = mentions.drop_duplicates("review")[["review", "number"]].to_numpy().tolist()
        share = len(firsts) / len(self.reviews)
        driver = self.findings.key_point_drivers.get(title) if sign < 0 else None
        trend = self.findings.trend_of(title) if sign < 0 else None
        quotes = typical_quotes(title, firsts, self.reviews.records)
        return RankedKeyPoint(title, kind, topic, len(firsts), share, driver, trend, quotes)
