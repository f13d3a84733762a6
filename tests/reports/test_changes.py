"""What an update's reviews change, and what is only chance."""

import random

from feedback import DRYERS, FLOOR, KIND, PARKING, PRICES

from spectral_absa.reports.findings import Findings
from spectral_absa.reports.overview import NO_NEWS, Overview
from spectral_absa.reports.reviews import ReportOptions, Reviews


def reviews(*updates, texts=None):
    """Each update is a list with the key point of each of its reviews, which is its text too."""
    mention = {"aspect": None, "opinion": None, "sentiment": "negative", "topic": "Other"}
    records = [
        {
            "text": texts.pop() if texts and title else f"It was the {title}",
            "id": f"{turn}-{n}",
            "mentions": [mention | {"key_point": title}],
        }
        | ({"added_by_update": turn} if turn else {})
        for turn, titles in enumerate(updates)
        for n, title in enumerate(titles)
    ]
    return Reviews(records, ReportOptions(), "reviews")


def hundred(**counts):
    titles = [title for title, count in counts.items() for _ in range(count)]
    return titles + [None] * (100 - len(titles))


def words(*updates, **more):
    found = Findings(reviews(*updates, **more))
    return {subject.name: change.word for subject, change in found.latest.items()}


def test_each_kind_of_change():
    before = hundred(heat=4, queue=30, smell=15, noise=10)
    after = hundred(heat=25, queue=5, coins=14, door=3, noise=13)
    assert words(before, after) == {
        "coins": "new",
        "heat": "grew",
        "queue": "fell",
        "smell": "went away",
        "door": "to watch",
    }
    found = Overview(reviews(before, after))
    assert found.news[-1].endswith("(3 of 100), against 0% (0 of 100) before. That may be chance.")
    first, *_, last = (finding.text for finding in found.findings)
    assert (first.split(":")[0], last) == ("New", found.news[-1])
    assert (found.reviews.rating, found.reviews.dates, found.reviews.groups) == (None, None, {})


def test_an_old_change_is_not_told_again_and_a_short_trouble_ends():
    usual = hundred(smell=20)
    assert Overview(reviews(usual, usual, *[hundred(heat=20)] * 2)).news == [NO_NEWS]
    assert words(*[usual] * 8, hundred(smell=20, heat=15), usual) == {"heat": "went away"}


def test_a_key_point_that_only_its_own_examples_fit_has_not_gone_away():
    medley = [*DRYERS[:3], *FLOOR[:3], *KIND[:3], *PARKING, *PRICES]
    assert words(hundred(medley=15), hundred(), texts=medley) == {}
    assert words(hundred(floor=15), hundred(), texts=FLOOR * 4) == {"floor": "went away"}


def test_chance_is_seldom_called_a_change():
    draw, weights = random.Random(0), [1 / rank for rank in range(1, 21)]
    titles = [f"point {number}" for number in range(20)]
    runs = (words(*(draw.choices(titles, weights, k=120) for _ in range(3))) for _ in range(20))
    assert sum(set(found.values()) - {"to watch"} != set() for found in runs) <= 1
