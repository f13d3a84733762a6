"""What a text given for topics stands for, and the advice on a faulty file."""

import re
from pathlib import Path

import pytest

from spectral_absa import DataError, Topics


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bakery.toml").write_text("[Bread]\n[Queue]")


@pytest.mark.parametrize("name", ["airline", "Airlines", " AIRLINE "])
def test_a_ready_set_in_any_case_or_number(name):
    assert "Baggage" in Topics.of(name).names


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("bakery.toml", ["Bread", "Queue"]),
        ("Wi-Fi/TV, parking", ["Wi-Fi/TV", "parking"]),
        ("价格\uff0c服务", ["价格", "服务"]),
        ("airline,", ["airline"]),
        (",".join(map(str, range(200))), list(map(str, range(200)))),
    ],
    ids=range(5),
)
def test_a_file_or_names(given, names):
    assert Topics.of(given).names == names


def test_a_lone_topic_is_announced(caplog):
    assert Topics.of("Parking").names == ["Parking"]
    assert "the only topic" in caplog.text


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("Restuarants", "did you mean 'restaurants'"),
        ("Auto", "did you mean 'auto'"),
        ("Bakery", "did you mean 'bakery.toml'"),
        ("bakery.tmol", "did you mean 'bakery.toml'"),
        ("bakrey.toml", "did you mean 'bakery.toml'"),
        ("Sets/Mine", "check the path"),
        ("banks", "the ready sets are airlines, "),
        ("Bread; Queue", "commas between its names: 'Bread,Queue'"),
    ],
)
def test_a_slip_is_no_topic(given, advice):
    with pytest.raises((ValueError, FileNotFoundError), match=advice):
        Topics.of(given)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("[Opening hours]", "line 1, '[Opening hours]': a name with spaces or signs needs quotes"),
        ("[Équipe]", "needs quotes"),
        ("[A", "the heading lacks its closing ]"),
        ("[]", "lacks a name"),
        ("[A]\n[B]\n[A]", "line 3, '[A]': this heading stands twice"),
        ("[A] the first", "starts with #"),
        ('[A]\ndescription = "a"\ndescription = "b"', "was given already"),
        ("[A]\ndescription = stale, dry", "a text needs quotes"),
        ("[A]\ndescription = “stale”", "use straight quotes"),
        ('[A]\ndescription = "stale\n[B]', "line 2, 'description = \"stale': a quote isn't closed"),
        ("[A]\ndescription = 'stale\n[B]", "a quote isn't closed"),
        ('[A]\ndescription = "so-called "fresh" rolls"', "write a quote in a text as"),
        ('[A]\ndescription = "in\\out"', "backslash"),
        ('[A]\nexamples = ["a" "b"]', "needs commas"),
        ('[A]\nexamples = ["a",\n[B]', "the list above this heading lacks"),
        ('[A]\nexamples = ["a",\n', "the list lacks its closing ]"),
        ('[A]\n"Stale rolls"', "examples go in one list"),
        ("Bread\nQueue", "write a topic as [Price]"),
        ("[A]\nExamples = []", "did you mean examples?"),
        ("[A]\nsentiment = 'negative'", "only a key point has one"),
        ("[Bread.Rolls]", "topics don't nest"),
        ('[A]\ndescription =\xa0"stale"\n', "no-break space"),
        ('[A]\nexamples = [stale, "dry",\n]', "a text needs quotes"),
        ("[[A]]", "double brackets"),
        ("[A.key_points]\nexamples = []", "stands under no key point"),
        ("[A.key_points.X]\n[B.key_points.X]", "it stands under 'A' and 'B'"),
    ],
)
def test_the_advice_fits_the_fault(content, advice):
    Path("t.toml").write_text(content, "utf-8")
    with pytest.raises(DataError, match=re.escape(advice)):
        Topics.load("t.toml")


def test_a_sheet_is_no_topics_file():
    Path("labels.csv").write_text("text,topic\nStale rolls,Bread")
    with pytest.raises(DataError, match="a topics file is TOML"):
        Topics.of("labels.csv")


def test_a_heading_in_another_letter_case_is_the_same_topic():
    Path("t.toml").write_text('[Bread]\nexamples = ["Dry"]\n[bread.key_points."Stale rolls"]')
    [topic] = Topics.load("t.toml")
    assert (topic.name, topic.examples, topic.key_points[0].title) == (
        "Bread",
        ("Dry",),
        "Stale rolls",
    )
