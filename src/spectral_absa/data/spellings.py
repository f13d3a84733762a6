"""One spelling for each label, however people have typed it."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any


def label_key(label: str) -> str:
    """What is left of a label without its letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def unify_spellings(mentions: Sequence[Any]) -> None:
    """Give each sentiment, topic and key point its commonest spelling, in place."""
    _unify(mentions, "sentiment", str.islower)
    _unify(mentions, "topic", _is_capitalised)
    _unify(mentions, "key_point", _is_capitalised)


def _unify(mentions: Sequence[Any], key: str, is_usual: Callable[[str], bool]) -> None:
    """Among spellings that are as common, one that `is_usual` wins."""
    labelled = [mention for mention in mentions if isinstance(mention.get(key), str)]
    counts = Counter(mention[key].strip() for mention in labelled)
    rising = sorted(counts, key=lambda label: (counts[label], is_usual(label), label))
    best = {label_key(label): label for label in rising}
    for mention in labelled:
        mention[key] = best[label_key(mention[key])]


def _is_capitalised(label: str) -> bool:
    return label[:1].isupper() and not label.isupper()
