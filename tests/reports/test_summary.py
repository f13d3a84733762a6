from datetime import date

import pandas as pd
import pytest
from tiny import RECORDS, record

from spectral_absa import read_results, summarize, write_records, write_report
from spectral_absa.data.records import parse_records
from spectral_absa.data.terms import merge_plurals
from spectral_absa.reports.dates import find_dates


def test_case_and_plurals_merge_and_small_counts_are_uncertain():
    rows = [record("Good Battery", ("Battery", "Good", "positive"))] * 9
    rows += [record("bad batteries", ("batteries", "bad", "negative"))] * 3
    rows += [record("good fries", ("fries", "good", "positive"))]
    battery, fries = summarize(parse_records(rows)).to_dict("records")
    assert (
        battery.items() >= {"aspect": "battery", "mentions": 12, "negative": 3, "net": 0.5}.items()
    )
    assert (battery["opinions"], battery["uncertain"]) == (["good", "bad"], False)
    assert (fries["aspect"], fries["uncertain"], fries["net_low"] < 0) == ("fries", True, True)


def test_only_true_plurals_merge():
    pairs = {"dishes": "dish", "prices": "price", "steak knives": "steak knife", "mice": "mouse"}
    pairs |= {"leg rooms": "legroom"}
    apart = ["wines", "win", "bass", "bas", "seating", "seat"]
    counts = dict.fromkeys([*pairs, *pairs.values(), *apart], 1)
    assert merge_plurals(counts) == {term: pairs.get(term, term) for term in counts}


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-02-01T10:00:00Z"],
        ["2025/2/1"],
        ["01/02/2025", "13/02/2025"],
        ["2/1/25 9:30", "2/13/25"],
        ["01.02.2025"],
        ["Feb 1, 2025"],
        ["1 February 2025"],
        [45689],
        ["20250201"],
        [1738400000],
    ],
)
def test_dates(cells):
    rows = [{"id": 45000, "name": "May", "price": "1999.5", "Date": cell} for cell in cells]
    dates = find_dates(rows, None, None, "file")
    assert (dates.column, dates.read(rows[0])) == ("Date", date(2025, 2, 1))


def test_an_open_date_order_is_asked_for():
    rows = [{"when": "01/02/2025"}]
    with pytest.raises(ValueError, match="`date_order`"):
        find_dates(rows, None, None, "file")
    assert find_dates(rows, None, "mdy", "file").read(rows[0]) == date(2025, 1, 2)


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "xlsx", "parquet"])
def test_saved_results_give_the_same_report(cli, tmp_path, ending):
    rows = [row | {"shop": f"={i % 2}"} for i, row in enumerate(parse_records(RECORDS * 2))]
    rows.append({"text": "", "shop": "=0", "mentions": [], "error": "unreadable"})
    write_records(rows, f"saved.{ending}")
    assert cli("report", f"saved.{ending}").status == 0
    write_report(rows, "direct.html", title=f"saved.{ending}")
    assert (tmp_path / "report.html").read_text() == (tmp_path / "direct.html").read_text()


def test_a_sheet_that_was_sorted_and_given_rows(tmp_path):
    rows = parse_records([*RECORDS, RECORDS[0]])
    write_records(rows, tmp_path / "a.xlsx")
    added = [{"text": x, "aspect": "tea", "sentiment": "positive"} for x in ("Hot tea", "More tea")]
    added.append({"text": RECORDS[2]["text"], "aspect": "life", "sentiment": "neutral"})
    sheet = pd.concat([pd.read_excel(tmp_path / "a.xlsx"), pd.DataFrame(added)])
    sheet.sort_values("aspect").to_excel(tmp_path / "a.xlsx", index=False)
    assert [len(row["mentions"]) for row in read_results(tmp_path / "a.xlsx")] == [
        2,
        2,
        2,
        3,
        0,
        2,
        1,
        1,
    ]
