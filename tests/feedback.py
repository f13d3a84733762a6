"""Made-up results on a launderette, in which it is known what says the same."""

from spectral_absa.data.records import parse_record

DRYERS = [
    "The dryers are broken",
    "Half of the dryers were out of order",
    "The dryer was broken again",
    "Two dryers are still not working",
    "Broken dryers everywhere",
    "The big dryer doesn't work",
]
FLOOR = [
    "The floor is dirty",
    "The floor was filthy",
    "Very dirty floor",
    "The floors are always so dirty",
]
PRICES = ["The prices are too high", "It is far too expensive", "Way too expensive"]
KIND = [
    "The attendant was friendly",
    "Friendly attendants",
    "The staff are very friendly",
    "Such friendly staff",
]
VAGUE = ["Terrible", "Never again", "Awful place", "Really awful", "Just terrible", "Avoid it"]
LONE = ["A pigeon flew in through the skylight"]
PARKING = ["There is nowhere to park", "No parking anywhere", "There is no parking nearby"]


def said(text, sentiment="negative", **columns):
    """A record with one mention, which is its whole text."""
    mention = {"aspect": None, "sentiment": sentiment, "opinion_implied": True}
    return parse_record({"text": text, "mentions": [mention]}) | columns


RESULTS = [
    *(said(f"{text}.") for text in DRYERS + FLOOR + PRICES + VAGUE + LONE),
    *(said(f"{text}.", "positive") for text in KIND),
]


def grouped(records, by="key_point"):
    """The texts under each key point or topic."""
    groups = {}
    for record in records:
        for mention in record["mentions"]:
            groups.setdefault(mention.get(by), set()).add(record["text"].removesuffix("."))
    return groups


def title_of(records, text):
    return next(title for title, texts in grouped(records).items() if text in texts)
