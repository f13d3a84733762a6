"""The bundled models as users get them. The first run downloads their encoders."""

import re
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from pool_data import read_recipe
from tiny import TEXTS, python, read_lines, triplets

import spectral_absa as absa
from spectral_absa.hub.bundled import FOLDER, MAX_BYTES, bundled_names
from spectral_absa.training.distillation import SMALL_ENCODER

ROOT = Path(__file__).parent.parent
EXPECTED = [("pizza", "great", "positive"), ("waiter", "rude", "negative")]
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
    {"aspects": 28, "aspects-fast": 26, "triplets": 26, "triplets-fast": 22}.items(),
)
def test_each_keeps_a_floor_of_accuracy(name, floor):
    pipeline, right = absa.load(name), 0
    for sentiment in "positive", "negative":
        for text, aspect in FLOOR[sentiment]:
            right += {m["sentiment"] for m in pipeline(text, aspects=[aspect])} == {sentiment}
    assert right >= floor


def test_a_complaint_needs_no_opinion_word_and_a_fact_is_none(extract):
    heard = [{m["sentiment"] for m in own} for own in extract(FLOOR["events"])]
    assert heard.count({"negative"}) >= 7
    assert extract(FLOOR["facts"]).count([]) >= 3


def test_the_fast_ones(cli):
    assert triplets(absa.load("triplets-fast")(TEXTS[0])) == EXPECTED
    asked = "--text", TEXTS[0], "--aspect", "pizza", "--aspect", "waiter"
    [record] = cli("classify", "--model", "aspects-fast", *asked).records
    assert [mention["sentiment"] for mention in record["mentions"]] == ["positive", "negative"]


@pytest.mark.parametrize("name", ["aspects", "triplets", "aspects-fast", "triplets-fast"])
def test_each_is_small_and_has_a_card(name, tmp_path):
    task = name.removesuffix("-fast")
    assert name in bundled_names()
    assert (FOLDER / f"{name}.safetensors").stat().st_size <= MAX_BYTES
    card = ModelCard.load(absa.export(name, tmp_path) / "README.md")
    assert card.data.base_model == ("FacebookAI/roberta-base" if name == task else SMALL_ENCODER)
    readme = (ROOT / "README.md").read_text("utf-8")
    results = [r for r in card.data.eval_results if r.metric_type in ("accuracy", "f1")]
    unscored = ("oats", "memd", "acos") if name == "triplets-fast" else "oats"
    expected = [data for data in read_recipe(task)["reported"] if not data.startswith(unscored)]
    assert [r.dataset_name for r in results] == expected
    shown = [r for r in results if r.dataset_name.startswith(("semeval", "mams", "aste"))]
    headlines = [f"{r.metric_value:.2f}" for r in shown]
    headlines += re.search(r"mean [\w ]+ is (\d+\.\d\d)", card.text).groups()
    assert f"{name}.md) | {' | '.join(headlines)} |" in readme
    [plot] = re.findall(r"!\[.*\]\((.*)\)", card.text)
    assert (tmp_path / plot).exists()


@pytest.mark.parametrize("tier", ["", "-fast"])
def test_all_are_calibrated(tier):
    aspects, table = (absa.load_model(task + tier)[0].config for task in ("aspects", "triplets"))
    kinds = ["explicit", "implicit"] if tier else ["explicit", "implicit", "implied"]
    styles = [""] if tier else ["", ":aste", ":dmaste", ":acos", ":oats"]
    assert table.score_calibration.keys() == {kind + style for kind in kinds for style in styles}
    assert aspects.score_temperature != 1


@pytest.mark.usefixtures("extract")
def test_the_wheel_runs_offline_outside_the_checkout(tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)  # the wheel from the sdist
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert any(name.endswith("bundled/aspects.safetensors") for name in sdist.getnames())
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
    assert (tmp_path / "r.html").exists()


def test_the_readmes_python_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.csv").write_text(
        "text,aspect,opinion,sentiment\nHot tea,tea,Hot,positive\n"
    )
    blocks = re.findall("```python(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    assert "'text': 'waiter'" in capsys.readouterr().out
    assert absa.load("my-model").model.config.task == "triplets"
