"""Released names that have no successor of the same shape."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..cli import analysis
from ..data.records import Record
from ..tasks import aesc, triplets


def table_targets(record: Record, config: Any) -> list[tuple[Any, Any, int]]:
    """What a record says, as (aspect, opinion, sentiment), in the form of the model's task."""
    task = aesc if config.task == "aesc" else triplets
    return [(x.aspect, x.opinion, x.sentiment) for x in task.targets(record, config)]


@dataclass
class Request:
    """The options of `analyze`, or with `aspect` of `classify`. See `analyze_file`."""

    aspect: list[str] | None
    model: str
    output: Path | None
    report: Path | None
    column: str | None
    sheet: str | None
    header_row: int | None
    encoding: str | None
    group: list[str] | None
    date_column: str | None
    date_order: str | None
    device: str | None
    backend: str
    min_score: float = 0
    implicit: bool = True
    engine: str = "local"
    workers: int | None = None
    ray_address: str | None = None

    def run_text(self, text: str) -> None:
        """Run the command on one text."""
        self._run(text=text)

    def run_file(self, file: str) -> None:
        """Run the command on a file."""
        self._run(file=file)

    def _run(self, **source: str) -> None:
        flags = asdict(self) | source
        del flags["aspect" if self.aspect is None else "implicit"]
        (analysis.analyze if self.aspect is None else analysis.classify)(**flags)
