"""Which of the public benchmarks' formats a file is in, and its records."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from ..files import Source
from ..label_checks import conflicts
from ..records import CONFLICT, Checked, Entry, collect_records
from ..tables import TableOptions
from ..tables.json_rows import json_rows
from ..tables.table import BINARY_FORMATS
from ..tables.web_pages import is_web_page
from .aste import SEPARATOR, parse_aste
from .opener import parse_opener
from .quadruples import ACOS_LABEL, parse_acos, parse_dimabsa, parse_memd, parse_quoted
from .semeval import parse_sentence, semeval_reviews
from .twitter import POLARITIES, TARGET, parse_tweet, twitter_entries

logger = logging.getLogger(__name__)

_JSON_FORMATS = {
    r'\[\s*\{\s*"raw_words"': parse_memd,
    r'(?s)\[.*"Polar_expression"\s*:\s*\[': parse_opener,
    r'\{.*"Quadruplet"': parse_dimabsa,
}
"""By how a file starts."""


def read_published(source: Source) -> Checked | None:
    """The records of a file in a benchmark's format, or None if it is in none."""
    if source.magic in BINARY_FORMATS or (records := _parse(source)) is None:
        return None
    drop_conflict(records, source.name)
    if count := sum(1 for record in records for _ in conflicts([("", record)])):
        logger.warning("%s: %d terms have two sentiments, and keep both", source.name, count)
    return records


def line_entries(source: Source) -> Iterator[Entry]:
    """An entry for each line."""
    return ((source.place(number), line, None) for number, line in source.lines())


def semeval_records(source: Source) -> Checked:
    """A record for each sentence, with the "conflict" aspects."""
    entries = chain.from_iterable(semeval_reviews(source))
    return collect_records(entries, partial(parse_sentence, source=source))


def drop_conflict(records: Checked, name: str) -> Checked:
    """Take the mentions labelled "conflict" out of the records, and say how many."""
    dropped = 0
    for record in records:
        kept = [mention for mention in record["mentions"] if mention["sentiment"] != CONFLICT]
        dropped += len(record["mentions"]) - len(kept)
        record["mentions"] = kept
    if dropped:
        logger.warning("%s: left out %d aspects labelled %r", name, dropped, CONFLICT)
    return records


def _parse(source: Source) -> Checked | None:
    lines = [line.strip() for line in re.split(r"[\r\n]", source.start) if line.strip()]
    first, _, third, *_ = *lines, "", "", ""
    if first.startswith("<"):
        return None if is_web_page(source) else semeval_records(source)
    for opening, parse in _JSON_FORMATS.items():
        if re.match(opening, source.start):
            return collect_records(json_rows(source, TableOptions()), parse)
    if first.startswith(('{"', "[{")):
        return None
    if SEPARATOR in first:
        is_quoted = re.search(rf"{SEPARATOR}\[\[['\"]", source.start)  # the first may have no label
        return collect_records(line_entries(source), parse_quoted if is_quoted else parse_aste)
    if ACOS_LABEL.fullmatch(first.rpartition("\t")[2]):
        return collect_records(line_entries(source), parse_acos)
    if TARGET in first and third in POLARITIES:
        return collect_records(twitter_entries(source), parse_tweet)
    return None
