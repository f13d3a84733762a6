import json
import tomllib
from pathlib import Path

import pytest
import reproduce
from respell import NATURAL, respell
from tiny import RECORDS, record, triplets, write_jsonl

from spectral_absa.data.benchmarks import catalogue
from spectral_absa.data.records import parse_records
from spectral_absa.training.settings import sort_settings


def test_respelling_moves_the_offsets():
    rows = [
        record("The `` tea '' ( $ 2 ) was n't hot , sadly .", ("tea", "was n't hot", "negative"))
    ]
    [row] = parse_records(respell(parse_records(rows), NATURAL))
    assert row["text"] == 'The "tea" ($2) wasn\'t hot, sadly.'
    assert triplets(row["mentions"]) == [("tea", "wasn't hot", "negative")]


def test_every_recipe_of_the_grid_has_known_data_and_settings():
    grid = tomllib.loads((Path(reproduce.__file__).parent / "recipes/grid.toml").read_text())
    runs = [
        r for t in grid["table"] for row in reproduce.cells(grid, t) for cell in row for r in cell
    ]
    assert len({run.name for run in runs}) == len(runs) > 0
    for run in runs:
        assert run.data in catalogue()
        sort_settings(run.settings, run.row["task"])


def test_the_grid_runs_what_is_missing_and_writes_the_page(roberta, tmp_path, monkeypatch):
    splits = {"train": RECORDS, "dev": RECORDS[:2], "test": RECORDS[1:3]}
    monkeypatch.setattr(reproduce, "read_training_data", lambda *_: (RECORDS, splits["dev"]))
    monkeypatch.setattr(reproduce.absa, "train", spy := Spy(reproduce.absa.train))
    data = write_jsonl(tmp_path / "test.jsonl", splits["test"])
    (tmp_path / "page.md").write_text("Our words.\n")
    (tmp_path / "grid.toml").write_text(f"""
        [[table]]
        title = "T"
        task = "aspects"
        data = ["{data}"]
        metrics = ["accuracy"]
        seeds = [1, 2]
        encoder = "{roberta}"
        settings = {{ num_train_epochs = 1 }}
        rows = [{{ name = "a", published = ["12.3"] }}, {{ name = "b", costly = true }}]
    """)
    for only in "/ 1$", "":
        reproduce.main(only, False, tmp_path, tmp_path / "grid.toml", tmp_path / "page.md")

    assert spy.data == [RECORDS[3:]] * 2  # each seed once, and without the dev and test sentences
    scores = [
        run["test"]["accuracy"] for run in json.loads((tmp_path / "page.json").read_text()).values()
    ]
    page = (tmp_path / "page.md").read_text()
    assert page.startswith("Our words.\n")
    assert float(page.split("**")[1].split()[0]) == pytest.approx(sum(scores) / 2, abs=0.01)
    assert ("(seeds 1, 2)<br>*published: 12.3*" in page, "too costly" in page) == (True, True)


class Spy:
    def __init__(self, train):
        self.train, self.data = train, []

    def __call__(self, task, data, *arguments, **options):
        self.data.append(data)
        return self.train(task, data, *arguments, **options)
