import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from tiny import RECORDS, SMALL_TABLE, new_pipeline, record, write_jsonl
from torch.testing import assert_close
from transformers import Trainer, TrainingArguments

import spectral_absa as absa
from spectral_absa.training.checkpoints import RunFolder
from spectral_absa.training.sampler import LengthBatches

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def data(tmp_path):
    return write_jsonl(tmp_path / "data.jsonl", RECORDS)


def weights(folder):
    return load_file(Path(folder, "model.safetensors"))


def sets(**settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("aspects", {"graph_metric": "kernel", "band": [8, 11], "num_graph_layers": 2}),
        ("aspects", {"frequency_filter": "auto", "selector_threshold": 0.75}),
        ("triplets", {"num_directions": 2, "use_char_lstm": False, "freeze_encoder": True}),
        ("aesc", {"use_pair_encoder": False, "sequence_attention": "plain", "num_layers": 1}),
    ],
)
def test_settings_reach_the_saved_config(cli, data, roberta, task, settings):
    more = sets(
        **settings, max_steps=3, bf16=True, gradient_checkpointing=True, report_to="tensorboard"
    )
    done = cli(
        "train", "--task", task, "--train", data, data, "--encoder", roberta, "-o", "m", *more
    )
    assert (done.status, done.out) == (0, ""), done.err
    assert json.loads(Path("m/config.json").read_text()).items() >= settings.items()
    assert absa.load("m").model.config.task == task
    assert {path.suffix for path in Path("m").iterdir()} == {
        ".json",
        ".py",
        ".md",
        ".safetensors",
        "",
    }
    assert list(Path("m/runs").rglob("*tfevents*"))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("graph_metrc=cosine", "nearest is 'graph_metric'"),
        ("graph_metric=dot", "'graph_metric' expected one of"),
        ("num_graph_layers=-1", "at least 0"),
        ("band=top", "band must be one of"),
        ("fp16=no", "true or false"),
        ("max_steps=many", "a number"),
        ("early_stopping_patience=1", "--dev"),
        ("band", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_gets_one_line(cli, data, roberta, setting, message):
    arguments = "--task", "aspects", "--train", data, "--encoder", roberta, "-o", "m"
    assert message in cli("train", *arguments, "--set", setting).error


@pytest.mark.parametrize(
    ("task", "recipe", "addition"),
    [
        ("aspects", "spectral-paper", "graph_residual"),
        ("triplets", "pair-table-paper", "use_pair_product"),
    ],
)
def test_a_papers_recipe_leaves_out_our_additions_and_trains_the_embeddings(
    cli, data, roberta, task, recipe, addition
):
    arguments = "--task", task, "--train", data, "--dev", data, "--encoder", roberta, "-o", "m"
    short = "--set", "num_train_epochs=1", "--set", "per_device_train_batch_size=2"
    cli("train", *arguments, "--config", recipe, *short)
    assert json.loads(Path("m/config.json").read_text())[addition] is False
    before, after = (
        next(x for name, x in weights(folder).items() if "embeddings.word_embeddings" in name)
        for folder in (roberta, "m")
    )
    assert not torch.equal(before, after)


def test_dev_data_chooses_and_the_card_reports_it(cli, data, trained):
    Path("recipe.toml").write_text(
        "num_train_epochs = 9\nearly_stopping_patience = 1\nlora_rank = 2\n"
    )
    command = (
        "train",
        "--task",
        "triplets",
        "--model",
        trained("triplets"),
        "--train",
        data,
        "-o",
        "m",
    )
    done = cli(*command, "--dev", data, "--config", "recipe.toml")
    assert "5 texts are in both train and dev" in done.err
    card = ModelCard.load("m/README.md")
    scores = json.loads(cli("evaluate", "--model", "m", "--data", data, "--json").out)
    assert {r.metric_type: r.metric_value / 100 for r in card.data.eval_results} == scores
    assert scores.keys() == {"precision", "recall", "f1"}
    assert (card.data.library_name, card.data.datasets) == ("transformers", ["data"])
    assert "for 2 steps" in card.text
    assert str(data.parent.parent) not in card.content

    before = weights("m")
    assert "--overwrite" in cli(*command).error
    assert_close(weights("m"), before, rtol=0, atol=0)
    assert cli(*command, "--overwrite", *sets(max_steps=1)).status == 0
    assert "for 1 steps" in ModelCard.load("m/README.md").text


@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_a_new_label_set_gets_a_new_output_layer(task, trained, tmp_path, caplog):
    rows = [record("Good tea, odd jam", ("tea", "good", "positive"), ("jam", "odd", "mixed"))]
    frozen = {"max_steps": 1, "learning_rate": 0, "head_learning_rate": 0}
    absa.train(task, rows, tmp_path, model=trained(task), settings=frozen)
    assert "new output layer" in caplog.text
    assert absa.load(tmp_path).model.config.labels == ["mixed", "positive"]
    old, new = weights(trained(task)), weights(tmp_path)
    for key in "head.classifier.weight", "head.classifier.bias":
        assert len(new[key]) == len(old[key]) - 1
        assert torch.equal(new.pop(key)[-1], old.pop(key)[-1])
    assert_close(new, old, rtol=0, atol=0)


def test_labels_that_cannot_be_learned_are_counted(roberta, caplog):
    pipeline = new_pipeline("triplets", roberta)
    mentions = [("green tea", "hot", "positive"), ("tea", "hot", "neutral")]
    mentions += [("tea", "Yum", "positive"), (None, "Yum", "positive"), ("tea", None, "neutral")]
    absa.encode_dataset(
        [record("The green tea is hot. Yum", *mentions)], pipeline.tokenizer, pipeline.model.config
    )
    for reason in (
        "a term overlaps",
        "the terms lie in different",
        "the aspect is",
        "the mention has no",
    ):
        assert f"1 labels can't be learned: {reason}" in caplog.text


def test_word_embeddings_start_from_glove(roberta, tmp_path):
    (tmp_path / "glove.txt").write_text("pizza 1 2 3\n. . . 0 0 1\nzebra 4 5 6\n")
    settings = {
        "max_steps": 1,
        "head_learning_rate": 0,
        "word_vectors": str(tmp_path / "glove.txt"),
    }
    absa.train("triplets", RECORDS, tmp_path / "m", encoder=roberta, settings=settings)
    pipeline = absa.load(tmp_path / "m")
    [(row, _)] = pipeline.analyzer.processor.table_inputs("Zebra pizza unseen")
    vectors = pipeline.model.head.words.embedding.weight[row["word_ids"]]
    assert vectors[:2].tolist() == [[4, 5, 6], [1, 2, 3]]
    (tmp_path / "glove.txt").write_text("pizza 1 2 3\nsoup 1 2\n")
    with pytest.raises(absa.DataError, match="line 2: expected a word and 3 numbers"):
        absa.train("triplets", RECORDS, tmp_path / "n", encoder=roberta, settings=settings)


def test_the_selector_has_its_own_learning_rate(roberta, tmp_path):
    model = new_pipeline("aspects", roberta, frequency_filter="auto").model
    arguments = absa.AbsaTrainingArguments(
        tmp_path, learning_rate=1, head_learning_rate=2, selector_learning_rate=3
    )
    groups = absa.AbsaTrainer(model, arguments).create_optimizer().param_groups
    rates = {id(weight): group["lr"] for group in groups for weight in group["params"]}
    parts = model.roberta, model.head.layers, model.head.frequencies
    assert [{rates[id(w)] for w in part.parameters()} for part in parts] == [{1}, {2}, {3}]


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("aspects", {"frequency_filter": "auto", "save_steps": 4}),
        ("aspects", {"save_strategy": "epoch"}),
        ("triplets", {**SMALL_TABLE, "lora_rank": 2, "save_steps": 4}),
    ],
)
def test_a_resumed_run_ends_with_the_same_weights(task, settings, roberta, tmp_path, monkeypatch):
    settings = {"max_steps": 10, "per_device_train_batch_size": 2, **settings}
    absa.train(task, RECORDS, tmp_path / "whole", encoder=roberta, settings=settings)
    step, steps = absa.AbsaTrainer.training_step, []

    def die_at_six(trainer, *arguments):
        steps.append(trainer.state.global_step)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    monkeypatch.setattr(absa.AbsaTrainer, "training_step", die_at_six)
    with pytest.raises(KeyboardInterrupt):
        absa.train(task, RECORDS, tmp_path / "cut", encoder=roberta, settings=settings)
    (tmp_path / "cut/checkpoints/checkpoint-5").mkdir()  # as a kill in mid-save leaves it
    with pytest.raises(FileExistsError, match="other data or settings"):
        absa.train(task, RECORDS[:4], tmp_path / "cut", encoder=roberta, settings=settings)
    absa.train(task, RECORDS, tmp_path / "cut", encoder=roberta, settings=settings)
    assert steps[6] > 0
    assert_close(weights(tmp_path / "cut"), weights(tmp_path / "whole"), rtol=0, atol=0)


@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_accumulation_keeps_the_scale_of_the_loss(task, roberta, tmp_path):
    pipeline, losses = new_pipeline(task, roberta), []
    for layer in pipeline.model.modules():
        layer.train = lambda *_, layer=layer: layer  # no dropout
    rows = absa.encode_dataset(RECORDS[:1] * 4, pipeline.tokenizer, pipeline.model.config)
    one_row = pipeline.model(**absa.AbsaCollator(pipeline.tokenizer)([rows[0]])).loss.item()
    for steps in 1, 4:
        sizes = {"gradient_accumulation_steps": steps, "per_device_train_batch_size": 4 // steps}
        arguments = TrainingArguments(
            tmp_path, max_steps=1, learning_rate=0, save_strategy="no", **sizes
        )
        trainer = Trainer(pipeline.model, arguments, absa.AbsaCollator(pipeline.tokenizer), rows)
        losses.append(trainer.train().training_loss)
    assert losses == pytest.approx([one_row] * 2, rel=1e-4)


@pytest.mark.parametrize("task", ["aspects", "triplets"])
@pytest.mark.parametrize("example", ["with_trainer", "with_accelerate", "with_lora"])
def test_the_examples(example, task, trained, data, tmp_path, monkeypatch, capsys):
    files = [data] * (2 if example == "with_trainer" else 1)
    monkeypatch.setattr("sys.argv", list(map(str, ["", trained(task), *files, tmp_path / "m"])))
    runpy.run_path(EXAMPLES / f"{example}.py")
    old, new = weights(trained(task)), weights(tmp_path / "m")
    assert new.keys() == old.keys()
    for ending in "query.weight", "classifier.weight":
        assert {torch.equal(new[key], old[key]) for key in new if key.endswith(ending)} == {False}
    assert min(absa.evaluate_pipeline(absa.load(tmp_path / "m"), RECORDS).values()) > 0.8
    assert example != "with_trainer" or "f1': 1.0" in capsys.readouterr().out


@given(st.lists(st.integers(1, 50), min_size=3), st.integers(2, 9), st.integers(1, 3))
def test_every_row_comes_once_in_an_epoch(lengths, batch_size, processes):
    shares = [
        list(LengthBatches(lengths, batch_size, 0, rank, processes)) for rank in range(processes)
    ]
    batches = [batch for share in shares for batch in share]
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    assert len(set(map(len, shares))) == 1
    assert all(0 < len(batch) <= batch_size for batch in batches)


def test_a_users_own_files_are_not_replaced(roberta, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(FileExistsError, match=r"README\.md would be replaced"):
        absa.train("aspects", RECORDS, tmp_path, encoder=roberta)
    assert (tmp_path / "README.md").read_text() == "Mine"


def test_two_runs_on_one_folder_are_kept_apart(roberta, tmp_path):
    with RunFolder(tmp_path).locked(), pytest.raises(FileExistsError, match="another run"):
        absa.train("aspects", RECORDS, tmp_path, encoder=roberta)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the list of mapped files")
def test_a_model_that_is_replaced_is_no_longer_mapped(trained, tmp_path, monkeypatch):
    """Windows refuses to replace a mapped file."""
    replace, maps = Path.replace, []

    def watched(file, target):
        maps.append(Path("/proc/self/maps").read_text())
        return replace(file, target)

    folder = shutil.copytree(trained("aspects"), tmp_path / "model")
    monkeypatch.setattr(Path, "replace", watched)
    absa.train(None, RECORDS, folder, model=folder, settings={"max_steps": 1}, overwrite=True)
    assert maps
    assert str(folder) not in "".join(maps)


def test_a_full_disk_at_a_checkpoint_gets_one_line(roberta, tmp_path, monkeypatch):
    def full(*_, **__):
        raise RuntimeError("[enforce fail at inline_container.cc:659] . unexpected pos 64 vs 0")

    run = {"encoder": roberta, "settings": {"num_train_epochs": 2}}
    with monkeypatch.context() as patch:
        patch.setattr(torch, "save", full)
        with pytest.raises(absa.ModelError, match="make room on the disk, and the same command"):
            absa.train("aspects", RECORDS, tmp_path, **run)
    absa.train("aspects", RECORDS, tmp_path, **run)
    assert absa.load(tmp_path).model.config.task == "aspects"
