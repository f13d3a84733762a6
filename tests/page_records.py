"""The records that the report is tested on in browsers."""

import random

from feedback import DRYERS
from tiny import record

from spectral_absa.data.records import parse_record

MARKUP = "</script><img src=x onerror=document.title='run'><!-- $data"
COLUMN = f"shop {MARKUP}"
OPINIONS = {"great": "positive", "fine": "neutral", "cold": "negative"}


def made_up_records():
    draw = random.Random(0).choice
    for _ in range(300):
        aspect, opinion = draw(["Pizza", "pizzas", "soup", "tea"]), draw([*OPINIONS, "great"])
        row = parse_record(
            record(f"😀 The {aspect} was {opinion}.", (aspect, opinion, OPINIONS[opinion]))
        )
        row["mentions"][0] |= {"topic": "Drinks" if aspect == "tea" else "Food", "key_point": None}
        yield row | {COLUMN: draw(["north", "south"]), "date": f"2025-0{draw('1234')}-15"}
    row = parse_record(record(f"{MARKUP} bad", (MARKUP, "bad", "negative")))
    yield row | {COLUMN: MARKUP, "date": "soon"}
    yield {"text": "Hello, it’s me", "mentions": []}


RECORDS = list(made_up_records())


def records_with_key_points():
    """Broken dryers cost two stars, the door sticks only in June, and the south wants soap."""
    draw = random.Random(0)
    for _ in range(600):
        month, shop = draw.randint(1, 6), draw.choice(["north", "south"])
        dryers = draw.choice(DRYERS)
        points = [
            (0.3, dryers, "Machines", "The dryers are broken", {}),
            (0.1, "The drum rattles", "Machines", None, {}),
            (0.2 * (month == 6), "The door sticks", "Building", "The door sticks", {}),
            (0.1 * (shop == "south"), "Sell soap", None, "Please sell soap", {"request": True}),
            (0.4, "Kind staff", "Staff", "The staff are kind", {"sentiment": "positive"}),
            (0.1, "Awful", "Overall", None, {}),
        ]
        text, mentions = "We came by bus.", []
        for chance, clause, topic, title, more in points:
            if draw.random() < chance:
                span = {"text": clause, "start": len(text) + 1, "end": len(text) + 1 + len(clause)}
                mention = {"aspect": None, "opinion": span, "sentiment": "negative"}
                mentions.append(mention | {"topic": topic, "key_point": title} | more)
                text += f" {clause}."
        stars = round(4 - 2 * (dryers in text) + draw.gauss(0, 0.5))
        columns = {"date": f"2025-0{month}-15", "shop": shop, "stars": stars}
        yield {"text": text, "mentions": mentions, **columns}


RANKED = list(records_with_key_points())

TRACKS = [
    "The track is bumpy near the bend",
    "The track is bumpy near the bend",
    "The track is bumpy near the bend",
    "All along the back straight the track is bumpy and cracked",
    "After the rain the track is bumpy, with cracked tarmac at the bend",
    f"I came {'very ' * 40}far to find that the track is unswept {'and so on ' * 20}forever",
]


def records_of_many_venues():
    """Ten years of a hundred karting venues. Many fault the track, and a few hate the helmets."""
    draw = random.Random(0)
    for number in range(2000):
        points = [
            (0.2, draw.choice(TRACKS), "Track", "negative", None),
            (0.3, "A fast track", "Track", "positive", None),
            (0.02, "The helmets stink", "Helmets", "negative", "The helmets stink"),
            (0.004, "Karts stall", "Karts", "negative", "Karts stall"),
            (0.3, "Dreadful", "Overall", "negative", None),
        ]
        text, mentions = f"Visit {number}.", []
        for chance, clause, topic, sentiment, title in points:
            if draw.random() < chance:
                start = len(text) + 1 + max(0, clause.find("track"))
                text += f" {clause}."
                aspect = {"text": text[start : start + 5], "start": start, "end": start + 5}
                mention = {"aspect": aspect, "opinion": None, "sentiment": sentiment}
                mentions.append(mention | {"topic": topic, "key_point": title})
        venue = draw.randrange(100)
        yield {
            "text": text,
            "mentions": mentions,
            "venue_id": 700 + venue,
            "venue_name": f"Kartbahnbetriebsgesellschaftsniederlassung {venue}",
            "date": f"{draw.randint(2011, 2020)}-{draw.randint(1, 12):02}-15",
            "stars": draw.randint(3, 5) - 2 * ("bumpy" in text) if number % 10 else None,
        }


VENUES = list(records_of_many_venues())
