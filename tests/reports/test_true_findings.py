"""Repeats, long reviews, empty rows and surveys give no false finding, and hide no true one."""

import random
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import spectral_absa as absa
from spectral_absa.reports.findings import Findings
from spectral_absa.reports.reviews import Reviews
from spectral_absa.reports.summary import _net_sentiment

TOPICS = ["Bed", "Lift", "Bar", "Pool", "Desk", "View"]
RUNS = 10


def review(draw, number, points, pool=0.0, **columns):
    """A complaint about Pool takes the place of a share `pool` of the points."""
    said = [
        ("Pool", "negative")
        if draw.random() < pool
        else (draw.choice(TOPICS), draw.choice(["negative", "positive"]))
        for _ in range(points)
    ]
    mentions = [{"aspect": None, "opinion": None, "sentiment": y, "topic": x} for x, y in said]
    return {"text": f"Stay number {number} was so.", **columns, "mentions": mentions}


def stays(draw, count=300):
    for number in range(count):
        day = date(2025, 1, 1) + timedelta(draw.randrange(360))
        columns = {"date": day.isoformat(), "hotel": draw.choice(["Lakeside", "Castle"])}
        yield number, columns, columns["hotel"] == "Castle", day.month > 6


def overlapping(draw, pool):
    rows = [review(draw, n, 2, pool * castle, **x) for n, x, castle, _ in stays(draw)]
    return draw.sample(rows * 4, 3 * len(rows))


def talkative(draw, pool):
    return [
        review(draw, n, draw.randint(1, 2) * (1 + 2 * castle + late), pool * castle, **x)
        for n, x, castle, late in stays(draw)
    ]


def half_empty(draw, pool):
    return [
        {"text": draw.choice(["", "-", "n/a", "no idea"]), **x, "id": n, "mentions": []}
        if draw.random() < 0.5 * (not castle) + 0.3 * late
        else review(draw, n, 2, pool * castle, **x, id=n)
        for n, x, castle, late in stays(draw, 500)
    ]


def saying_it_thrice(draw, pool):
    rows = [review(draw, n, 2, pool * castle, **x, guest_id=n) for n, x, castle, _ in stays(draw)]
    return [row | {"text": f"{row['text']} {x}", "part": x} for row in rows for x in "abc"]


def contrasts(rows, **options):
    found = Findings(Reviews(rows, absa.ReportOptions(**options), "made up"))
    return [finding for finding in found if finding.kind in ("change", "group")]


@pytest.mark.parametrize("rows", [overlapping, talkative, half_empty, saying_it_thrice])
def test_no_difference_is_no_finding_and_a_planted_one_is_found(rows):
    assert sum(bool(contrasts(rows(random.Random(seed), 0))) for seed in range(RUNS)) <= RUNS / 10
    found = contrasts(rows(random.Random(0), 0.3))
    assert [x.subject for x in found if x.text.startswith("Where hotel is Castle")][:1] == ["Pool"]


@pytest.mark.parametrize("column", ["asked", "survey question"])
def test_a_surveys_questions_are_not_compared(column):
    draw, asked = random.Random(0), ["What went wrong?", "Tell us more"]
    asked = asked if column == "asked" else ["Q1", "Q2"]
    rows = [review(draw, n, 2, 0.5 * (n % 2), **{column: asked[n % 2]}) for n in range(200)]
    assert contrasts(rows) == []
    assert contrasts([x | {column: None, "wing": "EW"[n % 2]} for n, x in enumerate(rows)])


@pytest.mark.parametrize(
    ("hotel", "subject", "is_circular"),
    [
        ("Pool", "Pool", True),
        ("grand-marlowe-inn", "Marlowe staff", True),
        ("grand-marlowe-inn", "GMI", True),
        ("The Old Mill", "The pool", False),
    ],
)
def test_a_subject_that_names_a_group_is_no_finding(hotel, subject, is_circular):
    draw, rows = random.Random(0), []
    for number in range(300):
        own = number % 2
        columns = {"hotel": hotel if own else "Castle", "town": "Ely" if own else "Rye"}
        row = review(draw, number, 2, 0.5 * own, **columns)
        for mention in row["mentions"]:
            if mention["topic"] == "Pool":
                mention["topic"] = subject if own else "Bed"
        is_said = any(mention["topic"] == subject for mention in row["mentions"])
        rows.append(row | {"text": f"On day {number} the {subject if is_said else 'rest'} was so."})
    assert (subject not in [x.subject for x in contrasts(rows)]) == is_circular


@pytest.mark.parametrize(("pleased", "together"), [(0.5, 0), (0.5, 1), (0.8, 0.7)])
def test_the_interval_of_net_sentiment_covers_the_truth(pleased, together):
    draw, samples = np.random.default_rng(0), 1000
    mentions = []
    for person in range(60):
        sizes, moods = draw.integers(1, 5, samples), draw.random(samples)
        for aspect in np.repeat(np.arange(samples), sizes).tolist():
            feeling = moods[aspect] if draw.random() < together else draw.random()
            mentions.append((person, aspect, "positive" if feeling < pleased else "negative"))
    frame = pd.DataFrame(mentions, columns=["respondent", "aspect", "sentiment"])
    table = _net_sentiment(frame, ["aspect"])
    truth = 2 * pleased - 1
    assert 0.93 <= ((table["net_low"] <= truth) & (truth <= table["net_high"])).mean() <= 0.97
