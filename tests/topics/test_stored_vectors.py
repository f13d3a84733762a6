"""Vectors that are kept beside the results."""

from pathlib import Path

import pytest
from feedback import PARKING, RESULTS, said

import spectral_absa as absa
from spectral_absa.topics import stored_vectors

VECTORS = Path("results.jsonl.vectors")


@pytest.fixture
def encoded(cli, monkeypatch):
    """The statements that were encoded."""
    texts, encode = [], stored_vectors.encode
    monkeypatch.setattr(stored_vectors, "FEWEST", 20)
    monkeypatch.setattr(stored_vectors, "encode", lambda *x: texts.extend(x[0]) or encode(*x))
    absa.write_records(RESULTS, "results.jsonl")
    return texts


def discover(cli):
    assert cli("topics", "results.jsonl", "--topics", "auto", "--overwrite").status == 0
    return Path("topics.toml").read_text("utf-8")


def test_later_commands_encode_only_new_statements_and_find_the_same(cli, encoded):
    assert cli("report", "results.jsonl").status == 0
    assert len(encoded) == len(RESULTS)
    absa.write_records([*map(said, PARKING), *RESULTS[1:]], "results.jsonl")
    encoded.clear()
    found = discover(cli)
    assert sorted(encoded) == sorted(PARKING)
    VECTORS.unlink()
    assert discover(cli) == found


def test_an_update_reuses_the_vectors_of_the_earlier_results(cli, encoded):
    cli("report", "results.jsonl")
    encoded.clear()
    Path("new.csv").write_text("text\nThe coffee machine was broken.\n")
    flags = "--update", "results.jsonl", "-o", "all.jsonl", "--topics", "auto"
    assert cli("analyze", "new.csv", *flags).status == 0
    assert encoded == ["The coffee machine was broken"]
    assert Path("all.jsonl.vectors").exists()


@pytest.mark.parametrize("fault", ["cut short", "another encoder's", "not to be written"])
def test_a_file_that_is_of_no_use_changes_nothing(cli, encoded, monkeypatch, fault):
    expected = discover(cli)
    if fault == "cut short":
        VECTORS.write_bytes(VECTORS.read_bytes()[:1000])
    elif fault == "another encoder's":
        monkeypatch.setattr(stored_vectors, "_version", lambda _: b"next")
    else:
        VECTORS.unlink()
        VECTORS.mkdir()
    assert discover(cli) == expected
    assert len(encoded) == 2 * len(RESULTS)


def test_few_statements_and_records_in_memory_leave_no_file(cli, encoded):
    absa.write_report(RESULTS, "report.html")
    absa.write_records(RESULTS[:15], "results.jsonl")
    cli("report", "results.jsonl")
    assert {file.name for file in Path().iterdir()} == {"report.html", "results.jsonl"}
