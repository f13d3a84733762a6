"""Hooks for mkdocs: the README, the cards and the examples become pages of the site too."""

from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]


def on_files(files: Any, config: Any) -> None:
    beside = [ROOT / "LICENSE", *ROOT.glob("model_cards/*"), *ROOT.glob("examples/*.*")]
    places = {"index.md": ROOT / "README.md"} | {x.relative_to(ROOT).as_posix(): x for x in beside}
    for place, file in places.items():
        files.append(File.generated(config, place, abs_src_path=str(file)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return markdown.replace("](docs/", "](").replace("](../", "](")
