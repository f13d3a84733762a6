"""Which language a text is in. That is English, unless its words show another.

py3langid proposes languages by the text's letters. It takes names and typing errors for foreign
words, so how often each word is used in each language decides, by wordfreq's counts.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from math import log, log10

import py3langid
import wordfreq

from ..text.own_words import own_words

SAMPLE = 1000
"""The characters that are looked at."""
CANDIDATES = 3
ENGLISH_ODDS = 1000
"""That a text is in English rather than in some given language, if nothing else is known."""
EVERYDAY = 1e-5
"""The frequency in English from which a foreign word is one of its own."""
BORROWED = 0.25
"""How much a name or such a word counts against English: "Rio de Janeiro" is no Portuguese."""
CLEAR_LEAD, ENOUGH_WORDS = 25, 4
"""What it takes for a language without word counts. The lead is in py3langid's log-probability."""
NO_OTHER_LANGUAGE = "en", "la", "pcm", "zxx"
"""What py3langid makes of English, of "Lorem ipsum", of careless English, and of codes."""

_WORDFREQ_CODES = {"tl": "fil", "no": "nb", "hr": "sh"}
_TAG_OR_CODE = re.compile(r"<[^<>]*>|(?<![!-~])[!-~]*(?:://|www\.|[@_\d])[!-~]*", re.ASCII)
_DRAWN_OUT = re.compile(r"(.)\1{2,}")


def language_of(text: str, expected: Mapping[str, int] | None = None) -> str:
    """The ISO 639-1 code. Names, codes, emoji and gibberish count as English.

    Args:
        expected: As `count_languages` gives. It decides a text that is too short to tell.
    """
    if not (words := _words(text)):
        return "en"
    counts = Counter(expected)
    scores = dict(py3langid.rank(" ".join(words)))
    scores |= {code: scores[code] + log(1 + n) for code, n in counts.items() if code in scores}
    # The longer codes are mostly dialects', which short texts in their standard languages get.
    others = [code for code in scores if len(code) == 2 and code not in NO_OTHER_LANGUAGE]
    others.sort(key=scores.__getitem__, reverse=True)
    if _is_in_other_script(words):
        return others[0]
    english = max(scores[code] for code in NO_OTHER_LANGUAGE)
    if english - scores[others[0]] > CLEAR_LEAD:
        return "en"
    counted = [code for code in others if _wordfreq_code(code)][:CANDIDATES]
    lead = scores[others[0]] - max(english, scores[counted[0]])
    if lead > CLEAR_LEAD and len(words) >= ENOUGH_WORDS:
        return others[0]
    odds = {code: _prior(code, counts) + _evidence(code, words) for code in counted}
    best = max(odds, key=odds.__getitem__)
    return best if odds[best] > 0 else "en"


def count_languages(texts: Iterable[str]) -> dict[str, int]:
    """How many of the texts are in each language. Those without words are in none."""
    parts_read = map(own_words, texts)
    return dict(Counter(language_of(text) for text in parts_read if _words(text)))


def looks_foreign(text: str, expected: Mapping[str, int] | None = None) -> bool:
    """Whether the part of a text that a model reads is in another language than English."""
    return language_of(own_words(text), expected) != "en"


def _words(text: str) -> dict[str, bool]:
    """Each word in lower case, and whether it may be a name. Markup and codes are no words."""
    text = unicodedata.normalize("NFKC", html.unescape(text.strip()[:SAMPLE]))
    text = _DRAWN_OUT.sub(r"\1\1", _TAG_OR_CODE.sub(" ", text))
    breaks = {ord(x): " " for x in set(text) if unicodedata.category(x)[0] not in "LM"}
    # A lone letter is an initial or part of a face such as (ツ), except in Chinese.
    pieces = (piece for piece in text.translate(breaks).split() if piece[0].isalpha())
    words = [x for x in pieces if len(x) > 1 or "CJK" in unicodedata.name(x, "")]
    is_name = [word.istitle() for word in words]
    if words:  # any first word has a capital, so it goes by the others
        is_name[0] = any(is_name[1:]) and all(x.istitle() for x in words if len(x) > 3)
    return dict(zip(map(str.casefold, words), is_name, strict=True))


def _is_in_other_script(words: Iterable[str]) -> bool:
    """Whether most of the text is. Counting bytes allows for scripts that say more in a letter."""
    letters = "".join(words)
    other = "".join(x for x in letters if not (x.isascii() or "LATIN" in unicodedata.name(x, "")))
    return 2 * len(other.encode()) > len(letters.encode())


def _prior(language: str, counts: Counter[str]) -> float:
    """The log10 odds of a language over English, before the text is seen."""
    return log10(max(counts[language] / (1 + counts["en"]), 1 / ENGLISH_ODDS))


def _evidence(language: str, words: Mapping[str, bool]) -> float:
    """The log10 of how much likelier the words are in a language than in English."""
    # English has the longer list, which holds its common misspellings too.
    english = wordfreq.get_frequency_dict("en", "large")
    other = wordfreq.get_frequency_dict(_wordfreq_code(language), "small")
    total = 0.0
    for word, is_name in words.items():
        in_english, floor = english.get(word, 0), _by_accident(word)
        ratio = log10(max(other.get(word, 0), floor) / max(in_english, floor))
        is_borrowed = is_name or in_english > EVERYDAY
        total += BORROWED * ratio if is_borrowed and ratio > 0 else ratio
    return total


def _by_accident(word: str) -> float:
    """About how often a slip gives these letters. A short slip is a word in some language."""
    return max(1e-4 / 4 ** len(word), 2e-8)


@cache
def _wordfreq_code(language: str) -> str:
    """Empty for a language that it has no counts of."""
    code = _WORDFREQ_CODES.get(language, language)
    return code if code in wordfreq.available_languages("small") else ""
