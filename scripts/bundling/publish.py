"""Push every bundled model to the Hub, as OWNER/spectral-absa-NAME.

python scripts/bundling/publish.py OWNER [--private]
"""

import typer

from spectral_absa import push
from spectral_absa.hub.bundled import bundled_names


def main(owner: str, private: bool = False) -> None:
    for name in bundled_names():
        print(push(name, f"{owner}/spectral-absa-{name}", private=private))


if __name__ == "__main__":
    typer.run(main)
