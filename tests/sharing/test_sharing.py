"""Models travel: into the cache, to folders and through a stand-in for the Hub."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from loopback import Hub, hub_environment, serve
from safetensors.torch import load_file
from tiny import RECORDS, TEXTS, WITHOUT_PACKAGE, python, triplets, write_jsonl

import spectral_absa as absa
from spectral_absa import cache
from spectral_absa.cache import cached_folder
from spectral_absa.hub import bundled
from spectral_absa.hub.compression import apply_update, compress, input_moments

PUSH = """
import json, os, pathlib, sys, pytest
from huggingface_hub import ModelCard, upload_file
import spectral_absa as absa
from spectral_absa.cli import main
from transformers import Trainer, TrainingArguments

triplets, aspects = sys.argv[1:]
assert main(["push", triplets, "me/command", "--private"]) == 0
model, tokenizer = absa.load_model(aspects)
model.save_pretrained("saved", push_to_hub=True, repo_id="me/method")
arguments = TrainingArguments("out", hub_model_id="me/trainer")
Trainer(model, arguments, absa.AbsaCollator(tokenizer)).push_to_hub()
print(json.dumps(absa.load("me/command")("The battery life is just average.")))

assert main(["push", triplets, "locked/model"]) == 2
assert main(["push", triplets, "me/method", "--private"]) == 2
assert main(["analyze", "--text", "a", "--model", "me/absent"]) == 2
assert main(["analyze", "--text", "a", "--model", "gated/model"]) == 2
with pytest.raises(PermissionError, match="is public"):
    model.push_to_hub("me/method", private=True)

settings = {"max_steps": 1, "learning_rate": 0, "head_learning_rate": 0, "push_to_hub": True}
labels = absa.read_dataset("labels.jsonl")
with pytest.raises(ValueError, match="hub_model_id"):
    absa.train(None, labels, "tuned", model=aspects, settings=settings)
settings["hub_model_id"] = "me/tuned"
names = ["отзывы 1"]
absa.train(None, labels, "tuned", model=aspects, dev=labels, settings=settings, data_names=names)
pathlib.Path("tuned/README.md").write_text("Second card")
absa.push("tuned", "me/tuned")
assert ModelCard.load("me/tuned", ignore_metadata_errors=True).text.startswith("Second card")
upload_file(path_or_fileobj=b"My own words", path_in_repo="README.md", repo_id="me/tuned")
absa.push("tuned", "me/tuned")

del os.environ["HF_TOKEN"]
assert main(["push", triplets, "me/other"]) == 2
absa.load("me/tuned", token="hf_dummy", revision="main")
"""
USE = """
import json, sys
from transformers import AutoModel, AutoTokenizer, pipeline

item, answers = json.loads(sys.argv[1]), []
for name in sys.argv[3:]:
    AutoModel.from_pretrained(name, trust_remote_code=True).save_pretrained(f"again/{name}")
    AutoTokenizer.from_pretrained(name, trust_remote_code=True).save_pretrained(f"again/{name}")
    for path in name, f"again/{name}":
        answers.append(pipeline(model=path, trust_remote_code=True)(item))
exec(sys.argv[2])
print(json.dumps(answers))
"""


def test_every_push_gives_a_repository_that_runs_without_us(trained, tmp_path):
    with serve(Hub, repos={}, private={}) as hub:
        models = trained("triplets"), trained("aspects")
        write_jsonl(tmp_path / "labels.jsonl", RECORDS)
        pushed = python(
            "-c", PUSH, *models, env=hub_environment(hub.url, tmp_path / "a"), cwd=tmp_path
        )
        card = hub.repos["me/command"]["README.md"].decode()
        snippet = re.search("```python(.*?)```", card, re.DOTALL)[1]
        item = json.dumps({"text": TEXTS[0], "aspects": ["pizza", "waiter"]})
        fresh = hub_environment(hub.url, tmp_path / "b")
        used = python(
            "-c", WITHOUT_PACKAGE + USE, item, snippet, *hub.repos, env=fresh, cwd=tmp_path
        )

    assert hub.private == {
        "me/command": True,
        "me/method": False,
        "me/trainer": False,
        "me/tuned": True,
    }
    assert hub.repos["me/tuned"]["README.md"] == b"My own words"
    assert "pipeline_tag: token-classification" in card
    for repo in "me/command", "me/method":
        assert {Path(name).suffix for name in hub.repos[repo]} == {
            ".json",
            ".py",
            ".md",
            ".safetensors",
        }
    assert triplets(json.loads(next(x for x in pushed.stdout.splitlines() if x[:1] == "["))) == [
        ("battery life", "average", "neutral")
    ]
    refused, public, absent, gated, tokenless = re.findall(
        "^error: .*", pushed.stderr, re.MULTILINE
    )
    assert ("have the rights" in refused, "is public" in public) == (True, True)
    assert ("no model 'me/absent'" in absent, "hf auth login" in tokenless) == (True, True)

    assert ("is gated" in gated, "If it is private" in absent) == (True, True)

    *_, from_card, answers = used.stdout.splitlines()
    assert "'text': 'rude'" in from_card
    found = [("pizza", "great", "positive"), ("waiter", "rude", "negative")]
    classified = [(aspect, None, label) for aspect, _, label in found]
    assert list(map(triplets, json.loads(answers))) == [found] * 2 + [classified] * 6


def test_no_network_on_first_use_gets_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = hub_environment(f"http://127.0.0.1:{closed.getsockname()[1]}", tmp_path)
        done = python("-m", "spectral_absa", "analyze", "--text", "a", env=env, check=False)
    [line] = done.stderr.splitlines()
    assert (done.returncode, "connect to the network" in line) == (2, True)


def test_export_keeps_what_is_there(trained, tmp_path):
    absa.export(trained("aspects"), tmp_path)
    with pytest.raises(FileExistsError, match="isn't empty"):
        absa.export(trained("triplets"), tmp_path)
    assert absa.load(tmp_path).model.config.task == "aspects"


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("model.safetensors", "can't be opened"),
        ("tokenizer_config.json", "no tokenizer"),
        ("config.json", "needs a valid config.json"),
    ],
)
def test_an_incomplete_folder_is_refused(file, message, trained, tmp_path):
    (absa.export(trained("aspects"), tmp_path) / file).unlink()
    with pytest.raises(absa.ModelError, match=message):
        absa.load(tmp_path)


def test_a_checkpoint_has_one_file_of_code_which_holds_only_its_own_model(trained):
    classes = {"aspects": "class GraphLayer", "triplets": "class TableGRU"}
    for task, own in classes.items():
        [code] = trained(task).glob("*.py")
        assert [x for x in classes.values() if x in code.read_text("utf-8")] == [own]


def test_comments_and_docstrings_are_no_part_of_the_caches_key(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "cache.py"))
    (tmp_path / "code").mkdir()

    def key(source):
        (tmp_path / "code/a.py").write_text(source)
        return cache.code_fingerprint.__wrapped__("code")

    plain = key("def f():\n    return 1")
    assert key('def f():\n    """One."""\n    return 1  # one') == plain
    assert key("def f():\n    return 2") != plain


def test_compression_keeps_the_largest_directions():
    torch.manual_seed(0)
    base = {"w": torch.randn(40, 30), "b": torch.randn(40), "same": torch.randn(40, 30)}
    change = torch.randn(40, 4) @ torch.randn(4, 30)
    tuned = base | {"w": base["w"] + change, "b": base["b"] + 1, "head": torch.rand(9, 9)}
    update = compress(tuned, base, rank=4)
    assert not any(key.startswith("same") for key in update)
    apply_update(merged := {key: value.clone() for key, value in base.items()}, update)
    assert (merged.pop("w") - tuned.pop("w")).norm() < 0.02 * change.norm()
    torch.testing.assert_close(merged, tuned, atol=1e-3, rtol=0)


def test_given_its_inputs_a_layer_keeps_the_directions_that_they_use():
    torch.manual_seed(0)
    layer = torch.nn.Sequential(torch.nn.Linear(30, 40, bias=False))
    basis = torch.randn(3, 30)
    seen, unseen = torch.randn(2, 50, 3) @ basis
    moments = input_moments(layer, lambda: [layer(part) for part in seen.split(20)])
    torch.testing.assert_close(moments, {"0.weight": seen.T @ seen})

    def error(moments):
        weights = {"0.weight": torch.zeros(40, 30)}
        apply_update(weights, compress(layer.state_dict(), weights, 3, moments))
        return (unseen @ weights["0.weight"].T - layer(unseen)).norm() / layer(unseen).norm()

    assert error(moments) < 0.05
    assert error(None) > 0.5


def test_a_bundle_is_merged_once_and_anew_when_it_changes(trained, roberta, tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "FOLDER", tmp_path)
    monkeypatch.setenv("SPECTRAL_ABSA_CACHE", str(tmp_path / "cache"))
    bundled.pack(trained("triplets"), tmp_path / "tiny.safetensors", roberta, "main", rank=31)
    assert absa.evaluate_pipeline(absa.load("tiny"), RECORDS)["f1"] == 1
    first = bundled.bundled_checkpoint("tiny")
    assert (
        load_file(first / "model.safetensors").keys()
        == load_file(trained("triplets") / "model.safetensors").keys()
    )
    bundled.pack(trained("aspects"), tmp_path / "tiny.safetensors", roberta, "main", rank=31)
    assert absa.load("tiny").model.config.task == "aspects"
    bundled.update_config(tmp_path / "tiny.safetensors", score_temperature=2.5)
    assert absa.load("tiny").model.config.score_temperature == 2.5


def test_a_cached_folder_is_whole_or_absent(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTRAL_ABSA_CACHE", str(tmp_path))
    builds = []

    def build(folder):
        builds.append(folder)
        folder.mkdir()
        if len(builds) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_folder("key", build)
    assert not (tmp_path / "key").exists()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(cached_folder, ["key"] * 4, [build] * 4)) == {tmp_path / "key"}
    assert len(builds) == 2
