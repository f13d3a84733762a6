import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score
from tiny import RECORDS, record

from spectral_absa import AescMetric, SentimentMetric, TripletMetric, evaluate_pipeline, load


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_accuracy_and_macro_f1_equal_scikit_learns(pairs):
    found, gold = zip(*pairs, strict=True)
    expected = {
        "accuracy": accuracy_score(gold, found),
        "macro_f1": f1_score(gold, found, average="macro"),
    }
    assert SentimentMetric().compute(predictions=found, references=gold) == pytest.approx(expected)


def test_a_triplet_must_match_whole_and_in_its_own_text():
    a, b, c = [0, 1, 2, 3, 0], [0, 1, 4, 5, 0], [0, 1, 4, 5, 1]
    scores = TripletMetric().compute(
        predictions=[[], [a, a, b], [b]], references=[[b], [a, c], [a]]
    )
    assert scores == pytest.approx({"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7})


def test_aesc_counts_conflict_aspects_in_the_aspect_score_only():
    def aspect(start, sentiment):
        return [start, start + 1, -1, -1, sentiment]

    opinions = [[-1, -1, 8, 9, -1], [-1, -1, 9, 10, -1]]
    gold = [aspect(0, 0), aspect(1, 1), aspect(2, -1), aspect(3, 0), *opinions]
    found = [aspect(0, 0), aspect(1, 0), aspect(2, 1), aspect(4, 0), opinions[0]]
    assert AescMetric().compute(predictions=[found], references=[gold]) == pytest.approx(
        {"aspect_f1": 3 / 4, "opinion_f1": 2 / 3, "sentiment_f1": 1 / 3, "f1": 1 / 3}
    )


def test_gold_that_the_model_cannot_hold_still_counts(trained):
    across = record(
        RECORDS[3]["text"], *map(dict.values, RECORDS[3]["mentions"]), ("soup", "clean", "neutral")
    )
    scores = evaluate_pipeline(load(trained("triplets")), [across])
    assert (scores["precision"], scores["recall"]) == (1, 3 / 4)


def test_a_label_that_the_model_lacks_counts_against_it(trained):
    rows = [RECORDS[0], record("Odd tea", ("tea", "Odd", "mixed"))]
    pipeline = load(trained("aspects"))
    assert evaluate_pipeline(pipeline, rows)["accuracy"] == 2 / 3
    assert len(pipeline.model.config.labels) == 3
    with pytest.raises(ValueError, match="the data has the labels"):
        evaluate_pipeline(pipeline, rows[1:])
