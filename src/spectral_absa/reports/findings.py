"""A few sentences that the data supports, each with the reviews behind it."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.tables.rows import is_value
from ..data.terms import WHOLE
from ..topics.entries import OTHER, OVERALL
from .contrasts import Contrast, Part, Subject, significant
from .drivers import Driver, fit_drivers
from .periods import PERIODS, fitting_period, usual_days
from .reviews import BLANK, NO_KEY_POINT, NO_TOPIC, Reviews

ALPHA = 0.03
"""The chance of a false finding of each of the three kinds, so under a tenth in all."""
MOST_SUBJECTS = 25
MOST_RATED_KEY_POINTS = 40
FEWEST_REVIEWS = 5
"""That a key point needs to be tested."""
MOST_OF_A_KIND = 3
"""On key points, and again on topics. Every rise of a key point is listed."""


class Finding(NamedTuple):
    """`kind` is "driver", "change" or "group", or "count" for what needs no test.

    `by` says what its subject is: a "key_point", a "topic" or an "aspect".
    """

    kind: str
    by: str
    subject: str
    text: str
    reviews: list[int]


class Trend(NamedTuple):
    """How a complaint has changed: in a word such as "rising", and in figures if it has."""

    word: str
    detail: str = ""


class Findings:
    """What the complaints show: by key point, and by topic or, if there are none, by aspect."""

    def __init__(self, reviews: Reviews) -> None:
        self.reviews, self.by = reviews, "topic" if reviews.has_topics else "aspect"
        faulted = _largest(reviews.complaints(self.by), MOST_SUBJECTS)
        self.praise = _largest(reviews.praise(self.by), MOST_SUBJECTS)
        self.drivers: list[Driver] = fit_drivers(reviews.ratings, faulted, self.praise)

        points, loved = reviews.complaints("key_point"), reviews.praise("key_point")
        drivers = fit_drivers(reviews.ratings, _with_the_rest(points), _with_the_rest(loved))
        self.key_point_drivers = {x.subject: x for x in drivers if x.subject != NO_KEY_POINT}
        self.complaints = {Subject(self.by, name): own for name, own in faulted.items()} | {
            Subject("key_point", title): own
            for title, own in _largest(points, len(points)).items()
            if len(own) >= FEWEST_REVIEWS
        }

    def __iter__(self) -> Iterator[Finding]:
        yield from self._counts()
        yield from _first_few(self._drivers())
        changes = self._changes.values()
        rises = [
            x for x in changes if x.subject.by == "key_point" and x.is_higher and _is_lasting(x)
        ]
        yield from map(self._change, rises)
        risen = {contrast.subject for contrast in rises}
        yield from _first_few(self._change(x) for x in changes if x.subject not in risen)
        yield from _first_few(self._groups())

    def trend_of(self, title: str) -> Trend | None:
        """Of a key point among the complaints, if the reviews have dates."""
        if not (contrast := self._changes.get(subject := Subject("key_point", title))):
            is_tested = self._periods and subject in self.complaints
            return Trend("no clear change") if is_tested else None
        words = ("falling", "rising") if _is_lasting(contrast) else ("dipped", "peaked")
        shares = _shares(contrast, _other_times(contrast))
        return Trend(words[contrast.is_higher], f"{contrast.part.name}: {shares}")

    def _counts(self) -> Iterator[Finding]:
        faulted = {x.name: own for x, own in self.complaints.items() if x.by == self.by}
        for verb, members in ("faulted", faulted), ("praised", self.praise):
            if name := next((x for x in members if not _is_the_whole(x)), None):
                share = _share(len(members[name]), len(self.reviews))
                text = f"{name[:1].upper()}{name[1:]} is {verb} most: in {share}."
                yield Finding("count", self.by, name, text, sorted(members[name]))

    def _drivers(self) -> Iterator[Finding]:
        drivers = [(Subject("key_point", title), x) for title, x in self.key_point_drivers.items()]
        drivers += [(Subject(self.by, x.subject), x) for x in self.drivers]
        for subject, driver in drivers:
            is_sure = driver.p * len(drivers) < ALPHA
            if is_sure and driver.effect < 0 and not _is_the_whole(subject.name):
                text = (
                    f"Complaints {_about(subject)} go with a rating {-driver.effect:.1f} lower "
                    f"({-driver.high:.1f} to {-driver.low:.1f}), "
                    f"other {subject.by.replace('_', ' ')}s being equal."
                )
                yield Finding("driver", *subject, text, sorted(self.complaints[subject]))

    @cached_property
    def _periods(self) -> list[Part]:
        """Each period as the start of a lasting change, and as a spike; and the last month."""
        if not (dated := list(filter(None, self.reviews.days))):
            return []
        first, last = usual_days(dated)
        unit = fitting_period([day for day in dated if first <= day <= last])
        days = [day if day and first <= day <= last else None for day in self.reviews.days]
        periods = np.array([PERIODS[unit](day) if day else "" for day in days])
        among, starts = periods != "", sorted(set(periods) - {""})
        parts = [Part(f"From {start} on", periods >= start, among) for start in starts[1:]]
        parts += [Part(f"In {start}", periods == start, among) for start in starts[1:-1]]
        if unit in ("quarter", "year"):
            recent = last - timedelta(days=30)
            is_recent = np.array([bool(day and day >= recent) for day in days])
            parts.append(Part(f"From {recent} on", is_recent, among))
        return parts

    @cached_property
    def _changes(self) -> dict[Subject, Contrast]:
        """The surest of each subject."""
        surest: dict[Subject, Contrast] = {}
        for contrast in significant(self._periods, self.complaints, ALPHA):
            surest.setdefault(contrast.subject, contrast)
        return surest

    def _change(self, contrast: Contrast) -> Finding:
        verb = "rose to" if contrast.is_higher else "fell to"
        return self._finding("change", contrast, verb, _other_times(contrast))

    def _groups(self) -> Iterator[Finding]:
        parts = []
        for column, cells in self.reviews.groups.items():
            values, names = np.array(cells), sorted(set(cells) - {BLANK})
            is_verdict = all(map(_is_verdict, names)) or column == self.reviews.rating_column
            if self.reviews.options.groups or not is_verdict:
                is_known = values != BLANK
                parts += [Part(f"Where {column} is {x}", values == x, is_known) for x in names]
        for contrast in significant(parts, self.complaints, ALPHA):
            yield self._finding("group", contrast, "are in", "elsewhere")

    def _finding(self, kind: str, contrast: Contrast, verb: str, rest: str) -> Finding:
        subject, part = contrast.subject, contrast.part
        text = f"{part.name}, complaints {_about(subject)} {verb} {_shares(contrast, rest)}."
        numbers = sorted(self.complaints[subject])
        return Finding(kind, *subject, text, [n for n in numbers if part.inside[n]] or numbers)


def _largest(members: dict[str, set[int]], most: int) -> dict[str, set[int]]:
    names = members.keys() - {NO_TOPIC, NO_KEY_POINT}
    ranked = sorted(names, key=lambda name: (-len(members[name]), name))
    return {name: members[name] for name in ranked[:most]}


def _with_the_rest(members: dict[str, set[int]]) -> dict[str, set[int]]:
    """The largest key points, and all else that was said as one more, which is held equal too."""
    largest = _largest(members, MOST_RATED_KEY_POINTS)
    rest = (own for title, own in members.items() if title not in largest)
    return largest | {NO_KEY_POINT: set().union(*rest)} if largest else {}


def _first_few(findings: Iterable[Finding]) -> list[Finding]:
    """One for each subject, and key points before the rest."""
    firsts: dict[str, dict[str, Finding]] = {"key_point": {}, "topic": {}, "aspect": {}}
    for finding in findings:
        firsts[finding.by].setdefault(finding.subject, finding)
    return [x for own in firsts.values() for x in list(own.values())[:MOST_OF_A_KIND]]


def _about(subject: Subject) -> str:
    return (
        f"that \u201c{subject.name}\u201d" if subject.by == "key_point" else f"about {subject.name}"
    )


def _is_lasting(contrast: Contrast) -> bool:
    return contrast.part.name.startswith("From")


def _other_times(contrast: Contrast) -> str:
    return "before" if _is_lasting(contrast) else "at other times"


def _is_the_whole(subject: str) -> bool:
    """That people who dislike the whole rate it low is no news."""
    return subject in (WHOLE, OVERALL, OTHER)


def _is_verdict(value: str) -> bool:
    """Marks and "would you recommend us" follow from the complaints. A version doesn't."""
    is_mark = is_value(value) and len(value.removesuffix(".0")) <= 2
    return is_mark or value.lower() in ("yes", "no", "true", "false")


def _shares(contrast: Contrast, rest: str) -> str:
    others = _share(contrast.other_complaints, contrast.other_size, noun="")
    return f"{_share(contrast.complaints, contrast.size)}, against {others} {rest}"


def _share(count: int, total: int, noun: str = " of reviews") -> str:
    return f"{percent(count / total)}{noun} ({count:,} of {total:,})"


def percent(share: float) -> str:
    """With a decimal where a whole number would hide the share."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.02 else f"{share:.0%}"
