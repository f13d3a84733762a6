"""What is decided for a GPU. torch's meta device, or a CPU under another name, stands in for it."""

from types import SimpleNamespace

import accelerate
import pytest
import torch
from tiny import RECORDS, TEXTS, new_pipeline, triplets, write_jsonl
from transformers import TrainerCallback

import spectral_absa as absa
from spectral_absa.evaluation import comparison
from spectral_absa.runtimes import hardware
from spectral_absa.training.trainer import AbsaTrainingArguments

TASKS = "aspects", "triplets"


@pytest.fixture
def accelerator(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("meta"))


@pytest.fixture
def folders(trained):
    return {task: trained(task) for task in TASKS}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], "meta"), (["--device", "cpu"], "cpu"), (["--backend", "torch-bf16"], "cpu")],
)
def test_a_process_of_many_scores_on_its_own_device(
    flags, expected, folders, accelerator, cli, tmp_path, monkeypatch
):
    def state(cpu):
        monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
        return SimpleNamespace(device=torch.device("cpu" if cpu else "meta"))

    def score(analyzer, records):
        return {analyzer.runtime.model.device.type: 1}

    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr(accelerate, "PartialState", state)
    monkeypatch.setattr(comparison, "evaluate_pipeline", score)
    data = write_jsonl(tmp_path / "data.jsonl", RECORDS)
    done = cli("evaluate", "--model", folders["aspects"], "--data", data, "--json", *flags)
    assert done.records == [{expected: 1}]


@pytest.mark.parametrize(
    ("build", "files", "expected"),
    [("2.13.0", [], False), ("2.13.0", ["/dev/dxg"], True), ("2.13.0+xpu", [], True)],
)
def test_a_gpu_is_found_without_its_makers_tools(build, files, expected, accelerator, monkeypatch):
    with monkeypatch.context() as computer:
        computer.setattr("shutil.which", lambda _: None)
        computer.setattr("os.path.exists", files.__contains__)
        computer.setattr("importlib.metadata.version", lambda _: build)
        assert hardware.has_gpu() == expected


def test_a_device_map_wins_over_the_accelerator(folders, accelerator):
    assert absa.load(folders["aspects"]).model.device.type == "meta"
    assert absa.load(folders["aspects"], device_map="cpu").model.device.type == "cpu"


def test_a_pipeline_leaves_a_model_on_its_accelerator(folders):
    model, tokenizer = absa.load_model(folders["aspects"])
    absa.AspectSentimentPipeline(model.to("meta"), tokenizer)
    assert model.device.type == "meta"


@pytest.mark.parametrize("task", TASKS)
def test_a_model_that_is_spread_over_devices_keeps_its_head_on_one(task, folders):
    whole = absa.load(folders[task])
    room = {"cpu": whole.model.get_memory_footprint() - 100}
    model, tokenizer = absa.load_model(folders[task], device_map="sequential", max_memory=room)
    assert {x for x in model.hf_device_map if x.startswith("head")} == {"head"}
    assert model.as_pipeline(tokenizer)(RECORDS) == whole(RECORDS)


@pytest.mark.parametrize(("sentences", "epochs_alone"), [(80, 10), (400, 6)])
@pytest.mark.parametrize("gpus", [1, 4])
def test_more_gpus_take_no_fewer_steps(
    sentences, epochs_alone, gpus, folders, tmp_path, monkeypatch
):
    class PlannedError(Exception):
        pass

    class Plan(TrainerCallback):
        def on_train_begin(self, args, state, control, **_):
            raise PlannedError(state.max_steps)

    monkeypatch.setattr(AbsaTrainingArguments, "n_gpu", gpus)
    records = (RECORDS[:2] * sentences)[:sentences]
    with pytest.raises(PlannedError) as plan:
        absa.train(None, records, tmp_path, model=folders["aspects"], callbacks=[Plan()])
    alone, epoch = epochs_alone * -(-sentences // 8), -(-sentences // (8 * gpus))
    assert alone <= plan.value.args[0] < alone + epoch


def test_cuda_computes_in_the_precision_of_the_weights(folders, monkeypatch):
    extract, seen = absa.load(folders["triplets"]), []
    to = torch.Tensor.to
    cuda = torch.device("cuda")
    monkeypatch.setattr(type(extract.model), "device", cuda)
    monkeypatch.setattr(torch.Tensor, "to", lambda x, *a, **k: x if cuda in a else to(x, *a, **k))
    monkeypatch.setattr(torch.cuda.amp.common, "amp_definitely_not_available", lambda: False)
    extract.model.encoder.register_forward_hook(
        lambda *_: seen.append(torch.is_autocast_enabled("cuda"))
    )
    assert len(extract(TEXTS[0])) == 2
    assert seen == [False]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_only_the_encoder_takes_half_precision(task, dtype, folders):
    half, exact = absa.load(folders[task], dtype=dtype), absa.load(folders[task])
    assert {weight.dtype for weight in half.model.base_model.parameters()} == {dtype}
    torch.testing.assert_close(half.model.head.state_dict(), exact.model.head.state_dict())
    assert triplets(half(RECORDS[0])) == triplets(exact(RECORDS[0]))

    dtypes = set()
    for layer in exact.model.head.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_hook(lambda _, __, output: dtypes.add(output.dtype))
    with torch.autocast("cpu", dtype):
        exact(RECORDS[0])
    assert dtypes == {torch.float32}


@pytest.mark.parametrize("task", TASKS)
def test_an_overflow_is_an_error(task, roberta):
    pipeline = new_pipeline(task, roberta)
    model, tokenizer = pipeline.model.half(), pipeline.tokenizer
    model.base_model.embeddings.LayerNorm.weight.data.fill_(60_000)
    with pytest.raises(ValueError, match=r"isn't finite.*float32"):
        pipeline(RECORDS[0])

    if task == "aspects":
        batch = tokenizer(TEXTS[0], "pizza", return_tensors="pt")
    else:
        [(row, _)] = pipeline.analyzer.processor.table_inputs(TEXTS[0])
        batch = absa.AbsaCollator(tokenizer)([row])
    with pytest.raises(ValueError, match="isn't finite"):
        model(**batch)
