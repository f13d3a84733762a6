"""Word vectors in GloVe's text format: a word and its numbers on each line."""

import math
from collections.abc import Iterable
from os import PathLike

from ..data.files import open_source
from ..errors import DataError
from ..text.sentences import split_sentences

COMMON_WORDS = 20_000


def read_glove(path: str | PathLike[str], texts: Iterable[str]) -> dict[str, list[float]]:
    """The vectors of the words in `texts` and of the file's first, most common, words."""
    wanted = {w.form.lower() for text in texts for words in split_sentences(text) for w in words}
    vectors: dict[str, list[float]] = {}
    size = 0
    with open_source(path) as source:
        for number, line in source.lines():
            fields = line.rstrip().split(" ")
            if not size and len(fields) == 2 and all(map(str.isdecimal, fields)):
                continue  # word2vec's header
            size = size or len(fields) - 1
            word = " ".join(fields[:-size]).lower()  # a few of GloVe's words hold spaces
            try:
                if not word:
                    raise ValueError
                if word not in vectors and (word in wanted or number <= COMMON_WORDS):
                    vectors[word] = [float(field) for field in fields[-size:]]
                    if not all(map(math.isfinite, vectors[word])) or _is_number(fields[1:-size]):
                        raise ValueError
            except ValueError:
                cause = f"expected a word and {size or 'its'} numbers, separated by spaces"
                raise DataError.at(source.place(number), cause) from None
        if not vectors:
            raise DataError.at(source.name, "it holds no vectors")
    return vectors


def _is_number(fields: list[str]) -> bool:
    return any(field.lstrip("-").replace(".", "", 1).isdecimal() for field in fields)
