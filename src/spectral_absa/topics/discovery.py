"""Topics out of the results themselves: aspects with like meanings, clustered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..data.terms import merge_plurals, opinion_key, term_key
from .encoder import embed
from .phrases import Topic, encodable

Mentions = Iterable[Mapping[str, Any]]

MOST_ASPECTS = 600
"""The commonest, that are clustered. The rest find their topics by matching."""
FARTHEST = 0.6
"""The mean cosine distance at which two clusters stay apart."""
LEAST_SHARE = 0.004
"""Of all aspects' mentions, that a topic needs."""
EXAMPLES = 12
USUAL_PHRASES = 100
"""Further examples, which the topics share by size. Without them a small topic such as "Seat pitch"
draws the mentions of a large one such as "Seats"."""
LONGEST_ACRONYM = 4


def with_aspects(records: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The mentions that name an aspect."""
    return [mention for record in records for mention in record["mentions"] if mention["aspect"]]


def group_by_aspect(mentions: Mentions) -> dict[str, list[Mapping[str, Any]]]:
    """The mentions of each aspect, its spellings together, and the commonest aspect first."""
    spellings = defaultdict(list)
    groups: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for mention in mentions:
        spellings[term_key(mention["aspect"])].append(mention)
    for key, name in merge_plurals({key: len(own) for key, own in spellings.items()}).items():
        groups[encodable(name)] += spellings[key]
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def discover_topics(mentions: Mentions, most: int, encoder: str) -> list[Topic]:
    """The largest clusters, each named after its commonest aspect."""
    aspects = group_by_aspect(mentions)
    total = sum(map(len, aspects.values()))

    def share(cluster: list[str]) -> float:
        return sum(len(aspects[name]) for name in cluster) / total

    def topic(cluster: list[str]) -> Topic:
        said = Counter(_phrase(m) for name in cluster for m in aspects[name] if opinion_key(m))
        usual = [x for x, _ in said.most_common(round(USUAL_PHRASES * share(cluster)))]
        return Topic(_title(cluster[0], aspects[cluster[0]]), "", (*cluster[:EXAMPLES], *usual))

    clusters = sorted(_cluster(list(aspects)[:MOST_ASPECTS], encoder), key=share, reverse=True)
    return [topic(cluster) for cluster in clusters[:most] if share(cluster) >= LEAST_SHARE]


def _cluster(names: list[str], encoder: str) -> list[list[str]]:
    from sklearn.cluster import AgglomerativeClustering  # takes a second

    clustering = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=FARTHEST
    )
    labels = clustering.fit_predict(embed(names, encoder)) if len(names) > 1 else [0] * len(names)
    clusters = defaultdict(list)
    for label, name in zip(labels, names, strict=True):
        clusters[label].append(name)
    return list(clusters.values())


def _phrase(mention: Mapping[str, Any]) -> str:
    return encodable(f"{opinion_key(mention)} {term_key(mention['aspect'])}")


def _title(name: str, mentions: Mentions) -> str:
    """A short name keeps its capitals if most people write it so."""
    in_capitals = Counter(mention["aspect"]["text"].isupper() for mention in mentions)
    is_acronym = len(name) <= LONGEST_ACRONYM and in_capitals[True] > in_capitals[False]
    return name.upper() if is_acronym else name.capitalize()
