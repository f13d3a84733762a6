"""A few sentences that the data supports, each with the reviews behind it."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..data.tables.columns import fold
from ..data.tables.rows import is_value
from ..data.terms import WHOLE
from ..topics.entries import OTHER, OVERALL
from .confounds import Confounds
from .contrasts import ALPHA, Contrast, Segment, Subject, significant_contrasts
from .drivers import fit_drivers
from .periods import PERIODS, fitting_period, usual_days
from .reviews import BLANK, NO_KEY_POINT, NO_TOPIC, Reviews

MOST_SUBJECTS = 25
MOST_RATED_KEY_POINTS = 40
FEWEST_REVIEWS = 5
"""That a key point needs to be tested."""
MOST_OF_A_KIND = 3
"""On key points, and again on topics. Every rise of a key point is listed."""
GENERAL = (WHOLE, OVERALL, OTHER)
"""That people who dislike the whole rate it low is no news."""


class Finding(NamedTuple):
    """`kind` is "driver", "change" or "group", or "count" for what needs no test.

    `by` says what its subject is: a "key_point", a "topic" or an "aspect".
    `polarity` is -1 if it is about complaints, and 1 if it is about praise.
    """

    kind: str
    by: str
    subject: str
    text: str
    reviews: list[int]
    polarity: int = -1


class Trend(NamedTuple):
    """How a complaint has changed: in a word such as "rising", and in figures if it has."""

    word: str
    detail: str = ""


class Findings:
    """What the complaints show: by key point, and by topic or, if there are none, by aspect."""

    def __init__(self, reviews: Reviews) -> None:
        self.reviews = reviews
        self.by = "aspect" if (reviews.mentions["topic"] == NO_TOPIC).all() else "topic"
        self.faulted = _largest(reviews.by_subject(self.by, -1), MOST_SUBJECTS)
        self.praised = _largest(reviews.by_subject(self.by, 1), MOST_SUBJECTS)
        ratings = [*reviews.ratings, *reviews.ratings_of_non_answers]
        self.drivers = fit_drivers(ratings, self.faulted, self.praised)

        points, praise = reviews.by_subject("key_point", -1), reviews.by_subject("key_point", 1)
        drivers = fit_drivers(ratings, _with_the_rest(points), _with_the_rest(praise))
        self.key_point_drivers = {x.subject: x for x in drivers if x.subject != NO_KEY_POINT}
        self.complaints = {Subject(self.by, name): own for name, own in self.faulted.items()} | {
            Subject("key_point", title): own
            for title, own in _largest(points).items()
            if len(own) >= FEWEST_REVIEWS
        }
        self.periods = _period_segments(reviews)
        self.confounds = Confounds(reviews)
        self.changes = self._surest(self.periods)

    def __iter__(self) -> Iterator[Finding]:
        yield from self._counts()
        yield from _first_few(self._drivers())
        other_changes = []
        for subject, contrast in self.changes.items():
            verb = "rose to" if contrast.is_higher else "fell to"
            finding = self._finding("change", contrast, verb)
            if subject.by == "key_point" and _trend(contrast).word == "rising":
                yield finding
            else:
                other_changes.append(finding)
        yield from _first_few(other_changes)
        groups = self._surest(_group_segments(self.reviews)).values()
        yield from _first_few(self._finding("group", contrast, "are in") for contrast in groups)

    def trend_of(self, title: str) -> Trend | None:
        """Of a key point among the complaints, if the reviews have dates."""
        if (subject := Subject("key_point", title)) in self.changes:
            return _trend(self.changes[subject])
        return Trend("no clear change") if self.periods and subject in self.complaints else None

    def _surest(self, segments: Iterable[Segment]) -> dict[Subject, Contrast]:
        """For each subject, its surest contrast that nothing else explains."""
        found: dict[Subject, Contrast] = {}
        for contrast in significant_contrasts(segments, self.complaints):
            if contrast.subject not in found and not self.confounds.explain(contrast):
                found[contrast.subject] = contrast
        return found

    def _counts(self) -> Iterator[Finding]:
        for verb, members, sign in ("faulted", self.faulted, -1), ("praised", self.praised, 1):
            if name := next((x for x in members if x not in GENERAL), None):
                share = _share(len(members[name]), len(self.reviews))
                text = f"{name[:1].upper()}{name[1:]} is {verb} most: in {share}."
                yield Finding("count", self.by, name, text, sorted(members[name]), sign)

    def _drivers(self) -> Iterator[Finding]:
        drivers = [(Subject("key_point", title), x) for title, x in self.key_point_drivers.items()]
        drivers += [(Subject(self.by, x.subject), x) for x in self.drivers]
        sure = [(subject, x) for subject, x in drivers if x.p <= ALPHA / len(drivers)]
        # The most rating points lost in all come first, not a steep drop in a handful of reviews.
        for subject, driver in sorted(
            sure, key=lambda x: x[1].effect * len(self.complaints.get(x[0], ()))
        ):
            if driver.effect < 0 and subject.name not in GENERAL:
                text = (
                    f"Complaints {_about(subject)} go with a rating {-driver.effect:.1f} lower "
                    f"({-driver.high:.1f} to {-driver.low:.1f}), "
                    f"other {subject.by.replace('_', ' ')}s being equal."
                )
                yield Finding("driver", *subject, text, sorted(self.complaints[subject]))

    def _finding(self, kind: str, contrast: Contrast, verb: str) -> Finding:
        subject, segment = contrast.subject, contrast.segment
        text = f"{segment.name}, complaints {_about(subject)} {verb} {_shares(contrast)}."
        numbers = sorted(self.complaints[subject])
        return Finding(kind, *subject, text, [n for n in numbers if segment.inside[n]] or numbers)


def _period_segments(reviews: Reviews) -> list[Segment]:
    """Each period as the start of a lasting change, and as a spike; and the last month."""
    if not (dated := list(filter(None, reviews.days))):
        return []
    first, last = usual_days(dated)
    days = [day if day and first <= day <= last else None for day in reviews.days]
    unit = fitting_period(filter(None, days))
    periods = np.array([PERIODS[unit](day) if day else "" for day in days])
    among, starts = periods != "", sorted(set(periods) - {""})
    segments = [Segment(f"From {x} on", "before", periods >= x, among) for x in starts[1:]]
    segments += [Segment(f"In {x}", "at other times", periods == x, among) for x in starts[1:-1]]
    if unit in ("quarter", "year"):
        recent = last - timedelta(days=30)
        is_recent = np.array([bool(day and day >= recent) for day in days])
        segments.append(Segment(f"From {recent} on", "before", is_recent, among))
    return segments


def _group_segments(reviews: Reviews) -> Iterator[Segment]:
    for column, cells in reviews.groups.items():
        values, names = np.array(cells), sorted(set(cells) - {BLANK})
        is_outcome = column in reviews.outcomes or all(map(_is_outcome, names))
        is_question = column in reviews.census.question_columns or _are_questions(column, names)
        if not is_question and (reviews.options.groups or not is_outcome):
            is_known = values != BLANK
            for name in names:
                title = f"Where {column} is {name}"
                yield Segment(title, "elsewhere", values == name, is_known, column)


def _are_questions(column: str, values: list[str]) -> bool:
    """That "What was bad?" gets more complaints than "What was good?" is no news."""
    asked = sum(value.endswith(("?", "\uff1f", "\u061f")) and len(value) > 3 for value in values)
    return "question" in fold(column) or 4 * asked >= len(values)


def _is_outcome(value: str) -> bool:
    """Marks and "would you recommend us" follow from the complaints. A version doesn't."""
    is_mark = is_value(value) and len(value.removesuffix(".0")) <= 2
    return is_mark or value.lower() in ("yes", "no", "true", "false")


def _largest(members: dict[str, set[int]], most: int | None = None) -> dict[str, set[int]]:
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
    return [x for own in firsts.values() for x in islice(own.values(), MOST_OF_A_KIND)]


def _about(subject: Subject) -> str:
    by, name = subject
    return f"that \u201c{name}\u201d" if by == "key_point" else f"about {name}"


def _trend(contrast: Contrast) -> Trend:
    is_lasting = contrast.segment.rest == "before"
    lower, higher = ("falling", "rising") if is_lasting else ("dipped", "peaked")
    detail = f"{contrast.segment.name}: {_shares(contrast)}"
    return Trend(higher if contrast.is_higher else lower, detail)


def _shares(contrast: Contrast) -> str:
    others = _share(contrast.other_complaints, contrast.other_size, noun="")
    return f"{_share(contrast.complaints, contrast.size)}, against {others} {contrast.segment.rest}"


def _share(count: int, total: int, noun: str = " of reviews") -> str:
    return f"{percent(count / total)}{noun} ({count:,} of {total:,})"


def percent(share: float) -> str:
    """With a decimal where a whole number would hide the share."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return (
        f"{share:.1%}" if 0 < share < 0.02 else f"{int(100 * share + 0.5)}%"
    )  # as the page rounds
