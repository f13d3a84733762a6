"""The clauses of public reviews, by a digest, so that their labels can be kept without them."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from spectral_absa.data.readers import read_records
from spectral_absa.text.sentences import spell, split_sentences

APPS = {
    "ebay": "eBay",
    "evernote": "Evernote",
    "facebook": "Facebook",
    "netflix": "Netflix",
    "photo-editor": "com.zentertain.photoeditor",
    "spotify": "com.spotify.music",
    "twitter": "com.twitter.android",
    "whatsapp": "com.whatsapp",
}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def texts_of(source: str, data: Path) -> list[str]:
    """The reviews of an app, those of a part of Amazon, or a benchmark's training split."""
    if source in APPS:
        file = data / f"app-reviews/collected/{APPS[source]}_1250_review_level.xlsx"
        return pd.read_excel(file, engine="calamine")["Content"].dropna().astype(str).tolist()
    if source.startswith("amazon-"):
        file = data / f"amazon-stars/{source.removeprefix('amazon-')}.txt"
        return [line.partition("####")[2].strip() for line in file.read_text("utf-8").splitlines()]
    return [record["text"] for record in read_records(source, "train")]


def clauses_in(text: str) -> Iterator[str]:
    for words in split_sentences(text):
        for clause in re.split(r";|\b[Bb]ut\b", spell(words)[0]):
            if 0 < len(clause.split()) <= 26:
                yield clause.strip(" ,.")
