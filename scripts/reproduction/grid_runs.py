"""The runs that grid.toml stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spectral_absa import read_recipe

Results = dict[str, Any]
"""What each finished run measured, by its name."""


@dataclass
class Run:
    row: dict[str, Any]
    data: str
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.row['title']} / {self.row['name']} / {self.data} / {self.settings['seed']}"

    def result(self, results: Results) -> dict[str, Any] | None:
        """What was measured, unless the recipe has changed since."""
        found = results.get(self.name, {})
        recipe = found.get("encoder"), found.get("settings")
        return found if recipe == (self.row["encoder"], self.settings) else None


def cells(grid: dict[str, Any], table: dict[str, Any]) -> Iterator[list[list[Run]]]:
    """For each row, for each data set, a run for each seed."""
    for own in table["rows"]:
        row = table | own
        recipe = read_recipe(row["recipe"]) if "recipe" in row else {}
        shared = recipe | table["settings"] | own.get("settings", {})
        by_data = row.get("by_data", [{}] * len(row["data"]))
        yield [
            [
                Run(row, data, shared | grid.get("data", {}).get(data, {}) | extra | {"seed": seed})
                for seed in row.get("more_seeds", {}).get(data, row["seeds"])
            ]
            for data, extra in zip(row["data"], by_data, strict=True)
        ]
