"""What is planted is found, and chance is not."""

import random
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

import spectral_absa as absa
from spectral_absa.reports.contrasts import Segment, Subject, significant_contrasts
from spectral_absa.reports.drivers import fit_drivers
from spectral_absa.reports.findings import Findings, percent
from spectral_absa.reports.reviews import Reviews

TOPICS = ["Food", "Seat", "Wifi", "Crew"]


def planted(count=500):
    """From July on Wifi is faulted more, and Crew in the south. Seat costs two stars."""
    chance, rows = random.Random(0), []
    for _ in range(count):
        month, shop = chance.randint(1, 12), chance.choice(["north", "south", "east"])
        raised = {"Wifi": month >= 7, "Crew": shop == "south"}
        faulted = [x for x in TOPICS if chance.random() < (0.45 if raised.get(x) else 0.15)]
        mentions = [
            {"aspect": None, "opinion": None, "sentiment": "negative", "topic": x} for x in faulted
        ]
        stars = round(4.2 - 2 * ("Seat" in faulted) + chance.gauss(0, 0.6))
        rows.append(
            {
                "text": "We flew to the coast.",
                "date": f"2025-{month:02}-10",
                "shop": shop,
                "stars": stars,
                "mentions": mentions,
            }
        )
    return rows


def findings(rows):
    return Findings(Reviews(rows, absa.ReportOptions(), "made up"))


def test_a_driver_a_change_and_a_group_are_found():
    rows = planted()
    driver, change, group = (x for x in findings(rows) if x.kind != "count")
    effect = re.match(r"Complaints about Seat go with a rating (\S+) lower", driver.text)
    assert float(effect[1]) == pytest.approx(2, abs=0.3)

    def shares(topic, is_inside):
        inside = [topic in str(row) for row in rows if is_inside(row)]
        rest = [topic in str(row) for row in rows if not is_inside(row)]
        return (
            f"{np.mean(inside):.0%} of reviews ({sum(inside)} of {len(inside)}), "
            f"against {np.mean(rest):.0%} ({sum(rest)} of {len(rest)})"
        )

    wifi = shares("Wifi", lambda row: row["date"] > "2025-07")
    crew = shares("Crew", lambda row: row["shop"] == "south")
    assert change.text == f"From 2025-07-10 on, complaints about Wifi rose to {wifi} before."
    assert group.text == f"Where shop is south, complaints about Crew are in {crew} elsewhere."
    assert group.reviews == [
        i for i, x in enumerate(rows) if x["shop"] == "south" and "Crew" in str(x)
    ]


def test_drivers_have_least_squares_effects_and_jackknife_errors():
    rows = planted(120)
    design = np.array([[1, *(topic in str(row) for topic in TOPICS)] for row in rows], float)
    stars = np.array([row["stars"] for row in rows], float)
    stars += design[:, 1] * np.resize([3, -3], 120)  # only Food's reviews disagree

    def fit(kept):
        return LinearRegression(fit_intercept=False).fit(design[kept], stars[kept]).coef_

    effects = fit(slice(None))
    without_one = np.array([fit(np.arange(120) != i) for i in range(120)])
    hc3 = ((without_one - effects) ** 2).sum(0)
    residuals = stars - (design * without_one).sum(1)
    pooled = np.diag(np.linalg.inv(design.T @ design)) * np.mean(residuals**2)
    assert set((hc3 > pooled)[1:]) == {True, False}
    margins = stats.t.ppf(0.975, 120 - 5) * np.sqrt(np.maximum(hc3, pooled))

    rated = [row | {"stars": 10 + x} for row, x in zip(rows, stars, strict=True)]
    drivers = {x.subject: (x.effect, x.low, x.high) for x in findings(rated).drivers}
    expected = np.column_stack([effects, effects - margins, effects + margins])[1:]
    assert np.array([drivers[topic] for topic in TOPICS]) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("difference", [[], [20]])
def test_subjects_that_are_said_together_get_no_estimate_and_spoil_no_other(difference):
    ratings = [4 - 2 * (number < 10) + 0.1 * (-1) ** number for number in range(60)]
    complaints = {"Seat": range(10), "Food": range(10, 20), "Drink": [*range(10, 20), *difference]}
    drivers = {x.subject: x for x in fit_drivers(ratings, complaints, {})}
    assert list(drivers) == ["Seat"]
    assert (drivers["Seat"].low, drivers["Seat"].high) == pytest.approx((-2.07, -1.93), abs=0.02)


@pytest.mark.parametrize(("subjects", "is_found"), [(5, True), (6, False)])
def test_a_contrast_is_fishers_test_held_to_bonferronis_bound(subjects, is_found):
    p = 2 * stats.fisher_exact([[11, 9], [2, 18]], alternative="greater").pvalue
    assert 5 * p < 0.03 < 6 * p
    segment = Segment("Here", "elsewhere", np.arange(40) < 20, np.full(40, True))
    complaints = {Subject("topic", f"Even {n}"): [0, 39] for n in range(subjects - 1)}
    complaints[Subject("topic", "Seat")] = [*range(11), 38, 39]
    found = [(x.subject.name, x.p) for x in significant_contrasts([segment], complaints)]
    assert found == [("Seat", pytest.approx(p))] * is_found


def test_shuffled_data_rarely_has_a_finding():
    rows, chance, alarms = planted(300), random.Random(1), []
    for _ in range(40):
        mentions = chance.sample([row["mentions"] for row in rows], len(rows))
        shuffled = [row | {"mentions": own} for row, own in zip(rows, mentions, strict=True)]
        alarms.append(any(finding.kind != "count" for finding in findings(shuffled)))
    assert np.mean(alarms) <= 0.1


def test_the_tables_are_those_of_pandas(tmp_path):
    rows = planted(200)
    frame = pd.DataFrame(rows).assign(
        period=lambda x: x.date.str[:7], Seat=["Seat" in str(x) for x in rows]
    )
    table = absa.summarize(rows, by="topic", group="shop", period="month").query("topic == 'Seat'")
    expected = frame.groupby(["shop", "period"])["Seat"].mean()
    assert (
        table.set_index(["shop", "period"])["share"].to_dict() == expected[expected > 0].to_dict()
    )
    absa.write_report(rows, tmp_path / "s.xlsx")
    sheets = pd.read_excel(tmp_path / "s.xlsx", sheet_name=None)
    assert list(sheets) == ["topics", "aspects", "groups", "periods", "reviews", "findings"]
    assert sheets["reviews"]["Seat"].notna().tolist() == frame["Seat"].tolist()
    assert set(sheets["topics"]["net"]) == {-1}


def test_half_a_per_cent_rounds_up_as_on_the_page():
    assert (percent(130 / 2000), percent(0.125), percent(0.014)) == ("7%", "13%", "1.4%")
