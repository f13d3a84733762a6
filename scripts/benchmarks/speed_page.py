"""The tables and the plot of docs/speed.md, from what benchmark_speed.py measured."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

BASELINE = "baseline"
START, END = (
    "<!-- scripts/benchmarks/benchmark_speed.py writes from here ... -->",
    "<!-- ... to here. -->",
)
TASKS = {"aspects": ("Aspects", "Accuracy"), "triplets": ("Sentences", "F1")}
SENTENCES_PER_REVIEW = 4

Rows = list[dict[str, Any]]


def write(rows: Rows, page: Path) -> None:
    before, _, rest = page.read_text("utf-8").partition(START)
    lines = [line for task in TASKS for line in _table(task, _of(task, rows))]
    lines += [f"\nMeasured on {rows[0]['hardware']}.\n"]
    page.write_text("\n".join([before + START, *lines, END + rest.partition(END)[2]]), "utf-8")
    (page.parent / "images").mkdir(exist_ok=True)
    _plot(rows).savefig(page.parent / "images/speed.png")


def _of(task: str, rows: Rows) -> Rows:
    return [row for row in rows if row["task"] == task]


def _table(task: str, rows: Rows) -> Iterator[str]:
    unit, quality = TASKS[task]
    yield (
        f"\n| Model | Backend | {unit} a second | Ratio | {quality} | Same answers, % | Peak GB "
        "| Core-hours for a million reviews |"
    )
    yield "|---" * 8 + "|"
    for row in rows:
        seconds = statistics.median(row["seconds"])
        slowest, fastest = (row["per_second"] * seconds / f(row["seconds"]) for f in (max, min))
        hours = 1e6 * SENTENCES_PER_REVIEW / row["sentences"] * seconds * row["cores"] / 3600
        cells = [
            row["model"] if row["model"] == BASELINE else f"`{row['model']}`",
            f"`{row['backend']}`",
            f"{row['per_second']:.0f} ({slowest:.0f} to {fastest:.0f})",
            f"{row['per_second'] / rows[0]['per_second']:.2f}",
            *(f"{row[key]:.2f}" if key in row else "" for key in ("quality", "same")),
            f"{row['gb']:.1f}",
            f"{hours:.0f}",
        ]
        yield f"| {' | '.join(cells)} |"


def _plot(rows: Rows) -> Figure:
    figure = Figure((9, 3.4), dpi=100, layout="constrained")
    for axes, (task, (unit, quality)) in zip(figure.subplots(1, 2), TASKS.items(), strict=True):
        baseline, *ours = _of(task, rows)
        axes.axvline(baseline["per_second"], color="#9aa3ad", linestyle="--", label=BASELINE)
        for row in ours:
            label = f"{row['model']}, {row['backend']}"
            axes.plot(row["per_second"], row["quality"], "o", label=label)
        scores = [row["quality"] for row in ours]
        axes.set(xlabel=f"{unit} a second", ylabel=quality, ylim=(min(scores) - 5, max(scores) + 2))
        axes.set_xlim(0, 1.1 * max(row["per_second"] for row in [baseline, *ours]))
        axes.legend(loc="best", fontsize=8)
    return figure
