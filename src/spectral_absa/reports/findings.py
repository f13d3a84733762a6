"""A few sentences that the data supports, each with the reviews behind it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..data.tables.rows import is_value
from ..data.terms import WHOLE
from .contrasts import Contrast, Part, significant
from .drivers import Driver, fit_drivers
from .periods import PERIODS, fitting_period, usual_days
from .reviews import BLANK, NO_TOPIC, Reviews

ALPHA = 0.03
"""The chance of a false finding of each of the three kinds, so under a tenth in all."""
MOST_SUBJECTS = 25
MOST_OF_A_KIND = 3


class Finding(NamedTuple):
    """`kind` is "driver", "change" or "group", or "count" for what needs no test."""

    kind: str
    subject: str
    text: str
    reviews: list[int]


class Findings:
    """What the complaints about each topic show, or about each aspect if there are no topics."""

    def __init__(self, reviews: Reviews) -> None:
        self.reviews, self.by = reviews, "topic" if reviews.has_topics else "aspect"
        self.complaints = _largest(reviews.complaints(self.by))
        self.praise = _largest(reviews.praise(self.by))
        self.drivers: list[Driver] = fit_drivers(reviews.ratings, self.complaints, self.praise)

    def __iter__(self) -> Iterator[Finding]:
        for kind in self._counts(), self._drivers(), self._changes(), self._groups():
            yield from _one_for_each_subject(kind)

    def _counts(self) -> Iterator[Finding]:
        for verb, members in ("faulted", self.complaints), ("praised", self.praise):
            if subject := next((x for x in members if not _is_the_whole(x)), None):
                share = _share(len(members[subject]), len(self.reviews))
                text = f"{_capital(subject)} is {verb} most: in {share}."
                yield Finding("count", subject, text, sorted(members[subject]))

    def _drivers(self) -> Iterator[Finding]:
        for driver in self.drivers:
            is_sure = driver.p * len(self.drivers) < ALPHA
            if is_sure and driver.effect < 0 and not _is_the_whole(driver.subject):
                text = (
                    f"Complaints about {driver.subject} go with a rating "
                    f"{-driver.effect:.1f} lower "
                    f"({-driver.high:.1f} to {-driver.low:.1f}), other {self.by}s being equal."
                )
                yield Finding(
                    "driver", driver.subject, text, sorted(self.complaints[driver.subject])
                )

    def _changes(self) -> Iterator[Finding]:
        """Each period is tried as the start of a lasting change, and as a spike."""
        if not (dated := list(filter(None, self.reviews.days))):
            return
        first, last = usual_days(dated)
        name = PERIODS[fitting_period([day for day in dated if first <= day <= last])]
        periods = np.array([name(x) if x and first <= x <= last else "" for x in self.reviews.days])
        among, starts = periods != "", sorted(set(periods) - {""})
        parts = [Part(f"From {start} on", periods >= start, among) for start in starts[1:]]
        parts += [Part(f"In {start}", periods == start, among) for start in starts[1:-1]]
        for contrast in significant(parts, self.complaints, ALPHA):
            rest = "before" if contrast.part.name.startswith("From") else "at other times"
            yield self._finding(
                "change", contrast, "rose to" if contrast.is_higher else "fell to", rest
            )

    def _groups(self) -> Iterator[Finding]:
        parts = []
        for column, cells in self.reviews.groups.items():
            values, names = np.array(cells), sorted(set(cells) - {BLANK})
            is_verdict = all(map(_is_verdict, names)) or column == self.reviews.rating_column
            if self.reviews.options.groups or not is_verdict:
                parts += [
                    Part(f"Where {column} is {x}", values == x, values != BLANK) for x in names
                ]
        for contrast in significant(parts, self.complaints, ALPHA):
            yield self._finding("group", contrast, "are in", "elsewhere")

    def _finding(self, kind: str, contrast: Contrast, verb: str, rest: str) -> Finding:
        subject, part = contrast.subject, contrast.part
        text = (
            f"{part.name}, complaints about {subject} {verb} "
            f"{_share(contrast.complaints, contrast.size)}, "
            f"against {_share(contrast.other_complaints, contrast.other_size, noun='')} {rest}."
        )
        numbers = sorted(self.complaints[subject])
        return Finding(kind, subject, text, [n for n in numbers if part.inside[n]] or numbers)


def _largest(members: dict[str, set[int]]) -> dict[str, set[int]]:
    ranked = sorted(
        members.keys() - {NO_TOPIC}, key=lambda subject: (-len(members[subject]), subject)
    )
    return {subject: members[subject] for subject in ranked[:MOST_SUBJECTS]}


def _one_for_each_subject(findings: Iterable[Finding]) -> list[Finding]:
    firsts: dict[Any, Finding] = {}
    for finding in findings:
        firsts.setdefault(finding.text if finding.kind == "count" else finding.subject, finding)
    return list(firsts.values())[:MOST_OF_A_KIND]


def _is_the_whole(subject: str) -> bool:
    """That people who dislike the whole rate it low is no news."""
    return subject in (WHOLE, "Overall")


def _is_verdict(value: str) -> bool:
    """Marks and "would you recommend us" follow from the complaints. A version doesn't."""
    is_mark = is_value(value) and len(value.removesuffix(".0")) <= 2
    return is_mark or value.lower() in ("yes", "no", "true", "false")


def _share(count: int, total: int, noun: str = " of reviews") -> str:
    return f"{count / total:.0%}{noun} ({count:,} of {total:,})"


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]
