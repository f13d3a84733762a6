"""The recipe in docs/architecture.md: a task is two new modules, and no list to edit."""

import json
from pathlib import Path

import pytest
from tiny import RECORDS, WITHOUT_PACKAGE, python, write_jsonl

import spectral_absa as absa
from spectral_absa import models, tasks

TOY = Path(__file__).parent / "toy"
ELSEWHERE = """
import json, sys, transformers
print(json.dumps(transformers.pipeline(model="tone", trust_remote_code=True)(sys.argv[1:])))
"""


@pytest.fixture
def toy_task(monkeypatch):
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(TOY / "models")])
    monkeypatch.setattr(tasks, "__path__", [*tasks.__path__, str(TOY / "tasks")])
    tasks.all_tasks.cache_clear()
    yield
    tasks.all_tasks.cache_clear()


@pytest.mark.usefixtures("toy_task")
def test_a_new_task_trains_scores_loads_and_travels(cli, roberta, tmp_path):
    labelled = RECORDS[:3]
    data, texts = write_jsonl(tmp_path / "labels.jsonl", labelled), [x["text"] for x in labelled]
    options = "--task", "tone", "--encoder", roberta, "--set", "save_strategy=no"
    assert cli("train", "--train", data, "--dev", data, *options, "-o", "tone").status == 0
    assert cli("evaluate", "--model", "tone", "--data", data, "--json").records == [{"accuracy": 1}]

    here = absa.load("tone")(texts)
    command = [record["mentions"] for record in cli("analyze", data, "--model", "tone").records]
    done = python("-c", WITHOUT_PACKAGE + ELSEWHERE, *texts, env={"HF_MODULES_CACHE": tmp_path})
    for found in here, command, json.loads(done.stdout):
        assert [mention["sentiment"] for [mention] in found] == ["positive", "negative", "neutral"]
