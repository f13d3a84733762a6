import json
import os
import re
import signal
import sqlite3
from pathlib import Path

import pandas as pd
import pytest
from tiny import TEXTS, python, read_lines, triplets, write_jsonl

from spectral_absa.data import journal

FIRST = [("pizza", "great", "positive"), ("waiter", "rude", "negative")]


@pytest.fixture
def analyze(cli, trained):
    return lambda *more, **options: cli("analyze", "--model", trained("triplets"), *more, **options)


@pytest.fixture
def classify(cli, trained):
    return lambda *more: cli("classify", "--model", trained("aspects"), *more)


def test_help_needs_no_heavy_library():
    heavy = ["torch", "transformers", "pandas", "statsmodels"]
    code = f"import sys; sys.modules |= dict.fromkeys({heavy}); from spectral_absa.cli import main"
    listing = python("-c", f"{code}; sys.exit(main(['-h']))").stdout.partition("Commands:")[2]
    commands = "analyze classify report topics explain train distill calibrate evaluate"
    assert re.findall(r"^  (\w+)", listing, re.M) == [*commands.split(), "export", "push", "serve"]


def test_a_pipe_gets_a_record_for_each_row(analyze):
    assert triplets(analyze("--text", TEXTS[0]).records[0]["mentions"]) == FIRST
    rows = [
        {"id": 1, "text": TEXTS[0]},
        {"id": 2, "text": ""},
        {"id": 3},
        {"id": 4, "text": TEXTS[0]},
    ]
    done = analyze("-", stdin="\n".join(map(json.dumps, rows)).encode())
    assert [(r["id"], triplets(r["mentions"])) for r in done.records] == [
        (1, FIRST),
        (2, []),
        (3, []),
        (4, FIRST),
    ]
    assert "Rows: 4 (1 with no mention, 1 with an error). Mentions: 4. Aspects: 2." in done.err


def table_rows(printed):
    lines = re.sub(r"\x1b\[[01]m", "", printed).splitlines()  # the header is bold
    return [re.split(r"\s{2,}", line.strip()) for line in lines if "──" not in line]


def test_a_terminal_gets_a_table_of_plain_text(classify, monkeypatch):
    arguments = "--text", "The [red]a\x1b[2Jb was great", "--aspect", "[red]a\x1b[2Jb"
    [mention] = classify(*arguments).records[0]["mentions"]
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert table_rows(classify(*arguments).out) == [
        ["aspect", "opinion", "sentiment", "score"],
        ["[red]a [2Jb", mention["sentiment"], f"{mention['score']:.2f}"],
    ]


def test_a_terminal_numbers_the_rows_of_a_file(analyze, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    done = analyze("-", stdin=f"{TEXTS[0]}\n{TEXTS[4]}".encode())
    assert [row[:4] for row in table_rows(done.out)] == [
        ["row", "aspect", "opinion", "sentiment"],
        *(["1", *triplet] for triplet in FIRST),
        ["2", "(nothing found)"],
    ]
    assert table_rows(done.err)[-2:] == [
        ["pizza", "1", "+100 (few)", "great"],
        ["waiter", "1", "-100 (few)", "rude"],
    ]


def test_a_spreadsheet_gets_a_row_for_each_mention(analyze):
    pd.DataFrame({"Id": ["01", "02"], "Comment": [TEXTS[0], TEXTS[4]]}).to_excel(
        "in.xlsx", index=False
    )
    assert analyze("in.xlsx", "-o", "out.xlsx", "--report", "r.html").status == 0
    table = pd.read_excel("out.xlsx", dtype=str).fillna("")
    assert table[["Id", "aspect"]].values.tolist() == [
        ["01", "pizza"],
        ["01", "waiter"],
        ["02", ""],
    ]
    assert sorted(os.listdir()) == ["in.xlsx", "out.xlsx", "r.html"]


def test_classify_searches_or_takes_each_rows_aspects(classify):
    pd.DataFrame({"text": TEXTS[:3], "aspects": ["pizza; waiter", "pasta", ""]}).to_csv(
        "in.csv", index=False
    )
    searched = classify("in.csv", "--aspect", "pizza", "--aspect", "onion rings").records
    assert [(len(r["mentions"]), "error" in r) for r in searched] == [
        (1, False),
        (1, False),
        (0, False),
    ]
    both, absent, none = classify("in.csv").records
    assert [m["sentiment"] for m in both["mentions"]] == ["positive", "negative"]
    assert ("in.csv, line 3: 'pasta' is not in the text" in absent["error"], "error" in none) == (
        True,
        False,
    )


def test_rows_in_other_languages_are_counted(analyze):
    assert "English" not in analyze("-", stdin="\n".join(TEXTS).encode()).err
    foreign = ["La comida es muy buena", "披萨很好吃", TEXTS[0], "Great pizza"]
    warning = analyze("-", stdin="\n".join(foreign).encode()).err
    assert "2 of 4 rows are not in English" in warning
    assert "without --model" in warning


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("analyze absent.csv", "absent.csv: no such file"),
        ("analyze in.jsonl --model triplet", "no model 'triplet'"),
        ("analyze in.jsonl --model {encoder}", "train --encoder"),
        ("analyze in.jsonl --model {aspects}", "use `classify`"),
        ("classify --text a --aspect a --model {triplets}", "use `analyze`"),
        ("classify --text pizza --aspect pasta --model {aspects}", "'pasta'"),
        ("classify in.jsonl", "--aspect"),
        ("analyze in.jsonl -o ./in.jsonl", "never overwritten"),
        ("analyze in.jsonl -o out.doc", ".xlsx"),
        ("analyze in.jsonl -o absent/out.csv", "can't be written"),
        ("analyze in.jsonl --report r.html", "--date-order"),
        ("analyze in.jsonl --column body", "'text', 'day'"),
        ("analyze in.jsonl --text a", "not both"),
        ("analyze in.jsonl --device abacus --model {triplets}", "'abacus' can't be used"),
        ("analyze in.jsonl --backend abacus", "no backend"),
        ("analyze in.jsonl --workers 2", "need --engine ray"),
        ("analyze --text a --engine ray", "is for files"),
        ("analyze --txet a", "--txet"),
        ("evaluate --model {triplets} --data in.jsonl", "in.jsonl, line 1"),
        ("report in.jsonl", "no results"),
        ("explain --text a --aspect a --model {triplets} -o a.png", "takes none"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(arguments, message, cli, trained, roberta):
    write_jsonl(Path("in.jsonl"), [{"text": "Good", "day": "01/02/2025"}])
    models = {"encoder": roberta, "aspects": trained("aspects"), "triplets": trained("triplets")}
    done = cli(*arguments.format(**models).split())
    assert message in done.error
    assert len(done.err.splitlines()) == 1


KILLED = """
import os, signal, sys
from spectral_absa.cli import main
from spectral_absa.data.journal import Journal

commit = Journal.commit
die = lambda: os.kill(os.getpid(), signal.SIGKILL)
Journal.commit = lambda journal, rows: die() if len(journal) > 100 else commit(journal, rows)
main(sys.argv[1:])
"""


@pytest.fixture
def reviews(cli):
    lines = (f"{TEXTS[i % 5]} The soup {'very ' * (i % 7)}great {i % 150}." for i in range(300))
    Path("in.txt").write_text("\n".join(lines))


@pytest.mark.usefixtures("reviews")
def test_a_killed_run_carries_on_to_the_same_records(analyze, trained):
    command = "in.txt", "-o", "out.jsonl"
    killed = python("-c", KILLED, "analyze", "--model", trained("triplets"), *command, check=False)
    assert (killed.returncode, Path("out.jsonl").exists()) == (-signal.SIGKILL, False)
    assert "after row 128 of 300" in analyze(*command).err
    assert read_lines(Path("out.jsonl").read_text()) == analyze("in.txt").records


@pytest.mark.usefixtures("reviews")
@pytest.mark.parametrize("change", [None, "input", "model"])
def test_a_full_disk_stops_a_run_that_only_the_same_job_resumes(
    change, analyze, trained, monkeypatch
):
    connect = sqlite3.connect

    def small_disk(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 30")
        return database

    command = ["in.txt", "-o", "out.jsonl"]
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", small_disk)
        assert "make room on the disk" in analyze(*command).error
    if change == "input":
        Path("in.txt").write_text(Path("in.txt").read_text().replace("soup", "stew"))
    if change == "model":
        command += ["--model", trained("aesc")]
    assert ("starting anew" if change else "Carrying on") in analyze(*command).err
    assert read_lines(Path("out.jsonl").read_text()) == analyze("in.txt", *command[3:]).records


def test_the_cache_is_bounded_and_the_journal_locked(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "CACHED_SENTENCES", 2)
    with journal.open_journal(tmp_path / "j", "job") as cache:
        for key in b"a", b"b", b"c":
            cache[key] = {"n": [1]}
        cache.commit([])
        assert [bool(cache.get(key)) for key in (b"a", b"b", b"c")] == [False, True, True]
        with pytest.raises(OSError, match="another run"):
            journal.open_journal(tmp_path / "j", "job").__enter__()
