import gzip
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import RECORDS, record, triplets, write_jsonl

from spectral_absa import DataError, TableOptions, read_dataset, read_semeval, write_records
from spectral_absa.data.records import parse_records
from spectral_absa.data.splits import cut_dev, without

SEMEVAL14 = """<?xml version="1.0" encoding="UTF-8"?>
<sentences>
  <sentence id="1"><text> Café &amp; soup: fine.</text><aspectTerms>
    <aspectTerm term="soup" polarity="neutral" from="8" to="12"/>
    <aspectTerm term="Café" polarity="conflict" from="1" to="5"/>
  </aspectTerms></sentence>
</sentences>
"""
SEMEVAL16 = """<Reviews><Review><sentences><sentence><text>Good cheap tea!</text><Opinions>
<Opinion target="tea" category="A" polarity="positive" from="11" to="14"/>
<Opinion target="tea" category="B" polarity="positive" from="11" to="14"/>
<Opinion target="NULL" category="C" polarity="neutral" from="0" to="0"/>
</Opinions></sentence></sentences></Review></Reviews>"""
SAMPLES = {
    SEMEVAL14: [("soup", None, "neutral")],
    SEMEVAL16: [(None, None, "neutral"), ("tea", None, "positive")],
    "Green tea is n't bad .####[([0, 1], [3, 4], 'POS')]\n": [("Green tea", "n't bad", "positive")],
    "Fits ok . Lid is far too thin####[([-1], [0, 1], 'NEU'), ([3], [5, 7], 'NEG')]####Home\n": [
        (None, "Fits ok", "neutral"),
        ("Lid", "far too thin", "negative"),
    ],
    "bad = tea , nice jam####bad=O ==O tea=T-NEG ,=O nice=O jam=TT-POS"
    "####bad=S ==O tea=O ,=O nice=SS jam=O\n": [
        ("tea", "bad", "negative"),
        ("jam", "nice", "positive"),
    ],
    "ugh $T$ , why $T$\nrainy days\n-1\n": [("rainy days", None, "negative")],
    json.dumps(record("Tea is hot", ("tea", "hot", "positive"))): [("Tea", "hot", "positive")],
    "Review;Aspect;Polarity\nTea hot, jam bad;tea;positive\nTea hot, jam bad;jam;negative\n": [
        ("Tea", None, "positive"),
        ("jam", None, "negative"),
    ],
}
SAVES = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("sample", SAMPLES, ids=range(len(SAMPLES)))
def test_the_format_is_found_from_the_content(sample, save, tmp_path):
    (tmp_path / "data").write_bytes(SAVES[save](sample))
    [row] = read_dataset(tmp_path / "data")
    assert triplets(row["mentions"]) == SAMPLES[sample]
    assert parse_records([row]) == [row]


def test_conflict_is_left_out_aloud_or_kept(tmp_path, caplog):
    (tmp_path / "a.xml").write_text(SEMEVAL14)
    assert len(read_semeval(tmp_path / "a.xml")[0]["mentions"]) == 1
    assert "left out 1 aspects" in caplog.text
    assert len(read_semeval(tmp_path / "a.xml", keep_conflict=True)[0]["mentions"]) == 2


def test_an_aesc_folder(tmp_path):
    files = {"sentence": "odd iced tea jam", "target": "0 1 2 1", "opinion": "1 0 0 0"}
    for name, line in (files | {"target_polarity": "2 4 1 3"}).items():
        (tmp_path / f"{name}.txt").write_text(line + "\n")
    [row] = read_dataset(tmp_path)
    assert triplets(row["mentions"]) == [("iced tea", None, "conflict"), ("jam", None, "neutral")]
    assert row["opinions"] == [{"text": "odd", "start": 0, "end": 3}]
    (tmp_path / "target.txt").write_text("0 1 2\n")
    with pytest.raises(DataError, match=r"target\.txt, line 1: .* 4 words"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SEMEVAL14.replace('from="8"', 'from="7"'), "line 4: offsets 7..12 hold ' soup'"),
        (SEMEVAL14.replace(' polarity="neutral"', ""), "line 4: .* 'polarity'"),
        (SEMEVAL14.replace("&amp;", "&"), "line 3: bad XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "line 1: write the entity"),
        ("a b####[]\na b####[([0], [2], 'POS')]", "line 2: words 2 to 2 don't fit"),
        ("a b c d####[([0, 2], [3], 'POS')]", "line 1: .* gap"),
        ("a b####[([0], [1], 'GOOD')]", "line 1: .* 'GOOD'"),
        ("a b####[print('x')]", "line 1: .* no list"),
        ("$T$\na\n1\n$T$\n0\n", "line 4: expected a text"),
        ('{"text": "a", "mentions": []}\n\n{"text": "a"', "line 3: not valid JSON"),
        ('{"text": "a", "mentions": []}\n{"text": "a"}', "line 2: .* 'mentions'"),
        ('[{"raw_words": "a b"}]', "item 1: a field is missing .*'quadruples'"),
        ("a b####[['a', 'A#B']]", "line 1: .* no list"),
        ("just words", "labels need"),
        ("", "no records"),
    ],
)
def test_a_fault_names_its_file_line_and_cause(content, message, tmp_path):
    (tmp_path / "data").write_text(content)
    with pytest.raises(DataError, match=f"data.*{message}"):
        read_dataset(tmp_path / "data")


def test_all_faults_are_listed_at_once(tmp_path):
    rows = [
        record("Good tea", ("tea", "good", "positive")),
        record("Good tea", ("jam", "good", "positive")),
        record("Tea, good tea", ("tea", "good", "positive")),
    ]
    with pytest.raises(DataError) as raised:
        read_dataset(write_jsonl(tmp_path / "a.jsonl", rows))
    absent, ambiguous = str(raised.value).splitlines()
    assert "line 2: 'jam' is not in the text" in absent
    assert "line 3: 'Tea' occurs 2 times in the text; give offsets" in ambiguous


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_our_outputs_are_training_data(ending, tmp_path):
    rows = parse_records([*RECORDS, record("=-ish tea\r\n_x0041_", ("tea", "-ish", "neutral"))])
    own = {"label": "mine", "sentiment": "mine too", "review": "a title of some words"}
    write_records([row | own for row in rows], tmp_path / f"out.{ending}")
    assert read_dataset(tmp_path / f"out.{ending}").to_list() == rows


@pytest.mark.parametrize("save", ["to_csv", "to_excel", "to_parquet"])
def test_a_table_of_mentions_with_gaps_in_its_offsets(save, tmp_path):
    rows = [["tea, tea", "tea", 5, 8, 4], ["jam", "jam", None, None, 1], ["Hello", *[None] * 4]]
    frame = pd.DataFrame(rows, columns=["text", "aspect", "from", "to", "label"])
    getattr(frame.astype({"label": "Int64"}), save)(tmp_path / "a.xlsx", index=False)
    found = [
        [(m["aspect"]["start"], m["sentiment"]) for m in r["mentions"]]
        for r in read_dataset(tmp_path / "a.xlsx")
    ]
    assert found == [[(5, "4")], [(0, "1")], []]


def region(key, start, end, text, label):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": key, "from_name": "label", "to_name": "text", "type": "labels", "value": value}


def test_label_studio(tmp_path, caplog):
    result = [
        region("a", 3, 6, "tea", "Aspect"),  # in UTF-16 units
        region("b", 6, 9, "hot", "Opinion"),
        region("c", 11, 14, "jam", "negative"),
        {
            "type": "relation",
            "from_id": "b",
            "to_id": "a",
            "direction": "right",
            "labels": ["positive"],
        },
    ]
    cancelled = {"result": [], "was_cancelled": True}
    data = {"text": "😀 tea hot, jam"}
    tasks = [{"data": data, "annotations": done} for done in ([cancelled, {"result": result}], [])]
    (tmp_path / "a.json").write_text(json.dumps(tasks, indent=1))
    [row] = read_dataset(tmp_path / "a.json")
    assert triplets(row["mentions"]) == [("tea", "hot", "positive"), ("jam", None, "negative")]
    assert "left out 1 tasks" in caplog.text

    tasks[1]["annotations"] = [{"result": result}, {"result": result[2:3]}]
    (tmp_path / "a.json").write_text(json.dumps(tasks))
    with pytest.raises(DataError, match="item 2: its annotations disagree"):
        read_dataset(tmp_path / "a.json")


@given(st.lists(st.text("ab'é😀#=", min_size=1), min_size=2), st.data())
def test_word_indexes_become_offsets(tmp_path_factory, words, data):
    first = data.draw(st.integers(1, len(words) - 1))
    path = tmp_path_factory.getbasetemp() / "words.txt"
    path.write_text(f"{' '.join(words)} .####[({list(range(first, len(words)))}, [0], 'NEU')]")
    assert triplets(read_dataset(path)[0]["mentions"]) == [
        (" ".join(words[first:]), words[0], "neutral")
    ]


def test_splits_share_no_sentence_in_any_spelling():
    rows = [record(text) for i in range(50) for text in (f"It was n't {i} .", f"it wasn't {i}")]
    train, dev = cut_dev(rows)
    assert (len(train), len(dev)) == (90, 10)
    assert without(rows, dev[::2]) == train


def memd_term(first, end):
    return {"from": first, "to": end}


OATS = """<Reviews><Review><sentences><sentence><text>the spa / pool shut early</text><Opinions>
<Opinion category="A#B" polarity="Negative" target="spa/pool" target_from="4" target_to="13"
 opinion_phrase="NULL" opinion_phrase_from="30" opinion_phrase_to="30"/>
</Opinions></sentence></sentences></Review></Reviews>"""
MEMD = {
    "aspect": memd_term(1, 4),
    "category": "A#B",
    "opinion": memd_term(-1, -1),
    "sentiment": "NEG",
}


@pytest.mark.parametrize(
    "content",
    [
        OATS,
        "the spa / pool shut early\t1,4 A#B 0 -1,-1\n",
        "the spa / pool shut early####[['spa / pool', 'A#B', 'negative', 'NULL']]\n",
        json.dumps([{"raw_words": "the spa / pool shut early", "quadruples": [MEMD]}], indent=2),
    ],
    ids=["oats", "acos", "phones", "memd"],
)
def test_a_null_opinion_is_implied_and_a_category_is_a_topic(content, tmp_path):
    (tmp_path / "data").write_text(content)
    [row] = read_dataset(tmp_path / "data")
    assert triplets(row["mentions"]) == [("spa / pool", "the spa / pool shut early", "negative")]
    assert (row["mentions"][0]["opinion_implied"], row["mentions"][0]["topic"]) == (True, "A#B")


@pytest.mark.parametrize("tag", ["Opinion", "aspectCategory"])
def test_categories_without_targets(tag, tmp_path):
    labels = "".join(f'<{tag} category="{x}" polarity="positive"/>' for x in ("food", "price"))
    (tmp_path / "a.xml").write_text(f"<a><sentence><text>A treat</text>{labels}</sentence></a>")
    [row] = read_dataset(tmp_path / "a.xml")
    assert [(m["aspect"], m["topic"]) for m in row["mentions"]] == [(None, "food"), (None, "price")]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_further_keys_of_a_mention_survive(ending, tmp_path):
    row = record("The lid fell off", ("lid", None, "negative"))
    row["mentions"][0] |= {"opinion_implied": True, "topic": "Build", "checked_by": "me"}
    write_records(parse_records([row]), tmp_path / f"a.{ending}")
    assert read_dataset(tmp_path / f"a.{ending}").to_list() == parse_records([row])
    assert parse_records([row])[0]["mentions"][0]["checked_by"] == "me"


def test_an_edited_term_wins_over_its_offsets(tmp_path):
    header = "text,aspect,aspect_start,aspect_end,sentiment"
    (tmp_path / "a.csv").write_text(
        f"{header}\nGreen tea or more green tea,green tea,24,27,positive"
    )
    assert read_dataset(tmp_path / "a.csv")[0]["mentions"][0]["aspect"]["start"] == 18


def test_label_studio_as_projects_really_set_it_up(tmp_path):
    def whole(name, choice):
        return {"from_name": name, "type": "choices", "value": {"choices": [choice]}}

    data = {"title": "A visit last week", "said": "green\ntea, and a jam"}
    results = [
        [region("a", 0, 9, "green\\ntea", "Aspect Term"), whole("sentiment", "Positive")],
        [region("a", 16, 20, "jam", "Aspect-Negative")],
        [whole("sentiment", "Negative"), whole("topic", "Food")],
    ]
    (tmp_path / "a.json").write_text(
        json.dumps([{"data": data, "annotations": [{"result": x}]} for x in results])
    )
    rows = read_dataset(tmp_path / "a.json", options=TableOptions("said"))
    assert [triplets(row["mentions"]) for row in rows] == [
        [("green\ntea", None, "Positive")],
        [(" jam", None, "Negative")],
        [(None, data["said"], "Negative")],
    ]
    assert rows[2]["mentions"][0]["topic"] == "Food"
