"""Does a model's answer follow the aspect that it was asked about?

    python scripts/bundling/behaviour.py MODEL [--trained-on FILE]

Prints the share of checks passed on rule-made variants of the dev sentences of ASTE-Data-V2 and
DMASTE, less those that are in the model's training file.
"""

from collections.abc import Sequence
from typing import Any

import typer
from variants import Variant, make_variants

import spectral_absa as absa
from spectral_absa.data.records import Record
from spectral_absa.data.splits import by_sentence, without
from spectral_absa.evaluation.substance import overlap

DATA = ("aste-v2-14res", "aste-v2-14lap", "dmaste-electronics", "dmaste-fashion")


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
                and all(overlap(m["opinion"], gold["opinion"]) for m in found if m["opinion"])
            )
    return results


def table(pipeline: Any, seen: Sequence[Record]) -> str:
    splits = (by_sentence(absa.read_dataset(name, "dev")) for name in DATA)
    domains = [make_variants(without(split, seen)) for split in splits]
    rows = ["| Behaviour | Checks | Passed, % |", "|---|---|---|"]
    for name in domains[0]:
        results = passes(pipeline, [variant for domain in domains for variant in domain[name]])
        rows.append(f"| {name} | {len(results)} | {100 * sum(results) / len(results):.1f} |")
    return "\n".join(rows)


def main(model: str, backend: str = "torch", trained_on: str | None = None) -> None:
    seen = absa.read_dataset(trained_on).to_list() if trained_on else []
    print(table(absa.load(model, backend=backend), seen))


if __name__ == "__main__":
    typer.run(main)
