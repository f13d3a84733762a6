"""What to fix first, in the workbook and the terminal."""

from pathlib import Path

import pandas as pd
import pytest
from feedback import DRYERS
from page_records import RANKED
from tiny import write_jsonl

import spectral_absa as absa
from spectral_absa.reports.reviews import ReportOptions, Reviews


@pytest.fixture
def report(cli):
    write_jsonl(Path("results.jsonl"), RANKED)
    done = cli("report", "results.jsonl", "-o", "r.xlsx")
    return done.err, pd.read_excel("r.xlsx", sheet_name=None)


def test_the_counts_are_those_of_pandas(report):
    terminal, sheets = report
    mentions = pd.json_normalize(
        [x | {"number": n} for n, x in enumerate(RANKED)], "mentions", "number"
    )
    expected = mentions.groupby("key_point")["number"].nunique()
    table = sheets["key_points"].set_index("key_point")
    assert table["reviews"].to_dict() == expected.to_dict()
    assert table["share"].tolist() == pytest.approx(table["reviews"] / len(RANKED))
    summary = absa.summarize(RANKED, by="key_point").set_index("key_point")["reviews"]
    assert summary.drop("(no key point)").to_dict() == expected.to_dict()

    assert table["kind"].tolist() == ["complaint", "complaint", "request", "praise"]
    assert list(table.index[:2]) == ["The dryers are broken", "The door sticks"]
    places = [terminal.index(title) for title in table.index]
    assert places == sorted(places)
    complaints = mentions.query("sentiment == 'negative'")
    assert (
        f"Of {len(complaints)} complaints, {complaints['key_point'].count()} are in a key point. "
        f"{(complaints['topic'] == 'Overall').sum()} are vague"
    ) in terminal


def test_a_request_that_was_corrected_to_a_plain_remark_is_no_longer_one():
    mention = {"aspect": None, "opinion": None, "request": True}
    records = [
        {"text": sentiment, "mentions": [mention | {"sentiment": sentiment}]}
        for sentiment in ("negative", "neutral")
    ]
    assert Reviews(records, ReportOptions(), "").mentions["request"].tolist() == [True, False]


def test_the_rating_the_rise_and_the_group_are_those_planted(report):
    table, findings = report[1]["key_points"].set_index("key_point"), report[1]["findings"]
    assert table["rating_effect"][:2].tolist() == pytest.approx([-2, 0], abs=0.4)
    assert table["trend"][:2].tolist() == ["no clear change", "rising"]
    tested = findings.query("kind != 'count'").dropna(subset="key_point")
    assert tested[["kind", "key_point"]].to_numpy().tolist() == [
        ["driver", "The dryers are broken"],
        ["change", "The door sticks"],
        ["group", "Please sell soap"],
    ]


def test_quotes_are_three_different_whole_sentences(report):
    quotes = report[1]["key_points"].filter(like="quote_").iloc[0].tolist()
    assert len(set(quotes)) == 3
    assert set(quotes) <= {f"{text}." for text in DRYERS}
