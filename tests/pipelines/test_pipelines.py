import itertools
import json

import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from tiny import RECORDS, TEXTS, new_pipeline, triplets

import spectral_absa


@pytest.fixture(scope="module")
def extract(trained):
    return spectral_absa.load(trained("triplets"))


@pytest.fixture(scope="module")
def classify(trained):
    return spectral_absa.load(trained("aspects"))


def gold(record):
    return [tuple(mention.values()) for mention in record["mentions"]]


def test_the_triplet_model_overfits(extract):
    assert list(map(triplets, extract(TEXTS))) == list(map(gold, RECORDS))


def test_the_aspect_model_overfits(classify):
    for record in RECORDS:
        expected = list(dict.fromkeys((aspect, None, label) for aspect, _, label in gold(record)))
        assert triplets(classify(record)) == expected


def test_the_aesc_model_overfits(trained):
    [record] = spectral_absa.load(trained("aesc")).records(TEXTS[:1])
    assert triplets(record["mentions"]) == [
        ("pizza", None, "positive"),
        ("waiter", None, "negative"),
    ]
    assert [opinion["text"] for opinion in record["opinions"]] == ["great", "rude"]


def test_kinds_of_input(extract):
    expected = list(map(gold, RECORDS))
    data = Dataset.from_dict({"text": TEXTS})
    for inputs in iter(TEXTS), tuple(TEXTS), data, data["text"]:
        assert list(map(triplets, extract(inputs))) == expected
    assert triplets(next(extract(itertools.repeat(TEXTS[0])))) == expected[0]
    assert (extract(""), extract([]), extract([" \n", "\u200b"])) == ([], [], [[], []])
    for wrong in None, [3], b"bytes":
        with pytest.raises(ValueError, match="must be a string"):
            extract(wrong)
    for wrong in {"review": "x"}, data.to_pandas().add_prefix("my "):
        with pytest.raises(ValueError, match="no 'text'"):
            extract(wrong)


def test_a_long_text_is_read_to_its_end(extract):
    text = f"{TEXTS[4]} " * 400 + TEXTS[2]
    [mention] = extract(text)
    assert mention["aspect"] == {
        "text": "battery life",
        "start": len(text) - 29,
        "end": len(text) - 17,
    }


def test_a_sentence_without_end_is_read_in_windows(classify, roberta):
    text = "the pizza and the soup " * 150
    found = classify({"text": text, "aspects": ["soup"]})
    assert [m["aspect"]["start"] for m in found] == [18 + 23 * i for i in range(150)]
    [record] = new_pipeline("aesc", roberta, max_words=12).records([text])
    starts = [m["aspect"]["start"] for m in record["mentions"]] + [
        o["start"] for o in record["opinions"]
    ]
    assert max(starts) > len(text) - 40


def test_each_occurrence_gets_its_answer(classify):
    found = classify({"text": "The pizza was great. Pizza, rude pizzas!", "aspects": ["PIZZA"]})
    assert [m["aspect"]["start"] for m in found] == [4, 21]
    assert found[0]["scores"] != found[1]["scores"]
    assert sum(found[0]["scores"].values()) == pytest.approx(1)
    assert json.loads(json.dumps(found)) == found


@pytest.mark.parametrize(("start", "end"), [(5, 7), (3, 10), (27, 40), (0, 55)])
def test_given_offsets_come_back_unchanged(classify, start, end):
    [mention] = classify({"text": TEXTS[3], "aspects": [{"start": start, "end": end}]})
    assert mention["aspect"] == {"text": TEXTS[3][start:end], "start": start, "end": end}


@pytest.mark.parametrize(
    ("aspects", "cause"),
    [
        (["pasta"], "'pasta' is not in the text"),
        (["pizz"], "whole words"),
        ([""], "empty"),
        ([{"start": 40, "end": 99}], "don't fit"),
        ([{"start": 3, "end": 4}], "white space"),
        ([{"start": 4, "end": 9, "text": "pasta"}], "hold 'pizza'"),
        (None, "no aspects"),
    ],
)
def test_bad_aspects_are_named(classify, aspects, cause):
    with pytest.raises(ValueError, match=cause):
        classify({"text": TEXTS[0], "aspects": aspects})


@pytest.fixture(scope="module")
def talkative(encoders):
    pipelines = [new_pipeline("triplets", encoders(family)) for family in ("roberta", "bert")]
    for pipeline in pipelines:
        assert any(pipeline(TEXTS)), "a model that finds nothing has no offsets to check"
    return pipelines


@given(st.text(max_size=40) | st.text("ab '.,(é\u0301😀好<br>&\n\ud83d", max_size=60))
def test_offsets_index_the_text_as_given(talkative, text):
    for pipeline in talkative:
        mentions = pipeline(text)
        for span in (mention[role] for mention in mentions for role in ("aspect", "opinion")):
            assert span["text"] == text[span["start"] : span["end"]] == span["text"].strip(" ,\n")
        starts = [mention["aspect"]["start"] for mention in mentions]
        assert starts == sorted(starts)
        assert all(0 <= mention["score"] <= 1 for mention in mentions)


def test_a_cache_runs_each_sentence_once(extract, monkeypatch):
    expected, sizes, forward = gold(RECORDS[0]), [], extract.model.compute_logits
    monkeypatch.setattr(
        extract.model,
        "compute_logits",
        lambda **b: sizes.append(len(b["input_ids"])) or forward(**b),
    )
    *_, last = extract.records([f"{TEXTS[0]} " * 3] * 300, cache={})
    assert sizes == [1]
    assert triplets(last["mentions"]) == expected * 3
    assert last["mentions"][2]["aspect"]["start"] == len(TEXTS[0]) + 5
