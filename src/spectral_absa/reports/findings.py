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
from .changes import FELL, GONE, GREW, NEW, WATCH, Change, find_changes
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
UPDATE_TRENDS = {NEW: "new", GREW: "rising", FELL: "falling", GONE: "gone", WATCH: "to watch"}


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
        every = {Subject("key_point", title): own for title, own in _largest(points).items()}
        self._every = self.complaints | every
        specific = {x: own for x, own in self._every.items() if x.name not in GENERAL}
        latest = find_changes(reviews, specific, self.confounds)
        self.latest = {change.contrast.subject: change for change in latest}
        dated = self._surest(self.periods).items()
        self.changes = {x: own for x, own in dated if x.name != OTHER and not self._is_news(x)}

    def __iter__(self) -> Iterator[Finding]:
        news = list(self.of_update())
        yield from (finding for finding in news if finding.kind == "change")
        yield from self._counts()
        yield from _first_few(self._drivers())
        yield from self.over_time()
        yield from self.of_groups()
        yield from (finding for finding in news if finding.kind != "change")

    def of_update(self) -> Iterator[Finding]:
        """What is new, grew or went away in the latest update. What may be chance is a "count"."""
        order = list(UPDATE_TRENDS)
        for change in sorted(self.latest.values(), key=lambda change: order.index(change.word)):
            word, contrast = change
            subject = contrast.subject
            text = f"{word.capitalize()}: complaints {_about(subject)} are in {_news(change)}"
            kind = "count" if word == WATCH else "change"
            yield Finding(kind, *subject, text, self._behind(contrast))

    def over_time(self) -> Iterator[Finding]:
        """Changes by the reviews' dates."""
        other_changes = []
        for subject, contrast in self.changes.items():
            verb = "rose to" if contrast.is_higher else "fell to"
            finding = self._finding("change", contrast, verb)
            if subject.by == "key_point" and _trend(contrast).word == "rising":
                yield finding
            else:
                other_changes.append(finding)
        yield from _first_few(other_changes)

    def of_groups(self) -> Iterator[Finding]:
        """Groups that differ from the rest."""
        groups = self._surest(_group_segments(self.reviews)).values()
        yield from _first_few(self._finding("group", contrast, "are in") for contrast in groups)

    def trend_of(self, title: str) -> Trend | None:
        """Of a key point among the complaints, if the reviews have dates or were updated."""
        if (subject := Subject("key_point", title)) in self.changes:
            return _trend(self.changes[subject])
        if change := self.latest.get(subject):
            return Trend(UPDATE_TRENDS[change.word], f"In {_news(change).removesuffix('.')}")
        is_tested = (self.periods or self.reviews.latest_update) and subject in self.complaints
        return Trend("no clear change") if is_tested else None

    def _is_news(self, subject: Subject) -> bool:
        return subject in self.latest and self.latest[subject].word != WATCH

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
        return Finding(kind, *subject, text, self._behind(contrast))

    def _behind(self, contrast: Contrast) -> list[int]:
        """The segment's reviews with the complaint, or if it has none the others."""
        numbers = sorted(self._every[contrast.subject])
        return [n for n in numbers if contrast.segment.inside[n]] or numbers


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


def _news(change: Change) -> str:
    shares = _shares(change.contrast, " of the latest update's reviews")
    return f"{shares}. That may be chance." if change.word == WATCH else f"{shares}."


def _shares(contrast: Contrast, noun: str = " of reviews") -> str:
    others = _share(contrast.other_complaints, contrast.other_size, noun="")
    own = _share(contrast.complaints, contrast.size, noun)
    return f"{own}, against {others} {contrast.segment.rest}"


def _share(count: int, total: int, noun: str = " of reviews") -> str:
    return f"{percent(count / total)}{noun} ({count:,} of {total:,})"


def percent(share: float) -> str:
    """With a decimal where a whole number would hide the share."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return (
        f"{share:.1%}" if 0 < share < 0.02 else f"{int(100 * share + 0.5)}%"
    )  # as the page rounds
