"""What was written against the first release, or stored with it, still works."""

import importlib
import inspect
import json
import shutil
from functools import reduce
from inspect import Parameter
from pathlib import Path

import pytest
from tiny import RECORDS, TEXTS, read_lines, triplets

import spectral_absa as absa

STORED = Path(__file__).parent / "stored"
RESULTS, MODEL = STORED / "format-1-results", STORED / "format-1/triplets"
NAMES = json.loads((STORED / "format-1-names.json").read_text())
"""Each released module's names, with the parameters of its functions and methods."""


@pytest.mark.parametrize("path", NAMES)
def test_every_released_name_and_parameter_is_there(path):
    module = importlib.import_module(path)
    for name, released in NAMES[path].items():
        found = reduce(getattr, name.split("."), module)
        if released:
            now = inspect.signature(found).parameters
            assert set(released) <= set(now), name
            by_place = [x for x in now if now[x].kind < Parameter.VAR_POSITIONAL and x != "self"]
            before = [x for x in released if now[x].kind < Parameter.VAR_POSITIONAL]
            assert by_place[: len(before)] == before or ".cli" in path, name


def test_a_program_written_against_the_release(tmp_path, capsys):
    from spectral_absa.cli.request import Request
    from spectral_absa.data.collators import encode_dataset, table_targets
    from spectral_absa.hub.loading import load, load_model
    from spectral_absa.reports.page import write_report
    from spectral_absa.training.evaluation import evaluate_pipeline

    extract, (model, tokenizer) = load(MODEL, device="cpu"), load_model(MODEL)
    records = list(extract.records(TEXTS))
    assert evaluate_pipeline(extract, records)["f1"] == 1
    assert len(encode_dataset(RECORDS, tokenizer, model.config)) == 6
    [(aspect, opinion, label), *_] = table_targets(records[0], model.config)
    assert (aspect["text"], opinion["text"], model.config.labels[label]) == triplets(
        records[0]["mentions"]
    )[0]
    assert list(absa.summarize(records))[-5:] == [
        "net",
        "net_low",
        "net_high",
        "uncertain",
        "opinions",
    ]
    write_report(records, tmp_path / "r.html", title="Mine", groups=())
    capsys.readouterr()
    Request(None, str(MODEL), *[None] * 10, "torch").run_text(TEXTS[0])
    assert read_lines(capsys.readouterr().out) == [
        json.loads(json.dumps(next(extract.records(TEXTS[:1]))))
    ]


def essence(records):
    return [(row["shop"], row["text"], triplets(row["mentions"])) for row in records]


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_stored_results_open_whole(ending):
    expected = read_lines((RESULTS / "results.jsonl").read_text())
    assert essence(absa.read_results(RESULTS / f"results.{ending}")) == essence(expected)
    assert {row["text"] for row in absa.read_dataset(RESULTS / f"results.{ending}")} == set(TEXTS)


def test_a_stored_job_carries_on(cli, tmp_path):
    shutil.copytree(RESULTS, tmp_path, dirs_exist_ok=True)
    done = cli("analyze", "reviews.csv", "--model", MODEL, "-o", "unfinished.jsonl")
    assert "Carrying on after row 64 of 70" in done.err
    found, expected = (
        read_lines(Path(f"{x}.jsonl").read_text()) for x in ("unfinished", "results")
    )
    assert essence(found) == essence(expected)
