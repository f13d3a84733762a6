"""The tables of docs/reproduction.md."""

import statistics
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from grid_runs import Results, Run, cells
from scipy.stats import ttest_ind

Scores = dict[str, float]


def render(grid: dict[str, Any], results: Results) -> Iterator[str]:
    """The rows that have a result, and then a line for each table's other runs."""
    missing = []
    for table in grid["table"]:
        rows = list(cells(grid, table))
        lacking = [run for row in rows for cell in row for run in cell if not run.result(results)]
        begun = [row for row in rows if any(x.result(results) for cell in row for x in cell)]
        if lacking:
            missing.append(_missing(table, [x[0][0].row for x in rows if x not in begun], lacking))
        if begun:
            yield from _table(table, begun, results)
            yield from _gains(table, begun, results)
            yield from _graphs(begun, results)
            yield from _kept(begun, results)
    if missing:
        yield "\n## Not run\n"
        yield "`reproduce.py --only TITLE` runs these rows, and fills the empty cells above."
        yield "Core-hours are estimates, without the costly rows, which need `--costly`.\n"
        yield "| Title | Rows never run | Runs missing | Core-hours |\n|---|---|---|---|"
        yield from missing


def _done(runs: list[Run], results: Results) -> list[dict[str, Any]]:
    return [result for run in runs if (result := run.result(results))]


def _table(table: dict[str, Any], rows: list[list[list[Run]]], results: Results) -> Iterator[str]:
    yield f"\n### {table['title']}\n\nCells give {' / '.join(table['metrics'])}.\n"
    yield f"| Model | Epochs | {' | '.join(table['data'])} |"
    yield "|---" * (2 + len(table["data"])) + "|"
    machines = set()
    for row_runs in rows:
        row, texts = row_runs[0][0].row, []
        for index, runs in enumerate(row_runs):
            done = _done(runs, results)
            machines |= {result["hardware"] for result in done}
            published = f"<br>*published: {row['published'][index]}*" if "published" in row else ""
            texts.append(_cell(done, row) + published if done else "")
        counts = [_epochs(runs, results) for runs in row_runs]
        epochs = ", ".join(counts if len(set(counts)) > 1 else counts[:1])
        yield f"| {row['name']} | {epochs} | {' | '.join(texts)} |"
    yield f"\nRun on {'; '.join(sorted(machines))}."


def _epochs(runs: list[Run], results: Results) -> str:
    """Those of the recipe, or of each run if dev data stopped it."""
    done = _done(runs, results)
    if done and runs[0].settings.get("early_stopping_patience"):
        return ", ".join(str(len(result["dev_by_epoch"])) for result in done)
    return str(runs[0].settings["num_train_epochs"])


def _missing(table: dict[str, Any], rows: list[dict[str, Any]], runs: list[Run]) -> str:
    names = "; ".join(row["name"] + " (costly)" * row.get("costly", False) for row in rows)
    hours = sum(not run.row.get("costly") for run in runs) * table.get("core_minutes", 0) / 60
    return f"| {table['title']} | {names} | {len(runs)} | {hours:.1f} |"


def _cell(done: list[dict[str, Any]], row: dict[str, Any]) -> str:
    """The scores of the epoch that was kept, then those of any other rule."""
    metrics, rule = row["metrics"], "" if row.get("dev", True) else "last epoch: "
    lines = [f"{rule}**{_figures([x['test'] for x in done], metrics)}** ({_seeds(done)})"]
    if all(result.get("test_by_epoch") for result in done):
        best = [_best_on_test(result) for result in done]
        highest = f", at best {max(x['accuracy'] for x in best):.2f}" if len(best) > 1 else ""
        lines.append(f"chosen on test: {_figures(best, metrics)}{highest}")
    if row.get("show_dev"):
        lines.append(f"on dev: {_figures([x['dev'] for x in done], metrics)}")
    return "<br>".join(lines)


def _figures(scores: list[Scores], metrics: list[str]) -> str:
    figures = []
    for metric in metrics:
        values = [x[metric] for x in scores if metric in x]
        spread = f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
        figures.append(f"{statistics.fmean(values):.2f}{spread}" if values else "n/a")
    return " / ".join(figures)


def _seeds(done: list[dict[str, Any]]) -> str:
    seeds = ", ".join(str(result["settings"]["seed"]) for result in done)
    return f"seed{'s' * (len(done) > 1)} {seeds}"


def _best_on_test(result: dict[str, Any]) -> Scores:
    """The spectral paper's rule: the epoch with the best accuracy on the test split."""
    return max(result["test_by_epoch"], key=itemgetter("accuracy"))


def _gains(table: dict[str, Any], rows: list[list[list[Run]]], results: Results) -> Iterator[str]:
    """Each row against the table's `baseline`, on the first data set, where both have seeds."""
    metric, has_dev = table["metrics"][0], table.get("dev", True)
    choose = itemgetter("test") if has_dev else _best_on_test
    scores = {
        runs[0].row["name"]: [choose(x)[metric] for x in _done(runs, results)] for runs, *_ in rows
    }
    scores = {name: values for name, values in scores.items() if len(values) > 1}
    if not (baseline := scores.pop(table.get("baseline"), None)) or not scores:
        return
    rule = "" if has_dev else ", with each epoch chosen on test"
    yield f"\nOn {table['data'][0]}, against {table['baseline']}{rule}:\n"
    yield f"| Model | Gain in {metric} | 95% interval |\n|---|---|---|"
    for name, values in scores.items():
        low, high = ttest_ind(values, baseline, equal_var=False).confidence_interval()
        gain = statistics.fmean(values) - statistics.fmean(baseline)
        yield f"| {name} | {gain:+.2f} | {low:+.1f} to {high:+.1f} |"


def _graphs(rows: list[list[list[Run]]], results: Results) -> Iterator[str]:
    """What each row's graph layer has learned, on the first data set."""
    lines = []
    for runs, *_ in rows:
        if done := [x for x in _done(runs, results) if x.get("graph")]:
            names = "heaviest_edge", "output_size", "distance"
            means = (f"{statistics.fmean(x['graph'][name] for x in done):.2f}" for name in names)
            lines.append(f"| {runs[0].row['name']} | {_seeds(done)} | {' | '.join(means)} |")
    if lines:
        yield "\n| Learned graph | Runs | Heaviest edge | Output size | Distance |"
        yield "|---" * 5 + "|"
        yield from lines


def _kept(rows: list[list[list[Run]]], results: Results) -> Iterator[str]:
    """The share of each band that a selector keeps, for the runs that recorded it."""
    lines, bands = [], ("high", "mid-high", "mid-low", "low")
    for index, runs in (pair for row_runs in rows for pair in enumerate(row_runs)):
        done = [x for x in _done(runs, results) if "kept" in x]
        if done and (published := runs[0].row.get("published_kept")):
            means = (f"{statistics.fmean(x['kept'][band] for x in done):.0f}" for band in bands)
            ours = f"**{' / '.join(means)}** ({_seeds(done)})"
            lines.append(f"| {runs[0].data} | {ours} | *{published[index]}* |")
    if lines:
        yield f"\n| The selector on | Bins kept, %: {' / '.join(bands)} | Published |"
        yield "|---" * 3 + "|"
        yield from lines
