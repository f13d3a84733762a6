"""Raw text to sentences of words that remember where they came from.

The models read a tidy spelling: "was n't good ." and "wasn&#39;t good." are both "wasn't good.".
Every word keeps its offsets in the text as it was given.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

Offsets = tuple[int, int]

_MARKS = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words: each character is one.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
LETTER = rf"(?:[^\W_{_UNSPACED}]|(?![{_UNSPACED}\ufe0f])[{_MARKS}])"
_CLITIC = r"(?:n't|'(?:s|m|d|t|re|ve|ll))\b"
_HANGUL = "\uac00-\ud7a3"
_ELISION = r"\b(?:[cdjlmnst]|\w*qu|(?:[dn]e|d?a|su)ll|un)'(?=[aeiouyhàâéèêîôœ])"
_CHARACTER = re.compile(
    r"(?P<newline></?(?:br|p|div|li|ul|ol)\s*/?>|[•●▪◦‣]|^[ \t]*(?:[-*+\u2013]|\d\d?[.)])(?= ))"
    r"|(?P<style></?(?:b|i|u|em|strong)>)|&(?:[a-z]{2,8}|#\d{1,7}|#x[\da-f]{1,6});"
    r"|(?P<plain>[a-z][a-z ,.']*)|.",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_ESCAPED_BREAK = re.compile(r"(?<!\b[A-Z]:)\\([nrt])")
_PLAIN = {"\u2019": "'", "\u2018": "'", "\u00b4": "'", "…": "...", "\u2011": "-"}
_TURKISH = str.maketrans("Iİ", "\u0131i")
_QUOTES = {"``", "''", "“", "”"}
_OPENERS = {"(", "[", "{", "$", "``", "“"}
_CLOSERS = {")", "]", "}", "''", "”", "」", "』"}
_STOPS = set(".!?。\uff01\uff1f।؟")
_OTHER_STOPS = set("\u06d4\u0965\u1362\u104b\u17d4\u0589\uff61")
"""Of Urdu, Sanskrit, Amharic, Burmese, Khmer, Armenian and half-width Japanese."""
is_southeast_asian = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]").match
LONG_CLAUSE = 50
"""Thai ends a sentence with a space, as it does a phrase. After this many letters one counts."""
_PAUSES = {",", ";", ":", "%"}
_SHORT_FORMS = re.compile(
    r"etc|ect|incl|excl|esp|appt|apt|dept|est|avg|max|mins?|hrs?|secs?|yrs?|oz|lbs?|ft|sq|pkg|qty"
    r"|inc|ltd|co|corp|jr|sr|prof|rd|blvd|mt|ver|vol|ref|tel|jan|feb|aug|sept?|oct|nov|dec"
    r"|bzw|ca|usw|evtl|ggf|inkl|aprox|env|bijv|vb|руб|мин|ул",  # noqa: RUF001
    re.IGNORECASE,
)


class Word(NamedTuple):
    """A word or punctuation mark: its offsets, its tidy form, and whether a space precedes it."""

    start: int
    end: int
    form: str
    spaced: bool


def split_sentences(text: str, rules: int = 2) -> list[list[Word]]:
    """The words of `text`, sentence by sentence. Words follow the Penn Treebank: "was", "n't".

    Args:
        rules: A config's `text_rules`.
    """
    plain, starts, ends = _plain_characters(unescape_breaks(text) if rules > 1 else text)
    sentences: list[list[Word]] = []
    previous, position = "", 0
    for match in _word_pattern(rules).finditer(plain):
        token, gap = match.group(), plain[position : match.start()]
        is_inside = gap == " " and previous.isascii() and previous.isalnum()  # as most words are
        if not sentences or (not is_inside and _ends_before(sentences[-1], gap, token, rules)):
            sentences.append([])
            spaced = True
        elif match.lastgroup == "clitic" or previous in _OPENERS or _clings(token):
            spaced = False
        else:
            spaced = bool(gap) or (previous in _PAUSES and token.isalpha())
        start, end = starts[match.start()], ends[match.end() - 1]
        form = "URL" if match.lastgroup == "url" else '"' if token in _QUOTES else token
        sentences[-1].append(Word(start, end, unicodedata.normalize("NFC", form), spaced))
        previous, position = token, match.end()
    sentences = [_calm(sentence, rules) for sentence in sentences]
    return [_name_emoji(sentence) for sentence in sentences] if rules > 1 else sentences


@cache
def _word_pattern(rules: int) -> re.Pattern[str]:
    """Rules 2 part a French or Italian article from its noun, and Korean into its syllables."""
    letter = f"(?:(?![{_HANGUL}]){LETTER})" if rules > 1 else LETTER
    return re.compile(
        rf"""
          (?P<url>(?:https?://|www\.)[!#-;=?-~]*[a-z0-9/])
        | (?P<clitic>{_CLITIC}) {f"| {_ELISION}" if rules > 1 else ""}
        | \b(?:mrs?|ms|dr|st|ave|vs|approx|(?:[a-z]\.){{1,3}}[a-z])\.(?![\w.])
        | (?:  (?!{_CLITIC}) (?:{letter} | (?<=\w)[-'](?={letter}))
             | (?<=\d)[.,:](?=\d)
             | (?<=\w)\.(?=(?:com|org|net)\b)
          ){{1,40}}
        | \.{{2,40}} | -{{2,40}} | `` | '' | \S[{_MARKS}]{{0,8}}
        """,
        re.VERBOSE | re.IGNORECASE,
    )


def unescape_breaks(text: str) -> str:
    """A backslash and an n, as scrapers leave them, become a line break of the same length."""
    return _ESCAPED_BREAK.sub(lambda match: " \n" if match[1] == "n" else "  ", text)


def spell(words: Sequence[Word]) -> tuple[str, list[Offsets]]:
    """The tidy spelling of `words`, and each word's offsets in it."""
    text, offsets = "", []
    for word in words:
        if text and word.spaced:
            text += " "
        offsets.append((len(text), len(text) + len(word.form)))
        text += word.form
    return text, offsets


def _plain_characters(text: str) -> tuple[str, list[int], list[int]]:
    """The visible characters, and where in `text` each starts and ends."""
    plain: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for match in _CHARACTER.finditer(text):
        start, end = match.span()
        if match.lastgroup == "plain":  # most of any text, so it goes in bulk
            plain.append(match[0])
            starts += range(start, end)
            ends += range(start + 1, end + 1)
        elif match.lastgroup != "style":
            plain.append("\n\n" if match.lastgroup else _visible(match[0]))
            starts += [start] * len(plain[-1])
            ends += [end] * len(plain[-1])
    return "".join(plain), starts, ends


def _visible(written: str) -> str:
    """What a character, or its name in HTML, is read as."""
    read = ""
    for character in html.unescape(written):
        category = unicodedata.category(character)
        if category in ("Cc", "Cs") and not character.isspace():
            read += " "
        elif category != "Cf":
            read += _PLAIN.get(character, character)
    return read


def _calm(sentence: list[Word], rules: int) -> list[Word]:
    """A sentence in capitals is read in lower case: cased encoders shred such words."""
    letters = "".join(word.form for word in sentence)
    if len(sentence) < 2 or not letters.isupper():
        return sentence
    if rules > 1 and set(letters) & set("İŞĞ"):  # Turkish, whose I has no dot in lower case
        return [word._replace(form=word.form.translate(_TURKISH).lower()) for word in sentence]
    first, *rest = sentence
    return [
        first._replace(form=first.form.capitalize()),
        *(word if word.form == "I" else word._replace(form=word.form.lower()) for word in rest),
    ]


def _name_emoji(sentence: list[Word]) -> list[Word]:
    """Encoders know the words "thumbs down" far better than the sign, which some can't read."""
    named, follows_one = [], False
    for word in sentence:
        is_emoji = word.form[0] >= "\u2300" and unicodedata.category(word.form[0]) == "So"
        if is_emoji:
            name = unicodedata.name(word.form[0], "emoji").lower()
            word = word._replace(form=f"({name})", spaced=True)
        elif follows_one and word.form[0].isalnum():
            word = word._replace(spaced=True)
        named.append(word)
        follows_one = is_emoji
    return named


def _ends_before(sentence: list[Word], gap: str, token: str, rules: int) -> bool:
    if rules > 1 and _ends_in_other_script(sentence, gap, token):
        return True
    goes_on = rules > 1 and _is_inner_dot(sentence, gap, token)
    return not goes_on and _starts_sentence(sentence, gap, token)


def _is_inner_dot(sentence: list[Word], gap: str, token: str) -> bool:
    """Whether the dot before `token` belongs to a name ("Vue.js") or a short form ("incl. tax")."""
    if len(sentence) < 2 or sentence[-1].form != "." or gap.strip(" "):
        return False
    if not gap:
        has_case = token.lower() != token.upper()
        return (has_case or token[0].isdigit()) and token[0].isalnum() and not token[:2].istitle()
    before = sentence[-2].form
    if before.lower() == "no":
        return token[0].isdigit()
    return bool(_SHORT_FORMS.fullmatch(before)) and not token[0].isupper()


def _ends_in_other_script(sentence: list[Word], gap: str, token: str) -> bool:
    """Whether a sentence ends before `token` by a sign that English doesn't have."""
    last = sentence[-1].form
    if gap and is_southeast_asian(last) and is_southeast_asian(token):
        return len(sentence) >= LONG_CLAUSE or last in _OTHER_STOPS
    after_quote = last in _CLOSERS and len(sentence) > 1 and sentence[-2].form == "。"
    return (last in _OTHER_STOPS or after_quote) and token[0].isalnum()


def _clings(token: str) -> bool:
    return token in _STOPS or token in _PAUSES or token in _CLOSERS or token.startswith("..")


def _starts_sentence(sentence: list[Word], gap: str, token: str) -> bool:
    breaks = len((gap + ".").splitlines()) - 1
    if breaks > 1 or (breaks and not token[0].islower()):  # else a line wrapped in mid-sentence
        return True
    if _clings(token) or (token in "\"'" and not gap):
        return False
    last = sentence[-1].form
    if last in _STOPS:
        return True
    stop_in_brackets = len(sentence) > 1 and sentence[-2].form in _STOPS and not last[0].isalnum()
    return (stop_in_brackets or last.startswith("..")) and token[0].isupper()
