"""A mention's clause."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import record

from spectral_absa.data.records import parse_record
from spectral_absa.topics.clauses import clauses_of


def clauses(text, *terms):
    return clauses_of(parse_record(record(text, *((*pair, "negative") for pair in terms))))


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        (
            "The room was small and dark.",
            [("room", "small"), ("room", "dark")],
            ["The room was small", "The room was dark"],
        ),
        (
            "The soup was fine but the bill, when it came, was wrong.",
            [("soup", "fine"), ("bill", "wrong")],
            ["The soup was fine", "the bill, when it came, was wrong"],
        ),
        (
            "The beds were fine the lift was slow",
            [("beds", "fine"), ("lift", "slow")],
            ["The beds were fine", "the lift was slow"],
        ),
        (
            "Nice hotel. It logs me out every day, so annoying!",
            [("hotel", "Nice"), (None, "annoying")],
            ["Nice hotel", "It logs me out every day, so annoying"],
        ),
        ("The tea was cold 😡😡😡", [("tea", "cold")], ["The tea was cold"]),
        ("房间很小，但是早餐很好。", [("房间", "很小")], ["房间很小"]),
    ],
)
def test_each_mention_gets_its_own_words(text, terms, expected):
    assert clauses(text, *terms) == expected


@given(st.text("ab ,.\n😀é房", min_size=1, max_size=30), st.data())
def test_any_spans_give_a_clause_with_their_letters(text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=3))
    spans = [{"start": x, "end": x + 1, "text": text[x]} for x in starts]
    mentions = [{"aspect": span, "opinion": None, "sentiment": "negative"} for span in spans]
    for span, clause in zip(spans, clauses_of({"text": text, "mentions": mentions}), strict=True):
        assert span["text"] in clause or not span["text"].isalpha()
        assert "😀" not in clause
