"""Topics and key points for reviews that join earlier results, whose names and corrections stay."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import Any

from .corrections import Labels
from .entries import OVERALL, Topic
from .recovery import recovered
from .sets import Topics, ready_sets
from .statements import Statements

Records = Sequence[Mapping[str, Any]]

KEYS = "topic", "key_point"
SAME_SET = 0.8
"""The share of the earlier topics that a set must give again, to be taken for the one in use."""
FOLLOWING = 0.95
"""Topics were discovered with the key points if this share of mentions has its key point's."""


def with_earlier_topics(
    records: Records, is_earlier: Sequence[bool], given: Topics | None, discover: bool
) -> list[dict[str, Any]]:
    """Copies of the records, in which the new mentions are labelled as the earlier ones are.

    Args:
        is_earlier: For each record, whether its mentions were there before.
        given: By default the set is recovered from the earlier mentions.
        discover: Add the key points and topics that the new reviews bring.
    """
    statements = Statements(records, given.encoder if given else None)
    is_old = [old for x, old in zip(records, is_earlier, strict=True) for _ in x["mentions"]]
    labels = [x if old else {} for x, old in zip(_labels(records), is_old, strict=True)]
    if given := given or _likely_set(statements, labels):
        labels = _under(given, statements, labels, is_earlier)
    known = _merged(given, recovered(statements, labels))
    theirs = {x.title for x in given.key_points} if given else set()
    for own, match, old in zip(labels, _labels(known.assign(statements)), is_old, strict=True):
        if not own:
            own |= match
        elif not old and not own["key_point"] and match["key_point"] not in theirs:
            own["key_point"] = match["key_point"]
            own["topic"] = own["topic"] or (match["topic"] if theirs else None)

    grown = known.extend(statements) if discover else known
    _fill(labels, statements, known, grown, KEYS if theirs or not given else KEYS[1:])
    keys = KEYS if grown.key_points else KEYS[:1]
    chosen = ({key: own[key] for key in keys} for own in labels)
    return [{**x, "mentions": [m | next(chosen) for m in x["mentions"]]} for x in records]


def _fill(
    labels: list[Labels], statements: Statements, known: Topics, grown: Topics, keys: Sequence[str]
) -> None:
    """Give what was discovered to the mentions that lack it, by one rule for earlier and new ones.

    So nothing seems to grow or shrink because the set did.
    """
    titles = {x.title for x in grown.key_points} - {x.title for x in known.key_points}
    names = set(grown.names) - set(known.names)
    if not titles and not names:
        return
    for own, match in zip(labels, _labels(grown.assign(statements)), strict=True):
        if not own["key_point"] and (match["key_point"] in titles or match["topic"] in names):
            found = match | ({} if match["key_point"] in titles else {"key_point": None})
            own |= {key: own[key] or found[key] for key in keys}


def _labels(records: Records) -> list[Labels]:
    """A spreadsheet may hold a name as a number."""
    mentions = (mention for record in records for mention in record["mentions"])
    return [{key: str(m[key]).strip() if m.get(key) else None for key in KEYS} for m in mentions]


def _likely_set(statements: Statements, stored: list[Labels]) -> Topics | None:
    """The ready set or the list of names that gave the earlier topics, if one did."""
    names = Counter(own["topic"] for own in stored if own.get("topic"))
    sets = [Topics.load(name) for name in ready_sets()]
    sets = [x for x in sets if sum(map(names.__getitem__, x.names)) > SAME_SET * names.total()]
    homes = _homes(list(filter(None, stored)))
    follow = [own["topic"] == homes[own["key_point"]] for own in stored if own.get("key_point")]
    if names and (not follow or fmean(follow) < FOLLOWING):
        sets.append(Topics(sorted(map(str, names))))

    def agreement(topics: Topics) -> float:
        pairs = zip(stored, _labels(topics.assign(statements)), strict=True)
        return fmean(own["topic"] == now["topic"] for own, now in pairs if own)

    scores = {topics: agreement(topics) for topics in sets}
    return max((x for x in sets if scores[x] >= SAME_SET), key=scores.__getitem__, default=None)


def _under(
    given: Topics, statements: Statements, stored: list[Labels], is_earlier: Sequence[bool]
) -> list[Labels]:
    """What one run on all would give each mention, but where an earlier one has its own."""
    labels = _labels(given.assign(statements))
    kept = [(own, now) for own, now in zip(stored, labels, strict=True) if own]
    stored, before = [own for own, _ in kept], [dict(now) for _, now in kept]
    if not given.key_points:  # it adapts to the statements, which were fewer then
        before = _labels(given.assign(compress(statements.records, is_earlier)))
    pairs = list(zip(stored, before, strict=True))
    agreeing = [own["topic"] == then["topic"] for own, then in pairs if own["topic"]]
    is_another_set = not agreeing or sum(agreeing) < len(agreeing) / 2

    names = {key: {None, *(own[key] for own in stored)} for key in KEYS}
    deleted = {x.title for x in given.discovered} - {x.title for x in given.key_points}
    homes = _homes(stored)
    for (own, now), then in zip(kept, before, strict=True):
        title = own["key_point"]
        is_stale = title in deleted or then["key_point"] not in names["key_point"]
        if title != then["key_point"] and not is_stale:
            now["key_point"] = title
        # A topic that only follows its key point is no correction, if the set has moved that.
        follows = then["key_point"] and own["topic"] == homes.get(title) and own["topic"]
        is_stale = is_another_set or then["topic"] not in names["topic"]
        if own["topic"] != then["topic"] and not is_stale:
            now["topic"] = (
                now["topic"] if follows and now["key_point"] == then["key_point"] else own["topic"]
            )
    return labels


def _homes(labels: list[Labels]) -> dict[str | None, str | None]:
    """The usual topic of each key point."""
    topics: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for own in filter(lambda own: own["key_point"], labels):
        topics[own["key_point"]][own["topic"]] += 1
    return {title: counts.most_common(1)[0][0] for title, counts in topics.items()}


def _merged(given: Topics | None, found: list[Topic]) -> Topics:
    """The given set, with the further topics and key points that the results have."""
    if not given:
        return Topics(found or [OVERALL])
    topics = {topic.name: topic for topic in given}
    titles = {point.title for point in given.key_points}
    for topic in found:
        own = topics.get(topic.name, topic._replace(key_points=()))
        further = tuple(point for point in topic.key_points if point.title not in titles)
        topics[topic.name] = own._replace(key_points=own.key_points + further)
    return Topics(topics.values(), given.encoder, given.discovered)
