"""Each ONNX model takes seconds to build, so a test checks all that it can on one."""

import multiprocessing
import pickle
import shutil
import sys
from importlib import metadata

import numpy as np
import onnx_ir
import pytest
import torch
from tiny import RECORDS, TEXTS, new_pipeline, python, read_lines, triplets

import spectral_absa as absa
from spectral_absa import loading
from spectral_absa.cache import cache_root
from spectral_absa.hub.bundled import FOLDER
from spectral_absa.runtimes import hardware, onnx_cache, onnx_export
from spectral_absa.runtimes.onnx_runtime import OnnxRuntime
from spectral_absa.text.inputs import pad_arrays, pad_batch

LONG = " and ".join(["the pizza was great"] * 18)
ASKED = [
    {"text": TEXTS[0], "aspects": ["pizza", "waiter"]},
    {"text": "Soup", "aspects": ["soup"]},
    {"text": LONG, "aspects": ["pizza"]},
    {"text": TEXTS[3], "aspects": ["bread", "room"]},
]


@pytest.fixture(autouse=True, scope="module")
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPECTRAL_ABSA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def scores(answers):
    return np.array([[*m["scores"].values()] for mentions in answers for m in mentions])


@pytest.mark.parametrize("family", ["bert", "modernbert", "xlnet"])
def test_any_encoder_and_head_give_torchs_scores(family, encoders, tmp_path):
    settings = {
        "bert": {"frequency_filter": "auto", "graph_metric": "kernel", "score_temperature": 2},
        "modernbert": {"graph_metric": "cosine", "num_graph_layers": 2},
        "xlnet": {"num_graph_layers": 0},
    }[family]
    pipeline = new_pipeline("aspects", encoders(family), spectrum_length=20, **settings)
    pipeline.model.save_pretrained(tmp_path)
    pipeline.tokenizer.save_pretrained(tmp_path)
    fast = absa.load(tmp_path, backend="onnx")
    fast.model.forward = None  # torch has no part in it
    assert scores(pipeline(ASKED)).shape == (2 + 1 + 18 + 2, 3)
    for batch_size in 1, None:
        assert scores(fast(ASKED, batch_size)) == pytest.approx(scores(pipeline(ASKED)), abs=1e-4)


def test_int8_is_close_to_torch_and_independent_of_the_batch(trained):
    exact, fast = (absa.load(trained("aspects"), backend=name) for name in ("torch", "onnx-int8"))
    assert 0 < abs(scores(fast(ASKED)) - scores(exact(ASKED))).max() < 0.05
    assert scores(fast(ASKED, 1)) == pytest.approx(scores(fast(ASKED * 2)[:4]), abs=1e-4)


@pytest.mark.parametrize(("task", "items"), [("aspects", ASKED), ("triplets", TEXTS)])
def test_threads_that_take_whole_batches_keep_the_order(task, items, trained):
    fast = absa.load(trained(task), backend="onnx-int8")
    expected = [m["score"] for mentions in fast(items) for m in mentions]
    fast.analyzer.runtime.threads = 2
    found = [m["score"] for mentions in fast(items * 9, 1) for m in mentions]
    assert len(set(expected)) > 1
    assert found == pytest.approx(expected * 9, abs=1e-4)


def test_triplets(trained, cli):
    backend = "onnx-int8"
    exact, fast = (absa.load(trained("triplets"), backend=name) for name in ("torch", backend))
    fast.model.encoder.forward = fast.model.head.forward = None
    assert [*map(triplets, fast(TEXTS))] == [*map(triplets, exact(TEXTS))]
    assert fast(["", LONG])[0] == []
    arguments = "--text", TEXTS[0], "--model", trained("triplets"), "--backend", backend
    result = cli("analyze", *arguments)
    assert triplets(result.records[0]["mentions"]) == triplets(exact(TEXTS[0])) != []
    assert "exporting it" not in result.err


@pytest.mark.parametrize(
    "settings",
    [
        {"styles": ["a", "b"], "style": "b"}
        | dict.fromkeys(["implicit_aspects", "implied_opinions", "requests"], True),
        {
            "use_pair_encoder": False,
            "use_pair_gaps": True,
            "mark_shared_tokens": True,
            "num_layers": 1,
        },
    ],
)
def test_the_onnx_model_holds_the_whole_table(settings, roberta, tmp_path):
    pipeline = new_pipeline("triplets", roberta, **settings)
    pipeline.save_pretrained(tmp_path)
    runtime = absa.ModelOptions(tmp_path, backend="onnx").open().runtime
    for texts in TEXTS, ["Soup"], ["好吃 好", LONG]:
        rows = [pipeline.analyzer.processor.table_inputs(text)[0][0] for text in texts]
        [found] = runtime.map(dict, [pad_arrays([row | {"style_ids": 1} for row in rows], 1)])
        logits = pipeline.model.eval().compute_logits(**pad_batch(rows, 1))
        assert logits.keys() >= {"tag_logits", "pair_logits"}
        for name, expected in logits.items():
            assert found[name] == pytest.approx(expected.detach().numpy(), abs=1e-4), name


@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_the_command_runs_a_cached_onnx_model_without_torch(task, trained, tmp_path):
    texts = [*TEXTS, "<s> soup </s> 😍", "", LONG]
    (tmp_path / "in.csv").write_text("\n".join(["text,n", *(f'"{x}",1' for x in texts)]), "utf-8")
    pipeline = absa.load(trained(task), backend="onnx-int8")
    code = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; "
    code += "from spectral_absa.cli import main; sys.exit(main())"
    command = ["analyze"] if task == "triplets" else ["classify", "--aspect", "soup"]
    options = "--model", trained(task), "--backend", "onnx-int8"
    found = read_lines(python("-c", code, *command, tmp_path / "in.csv", *options).stdout)
    if task == "aspects":
        texts = [{"text": x, "aspects": ["soup"] * ("soup" in x)} for x in texts]
    assert found[3]["mentions"][0]["aspect"]["text"] == "soup"
    for record, mentions in zip(found, pipeline(texts), strict=True):
        assert triplets(record["mentions"]) == triplets(mentions)
        assert [m["score"] for m in record["mentions"]] == pytest.approx(
            [m["score"] for m in mentions], abs=1e-4
        )


def test_exported_models_run_in_onnx_runtime_alone(trained, cli, tmp_path):
    assert cli("export", trained("triplets"), "out", "--onnx").status == 0
    import onnxruntime  # after the package has switched its telemetry off

    model, tokenizer = absa.load_model("out")
    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    batch = {name: batch[name] for name in ("input_ids", "attention_mask")}
    expected = model.encoder(**batch)[0].detach().numpy()
    for name, tolerance in ("model.onnx", 1e-4), ("model_int8.onnx", 0.2):
        file = tmp_path / "out/onnx" / name
        feed = {name: value.numpy() for name, value in batch.items()}
        [states] = onnxruntime.InferenceSession(file).run(["last_hidden_state"], feed)
        assert states == pytest.approx(expected, abs=tolerance)
        assert sys.prefix.encode() not in file.read_bytes()


def test_new_weights_get_a_new_onnx_model_and_a_wrong_one_is_refused(
    trained, tmp_path, monkeypatch
):
    folder = shutil.copytree(trained("aspects"), tmp_path / "model")
    old = onnx_cache.cached_onnx(trained("aspects"), "onnx-int8")
    monkeypatch.setattr(onnx_export, "trace", lambda *_: onnx_ir.load(old))
    assert absa.load(folder, backend="onnx-int8")(ASKED[1])
    model, _ = absa.load_model(trained("aspects"))
    model.base_model.embeddings.LayerNorm.weight.data *= -1
    model.save_pretrained(folder)
    with pytest.raises(absa.ModelError, match=r"doesn't give torch's answers.*backend 'torch'"):
        absa.load(folder, backend="onnx-int8")


def test_another_build_of_onnx_runtime_will_do(trained, monkeypatch):
    def find(name):  # as with onnxruntime-gpu, which has the same module
        if name == "onnxruntime":
            raise metadata.PackageNotFoundError(name)
        return from_name(name)

    from_name = metadata.Distribution.from_name
    monkeypatch.setattr(metadata.Distribution, "from_name", find)
    assert absa.load(trained("aspects"), backend="onnx-int8")(ASKED[1])


def test_a_value_that_isnt_finite_is_an_error(trained):
    runtime = absa.ModelOptions(trained("aspects"), backend="onnx-int8").open().runtime
    session = runtime.session(runtime.threads)
    session.run = lambda *_: [np.full((1, 1, 3), np.nan)]
    with pytest.raises(ValueError, match="isn't finite"):
        list(runtime.map(dict, [dict.fromkeys(x.name for x in session.get_inputs())]))


def test_an_analyzer_goes_to_other_processes(trained):
    analyzer = absa.ModelOptions(trained("aspects"), backend="onnx-int8").open()
    analyzer.runtime.threads = 2
    expected = analyzer(ASKED)
    assert pickle.loads(pickle.dumps(analyzer))(ASKED) == expected
    fork = multiprocessing.get_context("fork")
    answers = fork.Queue()
    fork.Process(target=lambda: answers.put(analyzer(ASKED)), daemon=True).start()
    assert answers.get(timeout=60) == expected


def test_a_graph_whose_weights_were_renamed_is_traced_anew(trained, tmp_path, monkeypatch):
    ready = onnx_cache.cached_onnx(trained("aspects"), "onnx-int8")
    monkeypatch.setattr(onnx_export, "trace", lambda *_: onnx_ir.load(ready))
    unfit = FOLDER / "aspects.onnx.gz"
    onnx_export.export_onnx(trained("aspects"), tmp_path / "new/model.onnx", True, False, unfit)
    assert len(onnx_ir.load(tmp_path / "new/model.onnx").graph) == len(onnx_ir.load(ready).graph)


def test_a_full_disk_is_named(trained, tmp_path, monkeypatch):
    def save(*_, **__):
        raise OSError("100000 requested and 25000 written")  # numpy's words

    ready = onnx_cache.cached_onnx(trained("aspects"), "onnx-int8")
    monkeypatch.setattr(onnx_export, "trace", lambda *_: onnx_ir.load(ready))
    monkeypatch.setattr(onnx_ir, "save", save)
    with pytest.raises(absa.ModelError, match="make room"):
        absa.load(shutil.copytree(trained("aspects"), tmp_path / "model"), backend="onnx-int8")


def test_ones_own_folder_in_the_cache_is_no_bundled_model(trained):
    assert not runs_in_int8(shutil.copytree(trained("triplets"), cache_root() / "triplets-model"))


def test_a_gpu_takes_no_onnx(trained):
    with pytest.raises(ValueError, match="runs on the CPU"):
        absa.load(trained("aspects"), backend="onnx", device="cuda")


def runs_in_int8(name, **options):
    return isinstance(absa.ModelOptions(name, **options).open().runtime, OnnxRuntime)


def test_ones_own_model_runs_in_int8_only_once_it_is_checked(trained, cli, monkeypatch):
    own = trained("triplets")
    assert not runs_in_int8(own)
    assert runs_in_int8(own, backend="auto")
    absa.write_records(RECORDS, "few.jsonl")
    assert "100 mentions" in cli("export", own, "copy", "--check-int8", "few.jsonl").error
    absa.write_records(RECORDS * 25, "many.jsonl")
    assert "100.0%" in cli("export", own, "copy", "--check-int8", "many.jsonl").err

    monkeypatch.setattr(loading, "cached_onnx", lambda _, x: onnx_cache.cached_onnx(own, x))
    assert runs_in_int8("copy")
    assert not runs_in_int8("copy", dtype="float32")
    assert absa.ModelOptions("copy").load().analyzer.runtime.model is not None
    with monkeypatch.context() as machine:
        machine.setattr(hardware, "has_gpu", lambda: True)
        assert not runs_in_int8("copy")
        assert runs_in_int8("copy", device="cpu")

    model, _ = absa.load_model("copy")
    model.train().save_pretrained("copy")
    assert not runs_in_int8("copy")


def test_a_model_whose_int8_answers_differ_stays_in_torch(trained, tmp_path, monkeypatch):
    decode = OnnxRuntime.map

    def map_wrongly(runtime, own_decode, batches):
        return decode(runtime, lambda x: own_decode(x | {"logits": -x["logits"]}), batches)

    onnx_cache.cached_onnx(trained("aspects"), "onnx-int8")
    monkeypatch.setattr(OnnxRuntime, "map", map_wrongly)
    absa.export(trained("aspects"), tmp_path / "copy", check_int8=ASKED * 5)
    assert absa.load_model(tmp_path / "copy")[0].config.int8_agreement == 0
    assert not runs_in_int8(tmp_path / "copy")


@pytest.mark.parametrize(
    ("cores", "chosen", "expected"), [(2, None, [2]), (2, "64", []), (128, None, [])]
)
def test_threads_stay_within_a_containers_limit(cores, chosen, expected, trained, monkeypatch):
    folder, calls = trained("aspects"), []
    monkeypatch.setattr(hardware.joblib, "cpu_count", lambda **_: cores)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    monkeypatch.setattr(torch, "set_num_threads", calls.append)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if chosen:
        monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    absa.load(folder)
    assert calls == expected
