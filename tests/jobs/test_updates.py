"""Monthly exports of a launderette's reviews, added to the results of those before."""

import random
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest
from feedback import DRYERS, FLOOR, KIND, PARKING, VAGUE, said, title_of
from tiny import triplets

import spectral_absa as absa
from spectral_absa.topics import KeyPoint, Topic

STORED = Path(__file__).parents[1] / "stored/format-1-results"


@pytest.fixture
def analysed(monkeypatch, tmp_path):
    """The texts that the model has read. To it, each is one statement."""
    texts = []

    def records(inputs, **_):
        for text in (item["text"] for item in inputs):
            texts.append(text)
            [mention] = said(text, "positive" if text in KIND else "negative")["mentions"]
            yield {"text": text, "mentions": [mention | {"score": 0.75}]}

    config = SimpleNamespace(labels=["negative", "positive"])
    model = SimpleNamespace(records=records, runtime=None, checkpoint=STORED, config=config)
    monkeypatch.setattr("spectral_absa.jobs.workflow._open", lambda *_: model)
    monkeypatch.chdir(tmp_path)
    return texts


def month(number, texts):
    return [
        {"id": f"r{number}-{n}", "day": f"2025-{number:02}-{1 + n % 28:02}", "text": text}
        for n, text in enumerate(texts)
    ]


def export(rows, name="new.csv", drop=()):
    pd.DataFrame(rows).drop(columns=list(drop)).to_csv(name, index=False)
    return name


def labels(records):
    return Counter(
        (x["day"], x["text"], m.get("topic"), m.get("key_point"))
        for x in records
        for m in x["mentions"]
    )


def topics_with(dryers):
    return absa.Topics(
        [
            Topic("Machines", key_points=(KeyPoint(dryers, examples=tuple(DRYERS)),)),
            Topic("Dirt", key_points=(KeyPoint(FLOOR[0], examples=tuple(FLOOR)),)),
        ]
    )


def test_twelve_overlapping_exports_give_one_run_on_the_whole(analysed):
    draw, pool, topics = random.Random(0), DRYERS + FLOOR + VAGUE[:2], topics_with(DRYERS[0])
    months = [month(number, draw.choices(pool, k=6)) for number in range(1, 13)]
    for number in range(12):
        window = [row for rows in months[max(0, number - 2) : number + 1] for row in rows]
        earlier = "all.jsonl" if number else None
        absa.analyze_file(
            export(window[::-1], drop=["id"]), "all.jsonl", update=earlier, topics=topics
        )
    rows = [row for rows in months for row in rows]
    assert Counter(analysed) == Counter(row["text"] for row in rows)
    absa.analyze_file(export(rows, drop=["id"]), "whole.jsonl", topics=topics)
    assert labels(absa.read_results("all.jsonl")) == labels(absa.read_results("whole.jsonl"))


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_corrections_stay_and_edits_are_analysed(analysed, ending):
    path, first = f"all.{ending}", month(1, DRYERS + FLOOR + KIND)
    absa.analyze_file(export(first), path, topics="auto")
    records = absa.read_results(path, scores=True)
    dryers = title_of(records, DRYERS[0])
    for record in records:
        record["owner"], [mention] = "Sam", record["mentions"]
        if mention["key_point"] == dryers:
            mention |= {"key_point": "Repair the dryers", "topic": "Upkeep"}
    records[1]["mentions"][0] |= {"sentiment": "neutral", "key_point": None}
    records[2]["mentions"] = []
    absa.write_records(records, path)

    analysed.clear()
    first[-1]["text"] = FLOOR[1]
    absa.analyze_file(export(first + month(2, [DRYERS[0], *PARKING])), path, update=path)
    assert analysed == [FLOOR[1], DRYERS[0], *PARKING]
    updated = absa.read_results(path, scores=True)
    assert [x["mentions"] for x in updated[:13]] == [x["mentions"] for x in records[:13]]
    assert {m["score"] for x in updated for m in x["mentions"]} == {0.75}
    edited, dryer, *parking = (x | x["mentions"][0] for x in updated[13:])
    assert (edited["owner"], edited["key_point"]) == ("Sam", title_of(records, FLOOR[0]))
    assert (dryer["topic"], dryer["key_point"]) == ("Upkeep", "Repair the dryers")
    assert {x["key_point"] for x in parking} <= set(PARKING)
    assert "Upkeep" in absa.Topics.from_results(updated).names


def test_corrections_stay_under_a_topics_file_whose_own_edits_reach_all(analysed):
    absa.analyze_file(
        export(month(1, DRYERS + FLOOR)), "all.jsonl", topics=topics_with("Dryers fail")
    )
    records = absa.read_results("all.jsonl")
    records[-1]["mentions"][0] |= {"topic": "Machines", "key_point": None}
    absa.write_records(records, "all.jsonl")
    new = export(month(2, [FLOOR[0], *PARKING]))
    absa.analyze_file(new, "all.jsonl", update="all.jsonl", topics=topics_with("No dryer works"))
    found = [x["mentions"][0] for x in absa.read_results("all.jsonl")]
    assert [(x["topic"], x["key_point"]) for x in found[:11]] == [
        *[("Machines", "No dryer works")] * 6,
        *[("Dirt", FLOOR[0])] * 3,
        ("Machines", None),
        ("Dirt", FLOOR[0]),
    ]
    assert {x["key_point"] for x in found[11:]} <= set(PARKING)


def test_a_list_of_names_need_not_be_given_again(analysed):
    names, rows = ["Dryers", "Floor", "Staff"], month(1, DRYERS + FLOOR + KIND)
    rows += month(2, ["The dryer ate my coins", "Wet floor", "A pigeon flew in"])
    absa.analyze_file(export(rows[:14]), "all.csv", topics=names)
    absa.analyze_file(export(rows), "all.csv", update="all.csv")
    absa.analyze_file(export(rows), "whole.csv", topics=names)
    assert labels(absa.read_results("all.csv")) == labels(absa.read_results("whole.csv"))


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_stored_results_can_be_updated(analysed, ending):
    path = shutil.copy(STORED / f"results.{ending}", ".")
    stored = absa.read_results(path)
    rows = [{"shop": x["shop"], "text": x["text"]} for x in stored[1:]]
    absa.analyze_file(export([*rows, {"shop": "west", "text": FLOOR[0]}]), path, update=path)
    updated = absa.read_results(path)
    assert (analysed, [x["text"] for x in updated]) == (
        [FLOOR[0]],
        [*(x["text"] for x in stored), FLOOR[0]],
    )
    assert [triplets(x["mentions"]) for x in updated[:-1]] == [
        triplets(x["mentions"]) for x in stored
    ]


def test_a_stopped_update_leaves_the_earlier_file_and_carries_on(analysed, monkeypatch):
    def stop(records, path):
        path.write_text("half a li")
        raise KeyboardInterrupt

    rows = month(1, DRYERS) + month(2, FLOOR)
    absa.analyze_file(export(rows[:6]), "all.jsonl")
    before, new = Path("all.jsonl").read_bytes(), export(rows[3:])
    with monkeypatch.context() as patch:
        patch.setitem(absa.data.writers.WRITERS, ".jsonl", stop)
        with pytest.raises(KeyboardInterrupt):
            absa.analyze_file(new, "all.jsonl", update="all.jsonl")
    assert Path("all.jsonl").read_bytes() == before
    for _ in range(2):
        absa.analyze_file(new, "all.jsonl", update="all.jsonl")
        assert analysed == [x["text"] for x in absa.read_results("all.jsonl")] == DRYERS + FLOOR


def test_typed_dates_join_dates_that_are_text(analysed):
    absa.analyze_file(export([{"day": "01/02/2025", "text": FLOOR[0]}]), "all.csv")
    pd.DataFrame({"day": [pd.Timestamp(2025, 3, 1, 9)], "text": [FLOOR[1]]}).to_parquet(
        "new.parquet"
    )
    absa.analyze_file("new.parquet", "all.parquet", update="all.csv")
    assert pd.read_parquet("all.parquet")["day"].tolist() == ["01/02/2025", "2025-03-01T09:00:00"]


def test_nothing_of_the_earlier_file_is_overwritten_by_mistake(analysed, cli):
    new = export(month(1, FLOOR))
    assert cli("analyze", new, "-o", "all.xlsx").status == 0
    command = "analyze", new, "--update", "all.xlsx"
    assert len(cli(*command).records) == 4
    assert "never overwritten" in cli(*command, "--report", "all.xlsx").error
    assert "these are no results" in cli("analyze", new, "--update", new).error
    assert "gone.csv: no such file" in cli("analyze", new, "--update", "gone.csv").error
    book = openpyxl.load_workbook("all.xlsx")
    book.create_sheet("My pivot")
    book.save("all.xlsx")
    assert "would lose 'My pivot'; give another --output" in cli(*command, "-o", "all.xlsx").error


def test_the_terminal_and_the_workbook_say_what_changed(analysed, cli):
    cli(
        "analyze",
        export(month(1, DRYERS * 4 + FLOOR + KIND * 6)),
        "-o",
        "all.csv",
        "--topics",
        "auto",
    )
    new = export(month(2, PARKING * 6 + FLOOR + KIND * 7))
    done = cli("analyze", new, "--update", "all.csv", "-o", "all.csv", "--report", "r.xlsx")
    records = absa.read_results("all.csv")
    parking, dryers = title_of(records, PARKING[0]), title_of(records, DRYERS[0])
    expected = [
        f"New: complaints that “{parking}” are in 36% of the latest update's reviews (18 of 50), "
        "against 0% (0 of 52) before.",
        f"Went away: complaints that “{dryers}” are in 0% of the latest update's reviews "
        "(0 of 50), against 46% (24 of 52) before.",
    ]
    assert cli("report", "all.csv", "-o", "again.xlsx").status == 0
    for path in "r.xlsx", "again.xlsx":
        changes = pd.read_excel(path, "findings").query("kind == 'change'").dropna()
        assert changes["finding"].tolist() == expected
    assert all(sentence in " ".join(done.err.split()) for sentence in expected)
