"""Topics out of the results themselves: aspects with like meanings, clustered."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from typing import Any

from ..data.terms import merge_plurals, term_key
from .encoder import embed
from .phrases import Topic

MOST_ASPECTS = 600
"""The commonest, that are clustered. The rest find their topics by matching."""
FARTHEST = 0.6
"""The mean cosine distance at which two clusters stay apart."""
LEAST_SHARE = 0.004
"""Of all aspects' mentions, that a topic needs."""
EXAMPLES = 12
LONGEST_ACRONYM = 4


def count_aspects(records: Iterable[Mapping[str, Any]]) -> Counter[str]:
    """The mentions of each aspect, its spellings together."""
    keys = Counter(term_key(m["aspect"]) for x in records for m in x["mentions"] if m["aspect"])
    counts: Counter[str] = Counter()
    for key, name in merge_plurals(keys).items():
        counts[name] += keys[key]
    return counts


def find_acronyms(records: Iterable[Mapping[str, Any]]) -> set[str]:
    """The short aspects that are mostly written in capitals, in lower case."""
    votes: Counter[str] = Counter()
    for aspect in (m["aspect"] for x in records for m in x["mentions"] if m["aspect"]):
        if len(aspect["text"]) <= LONGEST_ACRONYM:
            votes[term_key(aspect)] += 1 if aspect["text"].isupper() else -1
    return set(+votes)


def cluster_aspects(
    counts: Counter[str], most: int, encoder: str, acronyms: Container[str]
) -> list[Topic]:
    """The largest clusters, each named after its commonest aspect."""
    from sklearn.cluster import AgglomerativeClustering  # takes a second

    names = [name.encode(errors="replace").decode() for name, _ in counts.most_common(MOST_ASPECTS)]
    clustering = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=FARTHEST
    )
    labels = clustering.fit_predict(embed(names, encoder)) if len(names) > 1 else [0] * len(names)
    clusters = defaultdict(list)
    for label, name in zip(labels, names, strict=True):
        clusters[label].append(name)

    def size(members: list[str]) -> int:
        return sum(counts[name] for name in members)

    def title(name: str) -> str:
        return name.upper() if name in acronyms else name.capitalize()

    largest = sorted(clusters.values(), key=size, reverse=True)[:most]
    return [
        Topic(title(members[0]), examples=tuple(members[:EXAMPLES]))
        for members in largest
        if size(members) >= LEAST_SHARE * counts.total()
    ]
