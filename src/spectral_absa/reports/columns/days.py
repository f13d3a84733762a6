"""A cell's day: in figures, with its month's name in any common language, or as "3 weeks ago"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ...data.tables.columns import count_words

if TYPE_CHECKING:
    from dateparser import DateDataParser

LONGEST_CELL = 100
LANGUAGES = 50
"""Of dateparser's, which it lists by their share of the web."""
ANY_DAY = date(2020, 12, 31)
"""Stands in for the day of an export, to tell whether a cell needs it."""

_START = r"(?<![A-Za-z\d/._=-])"
_FULL_YEAR = r"(?:19|20)\d\d(?!\d)"
_YEAR, _SHORT_YEAR = rf"(?P<year>{_FULL_YEAR})", r"(?P<year>\d\d)(?![\d.])"
_DAY = r"(?P<day>\d\d?)(?!\d)"
_DAY_FIRST = rf"{_START}{_DAY}(?:[a-z]{{1,2}}\b)?+"
_WORD = r"[^\W\d_][^\d\s.,/'-]+"
_TIME = re.compile(
    r"(?<!\d)T?\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?( ?[A-Z]{1,4}\b)?( ?[-+]\d\d:?\d\d)?"
)
_NUMBER = re.compile(r"\d+([.,]\d+)?(e\+?\d\d?)?", re.IGNORECASE)
_VERSION = re.compile(r"(\d\.\d\d?|\d\d?\.\d)\.\d\d")
"""With dots and a year of two digits, people pad the day and the month."""
_YEAR_FIRST = re.compile(rf"{_START}{_YEAR} ?[-/.年년] ?(\d\d?)(?: ?[-/.月월] ?{_DAY}| ?[月월]|$)")
_YEAR_LAST = re.compile(rf"{_START}(\d\d?)([-/.]) ?(\d\d?)\2 ?({_FULL_YEAR}(?!\.\d)|\d\d(?![\d.]))")
_MONTH_YEAR = re.compile(rf"(\d\d?)[-/.]{_YEAR}")
_WITH_DAY = [
    # 4th of May 2024, 4 de mayo de 2024, 4 thg 5, 2024
    re.compile(rf"{_DAY_FIRST}(?P<month>\D{{0,7}}?{_WORD}\D{{0,9}}?(?: \d\d?\D{{1,6}})?){_YEAR}"),
    re.compile(rf"(?P<month>{_WORD})[-./ ]+{_DAY}\D{{1,4}}{_YEAR}"),  # May 4th, 2024
    re.compile(rf"{_YEAR}(?: \w\.)?[-./ ]+(?P<month>{_WORD})[-./ ]+{_DAY}"),  # 2024. május 4.
    re.compile(rf"{_START}{_DAY}[-./ ]*(?P<month>{_WORD})[-./ ']*{_SHORT_YEAR}"),  # 04-May-24
    re.compile(rf"(?P<month>{_WORD})[-./ ]+{_DAY}[-,/ ']+{_SHORT_YEAR}"),  # May 4, 24
]
_WITHOUT_DAY = [
    re.compile(rf"(?P<month>{_WORD})[-.,/ ]*{_YEAR}"),  # May 2024
    re.compile(rf"(?P<month>{_WORD}\.? {_WORD}) {_YEAR}"),  # mayo de 2024
    re.compile(rf"{_YEAR}[-./ ]+(?P<month>{_WORD})$"),  # 2024 May
    re.compile(rf"^(?P<month>{_WORD})(?:-| ?'){_SHORT_YEAR}$"),  # May-24
]
_WITHOUT_YEAR = [
    re.compile(rf"{_DAY_FIRST}(?P<month>\D{{0,7}}?{_WORD}\.?)$"),  # 4 May
    re.compile(rf"(?P<month>{_WORD})\.? {_DAY}\D{{0,2}}$"),  # May 4
]


class Readings(NamedTuple):
    """What a cell says in each order of day, month and year. Most cells allow only one day."""

    dmy: date | None = None
    mdy: date | None = None
    ymd: date | None = None


def read_days(cells: Sequence[str], is_named: bool) -> list[Readings]:
    """The readings of each cell.

    Bare numbers, and a month inside a phrase, count only in a column that `is_named` as a date.
    """
    plain = {cell: _plain(cell) for cell in set(cells)}
    readings = {text: _from_figures(text, is_named) for text in set(plain.values())}
    worded = [text for text, own in readings.items() if not any(own)]
    language = _language_of(worded)
    readings |= {text: _from_words(text, is_named, language) for text in worded}
    return [readings[plain[cell]] for cell in cells]


@lru_cache(4096)
def count_back(cell: str, exported: date) -> date | None:
    """The day that "3 weeks ago", "yesterday" or "May 4" meant on the day of the export."""
    text = _plain(cell)
    if not 0 < count_words(text) <= 8 or re.search(r"\d{3}", text):
        return None
    for match in filter(None, (form.search(text) for form in _WITHOUT_YEAR)):
        if month := _month(match["month"])[0]:
            day = int(match["day"])
            is_past = (month, day) <= (exported.month, exported.day)
            return _day(exported.year if is_past else exported.year - 1, month, day)
    # Asked to prefer the future, dateparser puts a mere duration such as "2 years" there.
    moment = _relative_parser(exported).get_date_data(text).date_obj
    return moment.date() if moment and moment.date() <= exported else None


def _plain(cell: str) -> str:
    """Without the time of day, so that few distinct cells are left to read."""
    if len(cell) > LONGEST_CELL:
        return ""
    if not cell.isascii():
        cell = re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", cell))
    return " ".join(_TIME.sub(" ", cell).split())


def _from_figures(text: str, is_named: bool) -> Readings:
    if is_named and _NUMBER.fullmatch(text) and (day := _from_number(text)):
        return _only(day)
    if match := _YEAR_FIRST.search(text):
        is_day = match["day"] or is_named or (match[0] == text and text[4] not in "./")
        return _only(_day(match["year"], match[2], match["day"] or 1) if is_day else None)
    if match := _YEAR_LAST.search(text):
        first, _, middle, last = match.groups()
        if len(last) == 2 and not is_named and (match.start() or _VERSION.fullmatch(text)):
            return Readings()
        ymd = _day(first, middle, last) if len(first) == len(last) else None
        return Readings(_day(last, middle, first), _day(last, first, middle), ymd)
    if is_named and (match := _MONTH_YEAR.fullmatch(text)):
        return _only(_day(match["year"], match[1], 1))
    return Readings()


def _from_words(text: str, is_named: bool, language: str) -> Readings:
    """A pattern finds the figures, and dateparser reads the words beside them."""
    for form in _WITH_DAY:
        if (match := form.search(text)) and (month := _month(match["month"], language)[0]):
            year, day = match["year"], match["day"]
            if len(year) == len(day) and match[0].startswith(day):
                return _only(_day(year, month, day))._replace(ymd=_day(day, month, year))
            return _only(_day(year, month, day))
    for form in _WITHOUT_DAY:
        match = form.search(text) if is_named else form.fullmatch(text)
        if match and (month := _month(match["month"], language)[0]):
            return _only(_day(match["year"], month, 1))
    return Readings()


def _from_number(text: str) -> date | None:
    """A spreadsheet's serial number, 20250131, or the time since 1970 in any usual unit."""
    number = float(text.replace(",", "."))
    if 20_000 < number < 80_000:
        return date(1899, 12, 30) + timedelta(days=number)
    if text[:2] in ("19", "20") and len(digits := text.removesuffix(".0")) in (8, 12, 14):
        return _day(digits[:4], digits[4:6], digits[6:8]) if digits.isdigit() else None
    for seconds in number, number / 1e3, number / 1e6, number / 1e9:
        if 3e8 < seconds < 5e9:
            return date(1970, 1, 1) + timedelta(seconds=seconds)
    return None


def _only(day: date | None) -> Readings:
    return Readings(day, day, day)


def _day(year: int | str, month: int | str, day: int | str) -> date | None:
    """A year of two digits is one from 1969 to 2068, as for `strptime`."""
    century = 0 if len(str(year)) > 2 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _language_of(texts: Collection[str]) -> str:
    """That of most month names. It decides "listopada": October in Croatian, November in Polish."""
    names = {match["month"] for text in texts if (match := _WITH_DAY[0].search(text))}
    languages = Counter(filter(None, (_month(name)[1] for name in sorted(names))))
    return max(languages, key=languages.__getitem__, default="en")


@lru_cache(4096)
def _month(words: str, language: str = "en") -> tuple[int | None, str | None]:
    """The month that some words name, and their language. `language` is tried first."""
    found = _month_parser(language).get_date_data(f"20 {words} 2001")
    return (found.date_obj.month, found.locale) if found.date_obj else (None, None)


@lru_cache
def _month_parser(language: str) -> "DateDataParser":
    return _parser(language, PARSERS=["absolute-time"], STRICT_PARSING=True)


@lru_cache
def _relative_parser(exported: date) -> "DateDataParser":
    return _parser(
        "en",
        PARSERS=["relative-time"],
        RELATIVE_BASE=datetime.combine(exported, time(12)),
        PREFER_DATES_FROM="future",
        IGNORE_SURROUNDING_TEXT=True,
    )


def _parser(language: str, **settings: object) -> "DateDataParser":
    from dateparser import DateDataParser  # takes a third of a second
    from dateparser.data import language_order

    languages = list(dict.fromkeys([language, *language_order[:LANGUAGES]]))
    return DateDataParser(languages=languages, use_given_order=True, settings=settings)
