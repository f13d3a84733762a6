import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from tiny import RECORDS, record, triplets

from spectral_absa import read_results, summarize, write_records, write_report
from spectral_absa.data.records import parse_records
from spectral_absa.data.terms import merge_plurals


@pytest.mark.parametrize("by", [None, "aspect"])
def test_case_and_plurals_merge_and_small_counts_are_uncertain(by):
    rows = [record("good fries", ("fries", "good", "positive"))]
    rows += [record("bad batteries", ("batteries", "bad", "negative"))] * 3
    rows += [record("Good Battery", ("Battery", "Good", "positive"))] * 9
    table = summarize(parse_records(rows), by)
    counts = ["aspect", "mentions", "positive", "negative", "uncertain", "opinions"]
    assert table[counts].to_numpy().tolist() == [
        ["battery", 12, 9, 3, False, ["good", "bad"]],
        ["fries", 1, 1, 0, True, ["good"]],
    ]
    padded = np.array([1] * 10 + [-1] * 4)
    margin = 1.96 * padded.std() / len(padded) ** 0.5
    battery, fries = table[["net", "net_low", "net_high"]].to_numpy().tolist()
    assert battery == pytest.approx([0.5, padded.mean() - margin, padded.mean() + margin])
    assert fries == pytest.approx([1, -0.7336, 1], abs=1e-4)


def test_shares_count_reviews_within_their_group(tmp_path):
    mixed = [("tea", "hot", "positive"), ("tea", "weak", "negative"), ("tea", "dear", "negative")]
    rows = [
        record("hot, weak, dear tea", *mixed),
        record("hot tea", mixed[0]),
        record("We had some tea"),
    ]
    rows = [row | {"share": "b"} for row in parse_records(rows)]
    rows.append(rows[1] | {"share": "a"})
    table = summarize(rows, group="share")
    columns = ["input_share", "mentions", "reviews", "share", "complaint_share"]
    assert table[columns].to_numpy().tolist() == [["a", 1, 1, 1, 0], ["b", 4, 2, 2 / 3, 1 / 3]]
    write_report(rows, tmp_path / "r.xlsx")
    nets = pd.read_excel(tmp_path / "r.xlsx", "reviews")["tea"].tolist()
    assert nets == pytest.approx([-1 / 3, 1, np.nan, 1], nan_ok=True)


def test_labels_without_a_polarity_have_no_net_sentiment():
    table = summarize(parse_records([record("hot tea", ("tea", "hot", "uncertain"))]))
    assert table.iloc[0, :3].tolist() == ["tea", 1, 1]
    assert table[["net", "net_low", "net_high"]].isna().all(axis=None)


@pytest.mark.parametrize("ending", ["html", "xlsx"])
@pytest.mark.parametrize("mentions", [[], [("tea", "so \ud83d hot", "positive")]])
def test_no_mention_or_half_an_emoji_still_gives_a_report(cli, tmp_path, mentions, ending):
    row = record("so \ud83d hot tea", *mentions) | {"date": "2025-01-01"}
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps(row | {"shop": x}) for x in "ab"))
    done = cli("report", "a.jsonl", "-o", f"r.{ending}")
    assert f"Mentions: {2 * len(mentions)}. Aspects: {len(mentions)}." in done.err
    assert (done.status, (tmp_path / f"r.{ending}").exists()) == (0, True)


def test_a_long_texts_mentions_get_the_sentence_that_the_model_read(tmp_path):
    sentence, endless = "Dr. Lee was kind.", "and so on " * 600
    mentions = ("Lee", "kind", "positive"), ("tea", "cold", "negative")
    rows = parse_records([record(f"We came. {sentence} Then {endless}cold tea", *mentions)])
    write_records(rows, tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv")["sentence"].tolist() == [
        sentence,
        rows[0]["text"][-153:].strip(),
    ]


def test_only_true_plurals_merge():
    pairs = {"dishes": "dish", "prices": "price", "steak knives": "steak knife", "mice": "mouse"}
    pairs |= {"leg rooms": "legroom"}
    apart = ["wines", "win", "bass", "bas", "seating", "seat"]
    counts = dict.fromkeys([*pairs, *pairs.values(), *apart], 1)
    assert merge_plurals(counts) == {term: pairs.get(term, term) for term in counts}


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
    sheet.sort_values("aspect", kind="stable").to_excel(tmp_path / "a.xlsx", index=False)
    found = read_results(tmp_path / "a.xlsx")
    expected = [(row["text"], triplets(row["mentions"])) for row in rows]
    expected[2][1].append(("life", None, "neutral"))
    expected += [(text, [("tea", None, "positive")]) for text in ("Hot tea", "More tea")]
    assert [(row["text"], Counter(triplets(row["mentions"]))) for row in found] == [
        (text, Counter(mentions)) for text, mentions in expected
    ]
