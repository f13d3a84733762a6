"""A new export's rows are matched with earlier ones. The key "truth" is kept from the matching."""

import random

import pytest

from spectral_absa.data.overlap import find_originals


def export(count, seed=0):
    """In the order of their days. Half of the people write one of two stock phrases."""
    draw, words = (
        random.Random(seed),
        ["lid", "spout", "handle", "cable", "base", "switch", "filter", "light"],
    )
    for number in range(count):
        story = (
            f"On use {number} of this kettle I checked the {' and '.join(draw.sample(words, 5))}"
        )
        text, stars = draw.choice([("Love it", 5), ("Rubbish", 1), (story, 2), (story, 4)])
        day = f"2025-{1 + number // 56:02}-{1 + number // 2 % 28:02}"
        yield {
            "text": text,
            "id": f"r{number}",
            "day": day,
            "stars": stars,
            "shop": "ab"[stars % 2],
        }


def only(rows, *columns):
    return [{name: row[name] for name in ("text", *columns)} for row in rows]


ROWS = list(export(300))
COLUMNS = [(), ("stars", "shop"), ("day",), ("day", "stars"), ("id",), ("id", "day", "stars")]


@pytest.mark.parametrize("columns", COLUMNS)
def test_just_the_overlap_is_known(columns):
    rows = only(ROWS, *columns)
    found = find_originals(rows[:200], rows[120:])
    slack = 0 if {"id", "day"} & set(columns) else 2  # a stock phrase at the edge is in doubt
    assert abs(found.count(None) - 100) <= slack
    assert found[80 + slack :] == [None] * (100 - slack)
    assert find_originals(rows[:200], rows[200:]) == [None] * 100
    assert None not in find_originals(rows, rows)


def test_stock_phrases_alone_are_known_by_their_days_in_any_order():
    rows = only([row for row in ROWS if len(row["text"]) < 9], "day", "stars")
    earlier, new = (
        [x for x in rows if x["day"] < "2025-04"],
        [x for x in rows if x["day"] > "2025-03"],
    )
    random.Random(0).shuffle(new)
    assert [x is None for x in find_originals(earlier, new)] == [x["day"] > "2025-04" for x in new]


@pytest.mark.parametrize("rows", [slice(0, 1), slice(3, 6), slice(0, 90)])
def test_an_edit_is_known_by_its_id(rows):
    new = [dict(row) for row in ROWS[rows]]
    new[0] |= {"text": new[0]["text"] + " again", "day": "2026-01-01"}
    assert find_originals(ROWS[:90], new) == list(range(90))[rows]


@pytest.mark.parametrize("new", [slice(100, 103), slice(80, 200), slice(100, 300)])
def test_ids_that_count_the_rows_of_each_export_are_none(new):
    def numbered(rows):
        return [row | {"id": number} for number, row in enumerate(rows, 1)]

    expected = [number if number < 100 else None for number in range(300)[new]]
    assert find_originals(numbered(ROWS[:100]), numbered(ROWS[new])) == expected
    without_one = numbered(ROWS[:80] + ROWS[81:110])
    assert find_originals(numbered(ROWS[:100]), without_one)[:99] == [*range(80), *range(81, 100)]


def test_a_customers_second_review_is_no_edit():
    earlier = [{"text": row["text"], "customer_id": row["id"]} for row in ROWS[:50]]
    assert find_originals(earlier, [*earlier[40:], earlier[0] | {"text": "Broke"}])[-1] is None


def test_cells_may_have_been_corrected_or_saved_in_another_form():
    rows = only(ROWS, "day", "stars", "shop")
    retyped = [row | {"day": row["day"].replace("-", "/"), "note": "seen"} for row in rows[:200]]
    assert abs(find_originals(retyped, rows[120:]).count(None) - 100) <= 2
    story = next(number for number in range(130, 200) if len(rows[number]["text"]) > 50)
    corrected = [row | {"shop": "c"} if n == story else row for n, row in enumerate(rows[:200])]
    assert find_originals(corrected, rows[120:]) == [*range(120, 200), *[None] * 100]


def test_short_texts_with_no_columns_are_known_if_they_are_unusual_or_in_a_run():
    rows = [{"text": x} for x in ("It boils fast", "The lid sticks", "Thanks", "Too loud for me")]
    assert find_originals(rows[:2], rows[1:]) == [1, None, None]
    assert find_originals(rows[:3], rows[2:]) == [None, None]
    many = random.Random(0).choices(rows, k=200)
    assert find_originals(many[:100], many[100:]) == [None] * 100
    assert abs(find_originals(many[:100], many[60:]).count(None) - 100) <= 2


def test_either_file_may_be_empty():
    assert (find_originals([], ROWS[:2]), find_originals(ROWS, [])) == ([None, None], [])
    assert find_originals([], []) == []
