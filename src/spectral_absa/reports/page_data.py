"""The page's data, packed as data.js reads it: in blocks of columns, each of them gzipped JSON."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from .reviews import Reviews

BLOCK = 5000
"""Reviews. No more of their texts are in memory at once."""

Names = Mapping[str, list[str]]


def packed(value: Any) -> str:
    """An element that holds the value. No text can break out of base64."""
    data = json.dumps(value, separators=(",", ":")).encode()
    encoded = b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()
    return f'<script type="application/gzip">{encoded}</script>\n'


def review_blocks(
    reviews: Reviews, mentions: pd.DataFrame, names: Names, groups: Names
) -> Iterator[dict[str, Any]]:
    """The reviews and their mentions. A name is given by its place in its list, or by -1.

    Args:
        mentions: With `statement` and `fingerprint`.
        names: For some of the mentions' columns, all their values.
        groups: Likewise for the reviews' groups.
    """
    codes = mentions.assign(**{x: pd.Index(names[x]).get_indexer(mentions[x]) for x in names})
    members = [pd.Index(groups[x]).get_indexer(reviews.groups[x]) for x in groups]
    for start in range(0, len(reviews), BLOCK):
        part = slice(start, start + BLOCK)
        own = codes.iloc[slice(*codes["review"].searchsorted([part.start, part.stop]))]
        statements, words, spans = iter(own["statement"].tolist()), [], []
        for record in map(reviews.records.__getitem__, range(len(reviews))[part]):
            # Beside its review, a statement takes gzip a few bytes.
            words.append([record["text"], *(next(statements) for _ in record["mentions"])])
            for mention in record["mentions"]:
                spans += [*_place(mention["aspect"]), *_place(mention.get("opinion"))]
        yield {
            "words": words,
            "day": [day and day.isoformat() for day in reviews.days[part]],
            "rating": reviews.ratings[part],
            "groups": [column[part].tolist() for column in members],
            "row": (reviews.census.counted[part] + 1).tolist(),
            "respondent": reviews.census.respondents[part].tolist(),
            **{column: own[column].tolist() for column in (*names, "fingerprint")},
            "spans": spans,
        }


def _place(span: Mapping[str, Any] | None) -> tuple[int, int]:
    """Its start and its length."""
    return (span["start"], span["end"] - span["start"]) if span else (0, 0)
