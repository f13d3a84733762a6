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
