"""Topics, with the real sentence encoder, which the first run downloads."""

import tomllib
from pathlib import Path

import pytest
from browsing import legend_of
from tiny import TEXTS, record, write_jsonl

import spectral_absa as absa
from spectral_absa.data.records import parse_records
from spectral_absa.topics import ready_sets, statements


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


def test_a_plain_sheet_of_texts_teaches_topics(cli):
    rows = ["Comment;Topic", "No room for my knees;Team A", "Hello;", "Dinner was cold;Team B"]
    Path("sheet.csv").write_text("\n".join(rows))
    assert cli("topics", "sheet.csv", "--learn", "-o", "t.toml").status == 0
    topics = absa.Topics.load("t.toml")
    assert [x.examples for x in topics] == [("No room for my knees",), ("Dinner was cold",)]
    assert topics_in(topics.assign([about("legroom"), about("meal")])) == ["Team A", "Team B"]
    Path("sheet.csv").write_text("\n".join([*rows, ";Team C"]))
    assert (
        "5: the row has a topic and no text"
        in cli("topics", "sheet.csv", "--learn", "-o", "u.toml").error
    )


def test_a_file_of_the_second_format_opens_whole(tmp_path):
    stored = Path(__file__).parents[1] / "stored/format-2-topics.toml"
    topics = absa.Topics.load(stored)
    topics.save(tmp_path / "t.toml")
    assert tomllib.loads((tmp_path / "t.toml").read_text()) == tomllib.loads(stored.read_text())
    assert topics_in(topics.assign(RESULTS)) == ["Legroom"] * 4 + ["Movies"] * 4 + ["Meal"] * 4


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
        ("[A]\nkey_points = ['Cold soup']", "needs as key_points tables"),
        ("[A.key_points.B]\nsentiment = 'bad'", '"negative" or "positive", not \'bad\''),
        ("[A.key_points.B]\n[C.key_points.B]", "'B' needs a title that no other has"),
    ],
)
def test_a_faulty_file_is_named(content, message, tmp_path):
    (tmp_path / "t.toml").write_text(content)
    with pytest.raises(absa.DataError, match=rf"t\.toml: .*{message}"):
        absa.Topics.load(tmp_path / "t.toml")


def test_without_the_encoder_a_report_says_so_and_shows_aspects(tmp_path, monkeypatch, caplog):
    def offline(*_):
        raise absa.ModelError("topics need the sentence encoder")

    monkeypatch.setattr(statements, "encode_once", offline)
    absa.write_report(RESULTS, tmp_path / "r.html")
    assert "no key points: topics need the sentence encoder" in caplog.text
    legend = legend_of(tmp_path / "r.html")
    assert legend["notes"][0].startswith("The report has no key points: topics need")
    aspects = ["dinner", "films", "leg space", "legroom", "lunch", "meal", "movie choice", "movies"]
    assert (legend["aspects"], legend["topics"]) == (aspects, [])
