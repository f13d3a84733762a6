"""The records that the report is tested on in browsers."""

import random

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
        row["mentions"][0]["topic"] = "Drinks" if aspect == "tea" else "Food"
        yield row | {COLUMN: draw(["north", "south"]), "date": f"2025-0{draw('1234')}-15"}
    row = parse_record(record(f"{MARKUP} bad", (MARKUP, "bad", "negative")))
    yield row | {COLUMN: MARKUP, "date": "soon"}
    yield {"text": "Hello, it’s me", "mentions": []}


RECORDS = list(made_up_records())
