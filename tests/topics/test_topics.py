"""Topics, with the real sentence encoder, which the first run downloads."""

from pathlib import Path

import pandas as pd
import pytest
from tiny import TEXTS, record, write_jsonl

import spectral_absa as absa
from spectral_absa.data.records import parse_records
from spectral_absa.topics import matching, ready_sets


def about(aspect, opinion="poor", **more):
    row = record(f"The {aspect} was {opinion}.", (aspect, opinion, "negative"))
    row["mentions"][0] |= more
    return parse_records([row])[0]


def implied(text):
    return parse_records(
        [
            {
                "text": text,
                "mentions": [{"aspect": None, "sentiment": "negative", "opinion_implied": True}],
            }
        ]
    )[0]


def topics_in(records):
    return [mention["topic"] for row in records for mention in row["mentions"]]


SEATS = (
    ["legroom", "leg room", "leg space"],
    ["movies", "films", "movie choice"],
    ["meal", "dinner", "lunch"],
)
RESULTS = [about(aspect) for group in SEATS for aspect in [group[0], *group]]


def test_names_alone_match_terms_and_clauses():
    rows = [about("risotto"), about("waitress"), implied("It cost a fortune"), implied("Loved it")]
    assert topics_in(absa.Topics(["Food", "Service", "Price"]).assign(rows)) == [
        "Food",
        "Service",
        "Price",
        None,
    ]
    assert "topic" not in rows[0]["mentions"][0]


def test_the_ready_sets():
    assert ready_sets() == ["airlines", "apps", "hotels", "products", "restaurants"]
    rows = [implied("Our bags never came off the belt"), about("stewardess")]
    assert topics_in(absa.Topics.load("airlines").assign(rows)) == ["Baggage", "Service"]


def test_discovered_topics_can_be_edited_without_the_large_model(cli):
    write_jsonl(Path("results.jsonl"), RESULTS)
    assert cli("topics", "results.jsonl", "-o", "t.toml").status == 0
    assert sorted(absa.Topics.load("t.toml").names) == ["Legroom", "Meal", "Movies", "Overall"]
    assert "--overwrite" in cli("topics", "results.jsonl", "-o", "t.toml").error

    Path("t.toml").write_text(Path("t.toml").read_text().replace("[Movies]", '["On board films"]'))
    assert cli("report", "results.jsonl", "--topics", "t.toml", "-o", "s.xlsx").status == 0
    sheets = pd.read_excel("s.xlsx", sheet_name=None)
    assert dict(sheets["topics"][["topic", "mentions"]].values) == {
        "Legroom": 4,
        "Meal": 4,
        "On board films": 4,
    }
    assert sheets["reviews"]["Meal"].fillna(0).tolist() == [0] * 8 + [-1] * 4


def test_a_larger_discovered_topic_gets_more_of_the_usual_phrases():
    rows = [about("seat", f"poor{number}") for number in range(200)]
    rows += [about("soup", f"cold{number}") for number in range(50)]
    seat, soup, _ = absa.Topics.discover(rows)
    assert (len(seat.examples), len(soup.examples)) == (1 + 80, 1 + 20)
    assert soup.examples[:2] == ("soup", "cold0 soup")


def test_a_discovered_name_keeps_the_capitals_of_an_acronym():
    rows = [about(aspect) for aspect in ("ATM", "ATM", "atm", "SOUP", "soup", "soup")]
    assert sorted(absa.Topics.discover(iter(rows)).names) == ["ATM", "Overall", "Soup"]


@pytest.mark.parametrize(("examples", "distinct"), [(5, 1), (250, 2)])
def test_with_many_examples_the_rest_of_the_sentence_counts(examples, distinct):
    topics = absa.Topics(
        absa.Topic(name, examples=tuple(f"{name} {number}" for number in range(examples)))
        for name in ("Surgery", "Mortgage")
    )
    texts = (f"As for my {name}, the advice was poor." for name in topics.names)
    rows = parse_records([record(text, ("advice", "poor", "negative")) for text in texts])
    assert len(set(topics_in(topics.assign(rows)))) == distinct


def test_labelled_mentions_teach_what_a_name_doesnt_say():
    labelled = [about(x, topic="Team A") for x in SEATS[0]] + [
        about(x, topic="Team B") for x in SEATS[2]
    ]
    topics = absa.Topics(["Team B"]).learn(labelled)
    assert topics.names == ["Team B", "Team A"]
    assert topics_in(topics.assign([about("knee room"), about("breakfast")])) == [
        "Team A",
        "Team B",
    ]


def test_a_pipeline_with_topics_is_scored_on_categories(cli, trained):
    names = ["Food", "Service"]
    assert [m["topic"] for m in absa.load(trained("triplets"), topics=names)(TEXTS[0])] == names
    labels = [{"aspect": None, "sentiment": "positive", "topic": name} for name in names]
    write_jsonl(Path("gold.jsonl"), [{"text": TEXTS[0], "mentions": labels}])
    [scores] = cli(
        "evaluate", "--model", trained("triplets"), "--data", "gold.jsonl", "--json"
    ).records
    assert scores == {"topic_accuracy": 0.5, "topic_f1": 1, "topic_sentiment_f1": 0.5}
    [row] = cli(
        "analyze",
        "-",
        "--model",
        trained("triplets"),
        "--topics",
        "Food, Service",
        stdin=TEXTS[0].encode(),
    ).records
    assert topics_in([row]) == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[Leg room]", "needs quotes"),
        ("[A]\nexample = []", "not 'example'"),
        ("[A]\nexamples = 'a'", "a list of texts"),
        ("", "no topics"),
    ],
)
def test_a_faulty_file_is_named(content, message, tmp_path):
    (tmp_path / "t.toml").write_text(content)
    with pytest.raises(absa.DataError, match=rf"t\.toml: .*{message}"):
        absa.Topics.load(tmp_path / "t.toml")


def test_without_the_encoder_a_report_says_so_and_shows_aspects(tmp_path, monkeypatch, caplog):
    def offline(*_):
        raise absa.ModelError("topics need the sentence encoder")

    monkeypatch.setattr(matching, "embed", offline)
    absa.write_report(RESULTS, tmp_path / "r.html")
    assert "aspects only: topics need the sentence encoder" in caplog.text
    assert '"topics":[]' in (tmp_path / "r.html").read_text()
