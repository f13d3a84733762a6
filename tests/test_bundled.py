"""The bundled models as users get them. The first run downloads their encoders."""

import gzip
import json
import re
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from browsing import legend_of
from huggingface_hub import ModelCard
from pool_data import read_recipe
from tiny import TEXTS, python, read_lines, triplets

import spectral_absa as absa
from spectral_absa.cache import fingerprint
from spectral_absa.hub.bundled import FOLDER, GRAPH, MAX_BYTES, bundled_checkpoint
from spectral_absa.runtimes.graphs import load_graph
from spectral_absa.runtimes.onnx_runtime import OnnxRuntime
from spectral_absa.topics import encoder
from spectral_absa.topics.network import StatementNetwork
from spectral_absa.training.distillation import SMALL_ENCODER

ROOT = Path(__file__).parent.parent
EXPECTED = [("pizza", "great", "positive"), ("waiter", "rude", "negative")]
ENCODERS = {"": "FacebookAI/roberta-base", "-fast": SMALL_ENCODER}
ENCODERS |= {"-multilingual": "FacebookAI/xlm-roberta-base"}
FLOOR = tomllib.loads((ROOT / "tests/floor_sentences.toml").read_text("utf-8"))


@pytest.fixture(scope="module")
def extract():
    return absa.load("triplets")


@pytest.mark.parametrize(
    "text",
    [
        TEXTS[0],
        TEXTS[0].upper(),
        "  The pizza was great,but the waiter was rude",
        "The pizza was great.The waiter was rude!!!",
        "• The pizza was great\n• The waiter was rude",
        "The “pizza” was great<br>The waiter was&nbsp;rude… https://example.com/a?b=1",
        "the pizza was great the waiter was rude",
    ],
)
def test_triplets_however_the_text_is_typed(extract, text):
    found = [tuple(part.lower() for part in triplet) for triplet in triplets(extract(text))]
    assert found == EXPECTED


def test_an_emoji_may_be_a_further_opinion_on_its_own_aspect(extract):
    found = set(triplets(extract("The pizza was great 😍 but the waiter was rude 😡")))
    assert found - {("pizza", "😍", "positive"), ("waiter", "😡", "negative")} == set(EXPECTED)


def test_a_teaser_and_quoted_mail_add_no_opinion(extract):
    assert triplets(extract(f"{TEXTS[0][:30]}{TEXTS[0]}\n\n> Our soup is delicious.")) == EXPECTED


def test_a_plain_statement_has_nothing_to_find(extract):
    assert extract(TEXTS[4]) == []


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [("Would not buy again.", "negative"), ("Works great!", "positive")],
)
def test_a_remark_on_the_whole_has_no_aspect_and_can_be_switched_off(extract, text, sentiment):
    [mention] = extract(text)
    assert (mention["aspect"], mention["sentiment"]) == (None, sentiment)
    assert extract(text, implicit=False) == []


def test_aspects(cli):
    text = "The pizza was great in May, but yesterday the pizza was terrible."
    [record] = cli("classify", "--text", text, "--aspect", "pizza").records
    assert [mention["sentiment"] for mention in record["mentions"]] == ["positive", "negative"]


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        *{"aspects": 28, "aspects-fast": 26, "triplets": 26, "triplets-fast": 24}.items(),
        ("aspects-multilingual", 26),
        ("triplets-multilingual", 24),
    ],
)
def test_each_keeps_a_floor_of_accuracy(name, floor):
    pipeline, right = absa.ModelOptions(name).open(), 0
    assert isinstance(pipeline.runtime, OnnxRuntime)
    for sentiment in "positive", "negative":
        for text, aspect in FLOOR[sentiment]:
            right += {m["sentiment"] for m in pipeline(text, aspects=[aspect])} == {sentiment}
    assert right >= floor


def test_a_complaint_needs_no_opinion_word_and_a_fact_is_none(extract):
    found = [{m["sentiment"] for m in own} for own in extract(FLOOR["events"])]
    assert found.count({"negative"}) >= 7
    assert extract(FLOOR["facts"]).count([]) >= 3


@pytest.fixture(scope="module")
def routed():
    """What the model "auto" makes of a complaint in each language."""
    texts = {
        "es": "La sopa estaba fría y el baño muy sucio.",
        "en": "The soup was cold.",
        "it": "La camera era piccola e rumorosa.",
        "zh": "房间很脏。",
        "th": "อาหารไม่อร่อยเลย",
    }
    return dict(zip(texts, absa.load("auto").records(texts.values()), strict=True))


@pytest.mark.parametrize(
    ("language", "aspect"), [("en", "soup"), ("it", "camera"), ("zh", "房间"), ("th", "อาหาร")]
)
def test_auto_finds_complaints_in_each_language_and_script(routed, language, aspect):
    found, _, sentiment = triplets(routed[language]["mentions"])[0]
    assert (routed[language]["language"], found, sentiment) == (language, aspect, "negative")


def test_auto_finds_the_spanish_aspect(routed):
    found, _, _ = triplets(routed["es"]["mentions"])[0]
    assert (routed["es"]["language"], found) == ("es", "sopa")


@pytest.mark.xfail(
    strict=True,
    raises=AssertionError,
    reason="the bundled multilingual model takes this sentence for praise",
)
def test_auto_finds_the_spanish_sentiment(routed):
    assert routed["es"]["mentions"][0]["sentiment"] == "negative"


def test_the_fast_ones(cli):
    assert triplets(absa.load("triplets-fast")(TEXTS[0])) == EXPECTED
    asked = "--text", TEXTS[0], "--aspect", "pizza", "--aspect", "waiter"
    [record] = cli("classify", "--model", "aspects-fast", *asked).records
    assert [mention["sentiment"] for mention in record["mentions"]] == ["positive", "negative"]


@pytest.mark.parametrize("task", ["aspects", "triplets"])
@pytest.mark.parametrize("tier", ENCODERS)
def test_each_is_small_and_calibrated_and_has_a_card(task, tier):
    name, pool = task + tier, task + tier.replace("-fast", "")
    assert (FOLDER / f"{name}.safetensors").stat().st_size <= MAX_BYTES
    folder = bundled_checkpoint(name)
    card = ModelCard.load(folder / "README.md")
    assert card.data.base_model == ENCODERS[tier]
    results = [r for r in card.data.eval_results if r.metric_type in ("accuracy", "f1")]
    expected = [data for data in read_recipe(pool)["reported"] if not data.startswith("oats")]
    assert [r.dataset_name for r in results] == expected
    shown = ("semeval16",) if pool != task else ("semeval", "mams", "aste")
    headlines = [f"{r.metric_value:.2f}" for r in results if r.dataset_name.startswith(shown)]
    headlines += re.search(r"mean [\w' -]+ is (\d+\.\d\d)", card.text).groups()
    assert f"{name}.md) | {' | '.join(headlines)} |" in (ROOT / "README.md").read_text("utf-8")
    [plot] = re.findall(r"!\[.*\]\((.*)\)", card.text)
    assert (folder / plot).read_bytes().startswith(b"\x89PNG")

    config = json.loads((folder / "config.json").read_text("utf-8"))
    if task == "aspects":
        assert config["score_temperature"] != 1
    else:
        styles = {
            f":{style}".replace(":default", "") for style in read_recipe(pool)["dev"].values()
        }
        kinds = "explicit", "implicit", "implied"
        assert config["score_calibration"].keys() == {x + style for x in kinds for style in styles}


@pytest.mark.usefixtures("extract")
def test_the_wheel_runs_offline_outside_the_checkout(tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)  # the wheel from the sdist
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert any(name.endswith("bundled/aspects.safetensors") for name in sdist.getnames())
    assert next(tmp_path.glob("*.whl")).stat().st_size < 100e6  # PyPI's limit
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    for name in "py.typed", "bundled/aspects.safetensors", "bundled/aspects.md":
        assert (tmp_path / "site/spectral_absa" / name).exists()

    code = "import spectral_absa.cli as cli; assert 'site' in cli.__file__.split('/'); cli.main()"
    env = {
        "PYTHONPATH": tmp_path / "site",
        "HF_HUB_OFFLINE": 1,
        "SPECTRAL_ABSA_CACHE": tmp_path / "cache",
    }
    done = python(
        "-c", code, "analyze", "--text", TEXTS[0], "--report", "r.html", env=env, cwd=tmp_path
    )
    assert triplets(read_lines(done.stdout)[0]["mentions"]) == EXPECTED
    assert legend_of(tmp_path / "r.html")["aspects"] == ["pizza", "waiter"]
    assert "exporting" not in done.stderr  # its graph came with it
    assert list(tmp_path.glob("cache/*/model_int8.onnx"))


def test_a_report_needs_no_torch_after_the_first_use(cli):
    reviews = (ROOT / "examples/made-up-reviews.csv").read_text("utf-8").split("\n")[:40]
    Path("in.csv").write_text("\n".join(reviews), "utf-8")
    assert cli("analyze", "in.csv", "--report", "first.html", "-o", "first.jsonl").status == 0
    code = "import sys, spectral_absa.cli as cli; cli.main(); "
    code += "assert not {'torch', 'transformers'} & {*sys.modules}"
    python("-c", code, "analyze", "in.csv", "--report", "r.html", "-o", "r.jsonl")
    records = read_lines(Path("r.jsonl").read_text("utf-8"))
    assert records == read_lines(Path("first.jsonl").read_text("utf-8"))
    assert any(m["key_point"] for record in records for m in record["mentions"])


@pytest.mark.parametrize("bundle", sorted(FOLDER.rglob("*.safetensors")), ids=lambda x: x.stem)
def test_each_graph_was_traced_from_its_weights(bundle):
    graph = load_graph(bundle.with_suffix(GRAPH))
    assert graph.doc_string == fingerprint([bundle]), "run scripts/bundling/graphs.py"
    assert b".py" not in gzip.decompress(bundle.with_suffix(GRAPH).read_bytes())


def test_the_statement_encoder_in_int8_gives_nearly_torchs_vectors():
    texts = [*TEXTS, *FLOOR["events"], "", "word " * 200]
    network = StatementNetwork.unpack(encoder.BUNDLES[False]).requires_grad_(False)
    found, expected = encoder.encode(texts), network(texts)
    assert (found.points * encoder.unit(expected.numpy())).sum(1).min() > 0.98
    assert found.traits == pytest.approx(network.traits(expected).numpy(), abs=1)
    assert found.subjects == pytest.approx(
        encoder.unit(network.subject(expected).numpy()), abs=0.03
    )


def test_the_readmes_python_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.csv").write_text(
        "text,aspect,opinion,sentiment\nHot tea,tea,Hot,positive\n"
    )
    blocks = re.findall("```python(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    printed = re.findall(
        r"'aspect': \{'text': '(\w+)'.*?'sentiment': '(\w+)'", capsys.readouterr().out
    )
    assert printed == [
        ("pizza", "positive"),
        ("waiter", "negative"),
        ("screen", "positive"),
        ("battery", "negative"),
    ]
    assert absa.load("my-model").model.config.task == "triplets"


def test_a_survey_is_read_with_its_questions(cli):
    rows = [
        "What do you value most?,What would you change?",
        "The bike racks by the gate,The bike racks by the gate",
        "Rather not comment on this,Can't think of a single thing",
        "I had sprained my wrist that week.,Please let us book for two people at once",
    ]
    Path("in.csv").write_text("\n".join(rows))
    records = cli("analyze", "in.csv").records
    said = [{(m["sentiment"], "request" in m) for m in x["mentions"]} for x in records]
    assert said == [{("positive", False), ("negative", True)}, set(), {("negative", True)}]
