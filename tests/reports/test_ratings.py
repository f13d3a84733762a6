"""A rating is told by its content, and read as the number that was meant."""

import random

import numpy as np
import pandas as pd
import pytest

from spectral_absa.reports.columns.promoters import net_promoter_score
from spectral_absa.reports.columns.ratings import find_ratings, rating_like_columns

COUNT = 300
LABELS = ["Awful", "Weak", "Okay", "Nice", "Superb"]
STARS = random.Random(0).choices([1, 2, 3, 4, 5], [2, 1, 2, 3, 4], k=COUNT)


def reviews(**columns):
    """Each has two mentions, which are the likelier to be praise the more `STARS` it has."""
    chance = random.Random(1)
    rows = []
    for row, stars in enumerate(STARS):
        labels = ["positive" if chance.random() < stars / 5 - 0.1 else "negative" for _ in "ab"]
        cells = {name: column[row] for name, column in columns.items()}
        rows.append({"text": "Hi", "mentions": [{"sentiment": x} for x in labels], **cells})
    return rows


def near(marks, spread, seed):
    chance = random.Random(seed)
    return [min(5, max(1, round(chance.gauss(x, spread)))) for x in marks]


def unrelated(values):
    return random.Random(2).choices(values, k=COUNT)


def find(rows, column=None):
    return find_ratings(rows, column, "file")


@pytest.mark.parametrize(
    "write",
    [
        lambda x: x,
        "{}.0".format,
        "{:.1E}".format,
        "{},0 von 5 Sternen".format,
        "Rated {} out of 5 stars".format,
        "5つ星のうち{}.0".format,
        "{} étoiles".format,
        lambda x: f"{x} – {LABELS[x - 1]}",
        lambda x: f"{LABELS[x - 1]} ({x})",
        lambda x: ["ONE_STAR", "TWO_STARS", "THREE_STARS", "FOUR_STARS", "FIVE_STARS"][x - 1],
        lambda x: ["Uno", "Due", "Tre", "Quattro", "Cinque"][x - 1],
        lambda x: "★" * x + "☆" * (5 - x),
        lambda x: "⭐️" * x,
    ],
)
def test_any_spelling_under_any_name(write):
    rows = reviews(floor=unrelated(range(1, 6)), Q7=[write(x) for x in STARS])
    ratings = find(rows)
    assert (ratings.column, ratings.values, ratings.unread) == ("Q7", STARS, 0)
    assert rating_like_columns(rows) == {"Q7"}


@pytest.mark.parametrize(
    ("write", "meant"),
    [
        (lambda x: f"{x - 3:+}".replace("-", "−"), lambda x: x - 3),
        (lambda x: f"{x - 1},5", lambda x: x - 0.5),
        (lambda x: "★" * (x - 1) + "½", lambda x: x - 0.5),
        (lambda x: f"{20 * x}%", lambda x: 20 * x),
        (lambda x: 25 * (x - 1), lambda x: 25 * (x - 1)),
        (lambda x: 2 * x - 1, lambda x: 2 * x - 1),
        (lambda x: x + 1, lambda x: x + 1),
        (lambda x: x + 2, lambda x: x + 2),
        (lambda x: x - (x == 1), lambda x: x - (x == 1)),
    ],
)
def test_other_scales_stay_as_they_are(write, meant):
    assert find(reviews(voto=[write(x) for x in STARS])).values == [meant(x) for x in STARS]


@pytest.mark.parametrize("code", [999, 98, -1, -9, 0, 9, 6, "n/a", "77 - Refused"])
@pytest.mark.parametrize("name", ["stars", "Q7"])
def test_a_code_for_no_answer_is_no_rating(name, code):
    meant = [None if row % 6 == 0 else x for row, x in enumerate(STARS)]
    cells = [None, *(x or code for x in meant[1:])]
    ratings = find(reviews(**{name: cells}))
    assert (ratings.values, ratings.unread) == (meant, 49)
    assert ratings.notes[-1].startswith(f"49 cells of {name!r} could not be read")


@pytest.mark.parametrize(
    ("five", "ten"), [("{}/5", "{} / 10"), ("{}", "{} out of 10"), ("{}/5", "{}"), ("{}", "{}")]
)
@pytest.mark.parametrize("commoner", [5, 10])
def test_two_scales_go_to_the_commoner(five, ten, commoner):
    of_five = [(row % 3 > 0) == (commoner == 5) for row in range(COUNT)]
    cells = [
        five.format(x) if y else ten.format(2 * x) for x, y in zip(STARS, of_five, strict=True)
    ]
    ratings = find(reviews(site=["ab"[x] for x in of_five], stars=cells))
    assert ratings.values == [x * commoner / 5 for x in STARS]
    assert ratings.notes[0].endswith(f"All are counted out of {commoner}.")


def test_two_scales_that_nothing_tells_apart_are_named():
    with pytest.raises(ValueError, match="out of 5 with ratings out of 10"):
        find(reviews(stars=[x * (1 + row % 2) for row, x in enumerate(STARS)]))
    rows = [{"stars": cell} for cell in ("2/5", "3/5", "8/10", "4")]
    assert find(rows).values == [2, 3, 4, None]


def test_a_few_marks_of_another_scale_are_left_out():
    cells = [2 * x if row < 20 and x > 2 else x for row, x in enumerate(STARS)]
    assert find(reviews(stars=cells)).values == [x if x <= 5 else None for x in cells]


def test_a_scale_on_which_low_is_good_is_turned_round():
    ratings = find(reviews(Schulnote=[6 - x for x in STARS]))
    assert (ratings.values, ratings.is_reversed) == (STARS, True)
    assert "a low mark is a good one" in ratings.notes[-1]


def test_of_several_the_one_that_goes_with_the_texts():
    rows = reviews(rating=unrelated([3.9, 4.2, 4.6]), score=near(STARS, 3, 0), stars=STARS)
    assert find(rows).column == "stars"
    assert find(rows, "Score").column == "score"


@pytest.mark.parametrize("name", ["overall satisfaction", "stars", "gesamt"])
def test_the_whole_goes_before_its_parts(name):
    whole = near(STARS, 0.6, 0)
    parts = {"bed": near(whole, 1, 1), "noise": near(whole, 1, 2), "view": near(whole, 1.5, 3)}
    rows = reviews(staff=STARS, **parts, **{name: whole}, floor=unrelated(range(1, 6)))
    assert find(rows).column == name
    assert rating_like_columns(rows) == {name, "staff", *parts}


def test_other_numbers_are_no_ratings():
    others = unrelated([1, 2, 3])
    rows = reviews(
        shop=[4 if x < 3 and row % 4 else others[row] for row, x in enumerate(STARS)],
        app_version=STARS,
        gate=[f"Gate {x}" for x in STARS],
        days_late=[6 - x for x in STARS],
        calls=[5 - x for x in STARS],
        paid=[x * 3.17 for x in STARS],
        hotel_class=unrelated(["3 stars", "4 stars", "5 stars"]),
        tenure=unrelated(["1 to 3 years", "3 to 5 years", "5 to 10 years"]),
        year=[2019 + x for x in STARS],
    )
    assert find(rows) is None
    assert rating_like_columns(rows) == set()
    assert find(reviews(score=unrelated(range(80)), age_rating=unrelated([3, 7, 9]))) is None


def test_a_name_is_enough_before_the_analysis():
    rows = [{"text": "Hi", "mentions": [], "shop": 1, "Stars": x, "by": "Al"} for x in (5, 99, 1)]
    assert find(rows)[:3] == ("Stars", [5, None, 1], 1)
    for wrong in "by", "missing":
        with pytest.raises(ValueError, match="`rating_column`"):
            find(rows, wrong)


def test_nps_comes_from_the_question_that_asks_for_it():
    answers = [99 if row < 20 else 2 * x + row % 3 - 2 for row, x in enumerate(STARS)]
    nps = find(reviews(stars=STARS, **{"Would you recommend us?": answers})).nps
    promoters, detractors = sum(x >= 9 for x in answers[20:]), sum(x <= 6 for x in answers[20:])
    assert nps[3:] == (promoters, detractors, 280, "Would you recommend us?")
    assert nps.score == pytest.approx(100 * (promoters - detractors) / 280)
    assert find(reviews(stars=answers)).nps is None
    assert find(reviews(recommend=STARS)).nps is None


@pytest.mark.parametrize("size", [25, 200])
def test_the_interval_of_nps_holds(size):
    draws = np.random.default_rng(0).choice([3, 8, 10], (600, size), p=[0.15, 0.25, 0.6])
    scores = [net_promoter_score(pd.Series(marks), "nps") for marks in draws]
    assert 0.93 <= np.mean([x.low <= 45 <= x.high for x in scores]) <= 0.97
