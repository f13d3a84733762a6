"""Labelled sentences, spelled in other ways, with their offsets moved along.

    python scripts/bundling/respell.py MODEL [--style STYLE]

Prints the F1 on ASTE-Data-V2 14res in each spelling.
"""

import re
from collections.abc import Iterable
from typing import Any

import typer

import spectral_absa as absa

Rules = list[tuple[str, str]]

NATURAL: Rules = [
    (r" (?=n't\b|'(s|m|d|re|ve|ll)\b|[.,!?;:%)])", ""),
    (r"(?<=[($]) ", ""),
    (r"`` ", '"'),
    (r" ''", '"'),
]
"""From a benchmark's "was n't good ." to "wasn't good."."""

AS_TYPED: dict[str, Rules] = {
    "as people write": NATURAL,
    "curly quotes": [*NATURAL, ("'", "\u2019")],
    "no space after commas": [*NATURAL, (r"(?<=,) (?=[a-z])", "")],
    "no full stop": [*NATURAL, (r"\.$", "")],
    "an emoji at the end": [*NATURAL, (r"$", " \U0001f60a")],
}


def respell(records: Iterable[Any], rules: Rules) -> list[Any]:
    return [_respell(record, rules) for record in records]


def _respell(record: Any, rules: Rules) -> Any:
    pieces = [*record["text"], ""]  # what each character has become
    for pattern, replacement in rules:
        owners = [i for i, piece in enumerate(pieces) for _ in piece] + [len(pieces) - 1]
        for match in re.finditer(pattern, "".join(pieces)):
            for position in range(*match.span()):
                pieces[owners[position]] = ""
            pieces[owners[match.start()]] += replacement

    def move(span: Any) -> Any:
        return span and {side: len("".join(pieces[: span[side]])) for side in ("start", "end")}

    mentions = [
        m | {"aspect": move(m["aspect"]), "opinion": move(m["opinion"])} for m in record["mentions"]
    ]
    return {"text": "".join(pieces), "mentions": mentions}


def main(model: str, style: str | None = None) -> None:
    pipeline, test = absa.load(model, style=style), absa.read_dataset("aste-v2-14res", "test")
    for spelling, rules in AS_TYPED.items():
        print(spelling, f"{100 * absa.evaluate_pipeline(pipeline, respell(test, rules))['f1']:.2f}")


if __name__ == "__main__":
    typer.run(main)
