"""Does a model's answer follow the aspect that it was asked about?

    python scripts/behaviour.py MODEL

Prints the share of checks passed on rule-made variants of ASTE-Data-V2's dev sentences.
"""

from collections.abc import Sequence
from typing import Any

import typer
from variants import Variant, make_variants

import spectral_absa as absa

DATA = ("aste-v2-14res", "aste-v2-14lap")


def passes(pipeline: Any, variants: Sequence[Variant]) -> list[bool]:
    """An aspect passes if it gets its sentiment and no other, and no opinion but its own.

    An opinion's edges may differ: "not good" and "good" are the same one.
    """
    results = []
    answers = pipeline([variant.record for variant in variants])
    for variant, mentions in zip(variants, answers, strict=True):
        for gold in variant.checked:
            found = [mention for mention in mentions if mention["aspect"] == gold["aspect"]]
            results.append(
                {mention["sentiment"] for mention in found} == {gold["sentiment"]}
                and all(_overlap(m["opinion"], gold["opinion"]) for m in found if m["opinion"])
            )
    return results


def _overlap(one: Any, other: Any) -> bool:
    return one["start"] < other["end"] and other["start"] < one["end"]


def main(model: str, backend: str = "torch") -> None:
    pipeline = absa.load(model, backend=backend)
    domains = [make_variants(absa.read_dataset(name, "dev").to_list()) for name in DATA]
    print("| Behaviour | Checks | Passed, % |\n|---|---|---|")
    for name in domains[0]:
        results = passes(pipeline, [variant for domain in domains for variant in domain[name]])
        print(f"| {name} | {len(results)} | {100 * sum(results) / len(results):.1f} |")


if __name__ == "__main__":
    typer.run(main)
