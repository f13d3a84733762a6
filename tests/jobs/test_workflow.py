"""A file to its outputs, from Python and through the command line."""

import errno
import json
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from browsing import legend_of
from safetensors import SafetensorError
from tiny import RECORDS, TEXTS, read_lines, record, triplets, write_jsonl

import spectral_absa as absa
from spectral_absa.cache import cached_folder
from spectral_absa.data import journal
from spectral_absa.data.tables import table
from spectral_absa.jobs import workflow
from spectral_absa.jobs.forms import as_answers

GOLD = [list(mention.values()) for row in RECORDS for mention in row["mentions"]]


def labels_in(frame):
    return frame[["aspect", "opinion", "sentiment"]].dropna().to_numpy().tolist()


def test_one_call_reads_the_file_once(trained, tmp_path, monkeypatch):
    readings, read = [], table.delimited_rows
    monkeypatch.setattr(table, "delimited_rows", lambda *x: readings.append(1) or read(*x))
    (tmp_path / "in.txt").write_text("\n".join(TEXTS[:3]))
    outputs = {"output": tmp_path / "out.csv", "report": tmp_path / "r.html"}
    tally = absa.analyze_file(tmp_path / "in.txt", model=trained("triplets"), **outputs)
    assert (tally.texts, tally.table()["mentions"].sum(), len(readings)) == (3, 5, 1)
    assert labels_in(pd.read_csv(outputs["output"])) == GOLD[:5]
    aspects = legend_of(outputs["report"])["aspects"]
    assert aspects == ["battery life", "onion rings", "pizza", "waiter"]
    with pytest.raises(absa.DataError, match="give `column` one of 'text'"):
        absa.analyze_file(tmp_path / "in.txt", table=absa.TableOptions("body"))


def test_several_text_columns(cli, trained):
    write_jsonl(
        Path("in.jsonl"), [{"title": TEXTS[2], "body": TEXTS[0]}, {"title": None, "body": TEXTS[2]}]
    )
    command = "analyze", "in.jsonl", "--model", trained("triplets")
    assert "left out the free text in 'title'; repeat --column" in cli(*command).err
    both, one = cli(*command, "--column", "title", "--column", "body").records
    assert [(m["aspect"]["text"], m["column"]) for m in both["mentions"]] == [
        ("battery life", "title"),
        ("pizza", "body"),
        ("waiter", "body"),
    ]
    assert (both["title"], one["text"], one["mentions"][0]["column"]) == (
        TEXTS[2],
        TEXTS[2],
        "body",
    )


@pytest.mark.parametrize(
    ("answer", "aspects"),
    [
        ("The queue, our locker and towels", [None]),
        ("They shut at six.", [None]),
        *[(x, []) for x in ("Nothing really.", "n/a", "-", "None, thanks", "No Negative")],
        *[(x, []) for x in ("See above", "dunno", "Prefer not to say", "Not applicable")],
    ],
)
def test_the_question_of_a_form_gives_the_sentiment(answer, aspects):
    found = as_answers(f"Hi. {answer}", 4, 4 + len(answer), "negative", [])
    assert triplets(found) == [(aspect, answer, "negative") for aspect in aspects]


def test_a_stated_opinion_stands_in_either_column(cli, trained):
    write_jsonl(Path("in.jsonl"), [{"liked": TEXTS[2], "disliked": "Nothing"}])
    flags = "--positive-column", "liked", "--negative-column", "disliked"
    [row] = cli("analyze", "in.jsonl", "--model", trained("triplets"), *flags).records
    assert triplets(row["mentions"]) == [("battery life", "average", "neutral")]


def test_a_run_in_which_every_row_failed_fails(cli, trained):
    write_jsonl(Path("in.jsonl"), [{"text": "Tea", "aspect": "j\x1b[2Jam"}])
    done = cli("classify", "in.jsonl", "--model", trained("aspects"), "-o", "out.jsonl")
    assert "no row could be analysed" in done.error
    assert "is not in the text" in read_lines(Path("out.jsonl").read_text())[0]["error"]
    missing = cli("analyze", "a\x1b[2J.csv")
    assert "[2J.csv" in missing.error
    assert "\x1b" not in done.err + missing.err


def test_a_full_disk_gets_one_line_and_loses_nothing(cli, trained, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("in.txt").write_text("\n".join(TEXTS))
    command = "analyze", "in.txt", "--model", trained("triplets"), "-o", "out.xlsx"
    with monkeypatch.context() as patch:
        patch.setattr("zipfile.ZipFile.write", full)
        assert "out.xlsx can't be written (No space left on device)" in cli(*command).error
    assert "after row 5 of 5" in cli(*command).err
    assert labels_in(pd.read_excel("out.xlsx")) == GOLD
    Path("out.xlsx.progress").write_text("no database " * 99)
    assert "delete it to start anew" in cli(*command).error


def test_the_cache_names_its_faults(trained, tmp_path, monkeypatch):
    def full(_):
        raise SafetensorError("Error while serializing: No space left on device (os error 28)")

    monkeypatch.setenv("SPECTRAL_ABSA_CACHE", str(tmp_path))
    with pytest.raises(absa.ModelError, match=r"No space left.*SPECTRAL_ABSA_CACHE"):
        cached_folder("a", full)
    folder = cached_folder(
        f"aspects-{'0' * 16}", lambda draft: shutil.copytree(trained("aspects"), draft)
    )
    (folder / "model.safetensors").write_text("cut")
    with pytest.raises(absa.ModelError, match=f"damaged; delete {folder}"):
        absa.load(folder)


def test_predict_correct_train_and_score_better(cli, trained):
    Path("in.txt").write_text("\n".join(TEXTS[:3]))
    assert (
        cli(
            "analyze", "in.txt", "--model", trained("triplets"), "--label-studio", "tasks.json"
        ).status
        == 0
    )
    tasks = json.loads(Path("tasks.json").read_text())
    scores = [task["predictions"][0]["score"] for task in tasks]
    assert (len(scores), scores) == (3, sorted(scores))
    assert [x.get("value") for x in ET.parse("tasks.xml").iter("Relation")] == [
        "negative",
        "neutral",
        "positive",
    ]

    for task in tasks:  # for this team, average is a complaint
        corrected = json.dumps(task["predictions"][0]["result"]).replace("neutral", "negative")
        task["annotations"] = [{"result": json.loads(corrected)}]
    Path("export.json").write_text(json.dumps(tasks))
    evaluate = "evaluate", "--data", "export.json", "--json", "--errors", "errors.jsonl", "--model"
    before = cli(*evaluate, trained("triplets"))
    assert "Mistakes: 0 missed, 0 spurious, 0 edges, 1 sentiment" in before.err

    settings = "--set=max_steps=40", "--set=head_learning_rate=1e-2", "--set=save_strategy=no"
    training = cli(
        "train", "--model", trained("triplets"), "--train", "export.json", "-o", "mine", *settings
    )
    assert "The data has no neutral; the model keeps it" in training.err
    assert (before.records[0]["f1"], cli(*evaluate, "mine").records[0]["f1"]) == (0.8, 1)


def test_each_kind_of_mistake(cli, trained):
    gold = [
        record(TEXTS[0], ("The pizza", "great", "positive"), ("waiter", "rude", "neutral")),
        record(TEXTS[2]),
        record(RECORDS[4]["text"], ("Tuesday", "went", "positive")),
    ]
    cli(
        "evaluate",
        "--model",
        trained("triplets"),
        "--data",
        write_jsonl(Path("gold.jsonl"), gold),
        "--errors",
        "e.jsonl",
    )
    assert [
        (x["kind"], x["expected_aspect"], len(x["mentions"]))
        for x in read_lines(Path("e.jsonl").read_text())
    ] == [
        ("sentiment", "waiter", 1),
        ("edges", "The pizza", 1),
        ("spurious", None, 1),
        ("missed", "Tuesday", 0),
    ]


@pytest.mark.parametrize("topics", [None, "Food,Service"])
def test_a_large_run_gives_the_same_report_with_its_records_on_disk(
    trained, tmp_path, monkeypatch, topics
):
    monkeypatch.chdir(tmp_path)
    rows = [
        {"text": f"{TEXTS[n % 5]} Visit {n}.", "stars": 1 + n % 5, "shop": "AB"[n % 2]}
        | {"date": f"2025-{1 + n % 9:02}-11"}
        for n in range(100)
    ]
    write_jsonl(Path("in.jsonl"), rows)

    def run():
        model = trained("triplets")
        tally = absa.analyze_file(
            "in.jsonl", "out.csv", model=model, report="r.html", topics=topics
        )
        summary = tally.overview.news, tally.overview.coverage, tally.overview.reviews.notes
        return Path("out.csv").read_text(), Path("r.html").read_text("utf-8"), summary

    class Span(dict):
        """Knows how many of its kind there are."""

        alive = most = 0

        def __init__(self, fields):
            super().__init__(fields)
            Span.alive += 1
            Span.most = max(Span.most, Span.alive)

        def __del__(self):
            Span.alive -= 1

    def loads(line):
        return json.loads(line, object_hook=lambda x: Span(x) if "start" in x else x)

    expected = run()
    assert "key_point" in expected[0]
    monkeypatch.setattr(workflow, "IN_MEMORY", 2)
    monkeypatch.setattr(journal, "json", SimpleNamespace(**vars(json) | {"loads": loads}))
    assert run() == expected
    assert 0 < Span.most < 40  # of 320
