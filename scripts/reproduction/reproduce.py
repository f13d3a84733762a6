"""Run rows of the papers' tables, and write our figures beside theirs.

    python scripts/reproduction/reproduce.py --only "Spectral classifier / roberta-base, high band"

Each run trains on its own benchmark's training split alone, and dev data chooses its epoch.
Finished runs are kept beside the page, and a run that was cut short resumes.
"""

import json
import re
import shutil
import statistics
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import spectral_absa as absa
from spectral_absa.data.files import write_atomically
from spectral_absa.data.readers import read_training_data
from spectral_absa.data.splits import without
from spectral_absa.runtimes import hardware

ROOT = Path(__file__).parents[2]
MARKER = "<!-- scripts/reproduction/reproduce.py writes everything below this line. -->"
OPINIONS = {"semeval14-restaurants": "aste-v2-14res", "semeval14-laptops": "aste-v2-14lap"}
"""Where the gold opinions for the aspects-sentiment distance come from."""


@dataclass
class Run:
    row: dict[str, Any]
    data: str
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.row['title']} / {self.row['name']} / {self.data} / {self.settings['seed']}"

    def result(self, results: dict[str, Any]) -> dict[str, Any] | None:
        """What was measured, unless the recipe has changed since."""
        found = results.get(self.name, {})
        recipe = found.get("encoder"), found.get("settings")
        return found if recipe == (self.row["encoder"], self.settings) else None

    def measure(self, work: Path) -> dict[str, Any]:
        folder, start = work / re.sub(r"\W+", "-", self.name), time.process_time()
        train, dev = read_training_data([self.data], self.data)
        test = absa.read_dataset(self.data, "test").to_list()
        task, encoder = self.row["task"], self.row["encoder"]
        on_dev = absa.train(
            task,
            without(train, test + dev),
            folder,
            encoder=encoder,
            dev=without(dev, test),
            settings=self.settings,
            overwrite=True,
        )
        pipeline = absa.load(folder)
        scores = {name: 100 * x for name, x in absa.evaluate_pipeline(pipeline, test).items()}
        if self.data in OPINIONS and pipeline.model.config.num_graph_layers:
            opinions = absa.read_dataset(OPINIONS[self.data], "test")
            scores["asd"] = absa.aspect_sentiment_distance(pipeline, opinions)
        shutil.rmtree(folder)
        return {
            "encoder": encoder,
            "settings": self.settings,
            "dev": {name: round(100 * x, 2) for name, x in on_dev.items()},
            "test": {name: round(x, 2) for name, x in scores.items()},
            "cpu_minutes": round((time.process_time() - start) / 60, 1),
            "hardware": hardware.describe(),
        }


def cells(grid: dict[str, Any], table: dict[str, Any]) -> Iterator[list[list[Run]]]:
    """For each row, for each data set, a run for each seed."""
    for own in table["rows"]:
        row = table | own
        shared = table["settings"] | own.get("settings", {})
        by_data = row.get("by_data", [{}] * len(row["data"]))
        yield [
            [
                Run(row, data, shared | grid.get("data", {}).get(data, {}) | extra | {"seed": seed})
                for seed in row["seeds"]
            ]
            for data, extra in zip(row["data"], by_data, strict=True)
        ]


def render(grid: dict[str, Any], results: dict[str, Any]) -> Iterator[str]:
    """The rows that have a result, and then a line for each table's other runs."""
    missing = []
    for table in grid["table"]:
        rows = list(cells(grid, table))
        lacking = [run for row in rows for cell in row for run in cell if not run.result(results)]
        if lacking:
            missing.append(_missing(table, lacking))
        if begun := [row for row in rows if any(x.result(results) for cell in row for x in cell)]:
            yield from _table(table, begun, results)
    if missing:
        yield "\n## Not run\n"
        yield "Give `--only` a table's title. Core-hours are estimates, without the costly rows.\n"
        yield "| Table | Rows with runs missing | Runs | Core-hours |\n|---|---|---|---|"
        yield from missing


def _table(
    table: dict[str, Any], rows: list[list[list[Run]]], results: dict[str, Any]
) -> Iterator[str]:
    yield f"\n### {table['title']}\n\nCells give {' / '.join(table['metrics'])}.\n"
    yield f"| Model | Epochs | {' | '.join(table['data'])} |"
    yield "|---" * (2 + len(table["data"])) + "|"
    machines = set()
    for row_runs in rows:
        row, texts = row_runs[0][0].row, []
        for index, runs in enumerate(row_runs):
            done = [result for run in runs if (result := run.result(results))]
            machines |= {result["hardware"] for result in done}
            published = f"<br>*published: {row['published'][index]}*" if "published" in row else ""
            texts.append(_figures(done, row) + published if done else "")
        counts = [str(runs[0].settings["num_train_epochs"]) for runs in row_runs]
        epochs = ", ".join(counts if len(set(counts)) > 1 else counts[:1])
        yield f"| {row['name']} | {epochs} | {' | '.join(texts)} |"
    yield f"\nRun on {'; '.join(sorted(machines))}."


def _missing(table: dict[str, Any], runs: list[Run]) -> str:
    names = (run.row["name"] + " (too costly)" * run.row.get("costly", False) for run in runs)
    hours = sum(not run.row.get("costly") for run in runs) * table.get("core_minutes", 0) / 60
    return f"| {table['title']} | {'; '.join(dict.fromkeys(names))} | {len(runs)} | {hours:.1f} |"


def _figures(done: list[dict[str, Any]], row: dict[str, Any]) -> str:
    figures = []
    for metric in row["metrics"]:
        values = [result["test"][metric] for result in done if metric in result["test"]]
        spread = f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
        figures.append(f"{statistics.fmean(values):.2f}{spread}" if values else "n/a")
    seeds = ", ".join(str(result["settings"]["seed"]) for result in done)
    return f"**{' / '.join(figures)}** (seed{'s' * (len(done) > 1)} {seeds})"


def main(
    only: Annotated[str, typer.Option(help="A pattern in 'table / row / data / seed'.")] = "",
    costly: bool = False,
    work: Path = ROOT / "runs/reproduction",
    grid_file: Path = ROOT / "scripts/reproduction/grid.toml",
    page: Path = ROOT / "docs/reproduction.md",
) -> None:
    grid, store = tomllib.loads(grid_file.read_text("utf-8")), page.with_suffix(".json")
    results = json.loads(store.read_text()) if store.exists() else {}

    def write_page() -> None:
        introduction = page.read_text("utf-8").partition(MARKER)[0]
        with write_atomically(page) as draft:
            draft.write_text(
                "\n".join([introduction + MARKER, *render(grid, results), ""]), "utf-8"
            )

    write_page()
    runs = [run for t in grid["table"] for row in cells(grid, t) for cell in row for run in cell]
    chosen = [r for r in runs if re.search(only, r.name) and (costly or not r.row.get("costly"))]
    for run in (run for run in chosen if not run.result(results)):
        print(run.name, flush=True)
        results[run.name] = run.measure(work)
        with write_atomically(store) as draft:
            draft.write_text(json.dumps(results, indent=1) + "\n")
        write_page()
    print(f"All {len(chosen)} chosen runs are in {page}")


if __name__ == "__main__":
    typer.run(main)
