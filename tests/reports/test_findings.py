"""What is planted is found, and chance is not."""

import random
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import spectral_absa as absa
from spectral_absa.reports.findings import Findings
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
                "text": "Hi",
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
    assert change.text.startswith("From 2025-07-10 on, complaints about Wifi rose to")
    assert group.text.startswith("Where shop is south, complaints about Crew")
    assert group.reviews == [
        i for i, x in enumerate(rows) if x["shop"] == "south" and "Crew" in str(x)
    ]


def test_drivers_are_those_of_least_squares():
    rows = planted()
    design = [[topic in str(row) for topic in TOPICS] for row in rows]
    expected = LinearRegression().fit(design, [row["stars"] for row in rows]).coef_
    drivers = {x.subject: x for x in findings(rows).drivers}
    assert [drivers[topic].effect for topic in TOPICS] == pytest.approx(expected)
    # The noise, with its rounding, is about 0.65 stars.
    error = 0.65 * (1 / drivers["Seat"].reviews + 1 / (500 - drivers["Seat"].reviews)) ** 0.5
    assert drivers["Seat"].high - drivers["Seat"].low == pytest.approx(2 * 1.96 * error, rel=0.15)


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
