"""Discovering and editing key points, with the bundled encoders."""

import random
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import tomli_w
from feedback import (
    DRYERS,
    FLOOR,
    KIND,
    LONE,
    PARKING,
    PRICES,
    RESULTS,
    VAGUE,
    grouped,
    said,
    title_of,
)
from tiny import record, write_jsonl

import spectral_absa as absa
from spectral_absa.data.records import parse_record
from spectral_absa.topics import stored_vectors
from spectral_absa.topics.runs import with_key_points


@pytest.fixture(scope="module")
def topics():
    return absa.Topics.discover(RESULTS)


def discovered(records):
    return absa.Topics.discover(records).assign(records)


def test_what_says_the_same_is_one_key_point_and_the_rest_none(topics):
    groups = grouped(topics.assign(RESULTS))
    assert groups.pop(None) == {*VAGUE, *LONE}
    assert sorted(map(sorted, groups.values())) == sorted(
        map(sorted, [DRYERS, FLOOR, PRICES, KIND])
    )
    assert all(title in texts for title, texts in groups.items())
    by_topic = grouped(topics.assign(RESULTS), "topic")
    assert (by_topic["Overall"], by_topic[None]) == (set(VAGUE), set(LONE))


def test_the_order_of_the_reviews_changes_nothing(topics):
    shuffled = random.Random(0).sample(RESULTS, len(RESULTS))
    assert absa.Topics.discover(iter(shuffled)).topics == topics.topics


def test_praise_never_joins_a_complaint(topics):
    [row] = topics.assign([said(DRYERS[0], "positive")])
    assert row["mentions"][0]["key_point"] is None


def test_a_title_has_no_name_number_or_emoji():
    texts = [f"{name} was very rude to me" for name in ("Gareth", "Priya", "Gareth", "Monica")]
    texts += [f"Machine {n} swallowed my coins 😡😡😡" for n in (3, 7, 12)]
    titles = " ".join(x.title for x in absa.Topics.discover(map(said, texts)).key_points).lower()
    assert {"rude", "coins"} <= set(titles.split())
    assert titles.replace(" ", "").isalpha()
    assert not {"gareth", "priya", "monica"} & set(titles.split())


def test_the_product_is_no_topic_and_an_overall_remark_on_it_no_key_point():
    opinions = ["bad", "awful", "terrible", "too hot", "far too hot", "much too hot"] * 6
    rows = [record(f"The sauna is {x}.", ("sauna", x, "negative")) for x in opinions]
    found = absa.Topics.discover(map(parse_record, rows))
    [point] = found.key_points
    assert "hot" in point.title
    assert "Sauna" not in found.names


def test_a_forms_stock_words_are_no_key_point_unless_they_are_plainly_one():
    rows = [said("Skipped")] * 25 + [said("The towels are too thin")] * 25
    assert [x.title for x in absa.Topics.discover(rows).key_points] == ["The towels are too thin"]


def test_one_key_point_gathers_all_languages():
    foreign = {"Le sol est très sale": "fr", "Der Boden ist schmutzig": "de", "地板很脏": "zh"}
    rows = discovered(RESULTS + [said(text, language=code) for text, code in foreign.items()])
    assert grouped(rows)[title := title_of(rows, FLOOR[0])] == {*FLOOR, *foreign}
    assert title in FLOOR


def test_labels_with_no_polarity_still_get_topics():
    rows = [record(f"The {x} was adequate.", (x, "adequate", "3")) for x in ["soup", "parking"] * 2]
    rows += [record(f"The {x} was okay.", (x, "okay", "3")) for x in ["soup", "parking"]]
    found = discovered(list(map(parse_record, rows)))
    assert None not in grouped(found, "topic")
    assert sorted(map(sorted, grouped(found, "topic").values())) == [
        [f"The {x} was adequate", f"The {x} was okay"] for x in ("parking", "soup")
    ]


def test_edits_hold_and_extending_keeps_them(cli, topics):
    write_jsonl(Path("first.jsonl"), RESULTS)
    assert cli("topics", "first.jsonl", "-o", "t.toml").status == 0
    assert absa.Topics.load("t.toml").topics == topics.topics
    assert "--overwrite" in cli("topics", "first.jsonl", "-o", "t.toml").error

    tables, before = tomllib.loads(Path("t.toml").read_text()), topics.assign(RESULTS)
    homes = {title: x["key_points"] for x in tables.values() for title in x.get("key_points", {})}
    dryers, floor, _ = (
        homes[title].pop(title)
        for title in (title_of(before, texts[0]) for texts in (DRYERS, FLOOR, PRICES))
    )
    merged = {"examples": dryers["examples"] + floor["examples"]}
    tables["Mine"] = {"key_points": {"Ticket 12": merged, "The soap dispenser is empty": {}}}
    Path("t.toml").write_text(tomli_w.dumps(tables))

    soap = "There was no soap left in the dispenser"
    later = RESULTS + [said(text) for text in [*PARKING, soap]]
    write_jsonl(Path("later.jsonl"), later)
    assert cli("topics", "later.jsonl", "--topics", "t.toml", "-o", "u.toml").status == 0
    edited, extended = absa.Topics.load("t.toml"), absa.Topics.load("u.toml")
    assert set(edited.key_points) < set(extended.key_points)
    groups = grouped(rows := extended.assign(later))
    assert groups["Ticket 12"] == {*DRYERS, *FLOOR}
    assert groups["The soap dispenser is empty"] == {soap}
    assert groups[title_of(rows, PARKING[0])] == set(PARKING)
    assert groups[None] == {*PRICES, *VAGUE, *LONE}
    assert grouped(rows, "topic")["Mine"] >= groups["Ticket 12"]
    assert extended.extend(later).topics == extended.topics


def test_key_points_are_found_under_named_topics():
    names = ["Cleanliness", "Price"]
    rows = with_key_points(RESULTS, names)
    by_topic = grouped(rows, "topic")
    assert by_topic.keys() == {*names, None}
    assert (by_topic["Cleanliness"], by_topic["Price"]) == (set(FLOOR), set(PRICES))
    assert grouped(rows)[title_of(rows, KIND[0])] == set(KIND)
    assert "key_point" not in absa.Topics(names).assign(rows)[0]["mentions"][0]


def test_results_with_topics_of_their_own_keep_them():
    own = [x | {"mentions": [x["mentions"][0] | {"topic": "Mine"}]} for x in RESULTS]
    rows = with_key_points(own, None)
    assert list(grouped(rows, "topic")) == ["Mine"]
    assert grouped(rows)[title_of(rows, DRYERS[0])] == set(DRYERS)


def test_a_run_writes_the_key_points_of_its_report(cli, trained):
    texts = ["The pizza was great but the waiter was rude."] * 8 + ["The room wasn't clean."]
    Path("in.txt").write_text("\n".join(texts))
    done = cli(
        "analyze", "in.txt", "--model", trained("triplets"), "-o", "o.csv", "--report", "r.xlsx"
    )
    sheet, mentions = pd.read_excel("r.xlsx", "key_points"), pd.read_csv("o.csv")
    counted = mentions.groupby(["key_point", "topic"])["row"].nunique().to_dict()
    assert counted == sheet.set_index(["key_point", "topic"])["reviews"].to_dict()
    assert sheet["key_point"].tolist() == ["The waiter was rude", "The pizza was great"]
    assert sheet["reviews"].tolist() == [8, 8]
    assert done.err.index("What to fix first") < done.err.index("The waiter was rude")


def test_a_custom_encoder_gives_the_vectors(monkeypatch):
    name, used, encode = "sentence-transformers/all-MiniLM-L6-v2", set(), stored_vectors.encode
    monkeypatch.setattr(stored_vectors, "encode", lambda *x: used.add(x[2]) or encode(*x))
    rows = absa.Topics.discover(RESULTS, encoder=name).assign(RESULTS)
    assert used == {name}
    assert grouped(rows)[title_of(rows, FLOOR[0])] == set(FLOOR)
