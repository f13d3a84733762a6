"""Write the weighted mean of two models' weights, which must share their start.

python scripts/average.py FIRST SECOND OUTPUT [--share SHARE_OF_THE_SECOND]
"""

from pathlib import Path

import typer

import spectral_absa as absa


def main(first: Path, second: Path, output: Path, share: float = 0.5) -> None:
    (other, _), (model, tokenizer) = absa.load_model(first), absa.load_model(second)
    for own, theirs in zip(model.parameters(), other.parameters(), strict=True):
        own.data.lerp_(theirs.data, 1 - share)
    tokenizer.save_pretrained(output)
    model.save_pretrained(output)


if __name__ == "__main__":
    typer.run(main)
