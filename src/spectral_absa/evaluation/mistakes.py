"""Where a model goes wrong, mistake by mistake."""

from collections.abc import Callable, Iterator
from typing import Any

from .comparison import Comparison

KINDS = ("missed", "spurious", "edges", "sentiment")


def list_mistakes(comparison: Comparison) -> list[dict[str, Any]]:
    """A record for each mistake: its `kind`, what was expected, and the mention that was found.

    "sentiment" has the right terms, "edges" overlaps them, and the others have no counterpart.
    """
    mistakes = []
    for answer, record in zip(comparison.found, comparison.gold, strict=True):
        for kind, gold, found in _differences(comparison, answer["mentions"], record["mentions"]):
            expected = {
                f"expected_{role}": gold and gold[role] and gold[role]["text"]
                for role in ("aspect", "opinion")
            }
            expected["expected_sentiment"] = gold and gold["sentiment"]
            mistakes.append(
                {
                    "kind": kind,
                    **expected,
                    "text": record["text"],
                    "mentions": [found] if found else [],
                }
            )
    return mistakes


def _differences(
    comparison: Comparison, found: list[Any], gold: list[Any]
) -> Iterator[tuple[str, Any, Any]]:
    terms = comparison.terms
    found, gold = list(found), list({(terms(m), m["sentiment"]): m for m in gold}.values())

    def overlap(one: Any, other: Any) -> bool:
        pairs = zip(terms(one), terms(other), strict=True)
        return all(a == b or (a[0] < b[1] and b[0] < a[1]) for a, b in pairs)

    tests: dict[str, Callable[[Any, Any], bool]] = {
        "right": lambda a, b: terms(a) == terms(b) and a["sentiment"] == b["sentiment"],
        "sentiment": lambda a, b: terms(a) == terms(b),
        "edges": overlap,
    }
    for kind, matches in tests.items():
        for expected in list(gold):
            if partner := next((mention for mention in found if matches(expected, mention)), None):
                gold.remove(expected)
                found.remove(partner)
                if kind != "right":
                    yield kind, expected, partner
    yield from (("missed", expected, None) for expected in gold)
    yield from (("spurious", None, mention) for mention in found)
