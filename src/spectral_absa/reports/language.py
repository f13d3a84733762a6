"""A rough guess at whether a text is in English, good enough to warn about a whole file."""

import re

_ENGLISH = "the and is was of to it for with this that but not very are were my i you they have had"
_OTHER = (  # Spanish, French, German, Italian, Portuguese, Dutch, Swedish, Polish and Turkish
    "el la los las es muy pero que y una del estaba fue le les est et très mais pas une était des "
    "der das und ist nicht sehr aber ein eine war il è molto non che di ma era não muito uma foi "
    "mas com het een niet zeer maar van erg och är inte att jest nie bardzo się ale çok bir ve ama"
)
_ENGLISH_WORDS, _OTHER_WORDS = set(_ENGLISH.split()), set(_OTHER.split())


def looks_foreign(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text[:400].lower())
    letters = "".join(words)
    if not letters.isascii() and 2 * sum(letter > "\u024f" for letter in letters) > len(letters):
        return True
    return len(_OTHER_WORDS.intersection(words)) > len(_ENGLISH_WORDS.intersection(words))
