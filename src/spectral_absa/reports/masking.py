"""E-mail addresses and phone numbers, taken out of text that is passed on."""

import re

_AT = r"[@\uff20]|\s[@\uff20]\s|\s?[(\[]at[)\]]\s?"
_EMAIL = rf"[\w.%+'-]{{1,64}}(?:(?:{_AT})(?:[\w-]+\.)+[^\W\d]{{2,}}|@[^\W\d][\w-]*)"
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_GAP = r"[\s.()/\u2010-\u2015\u2212\u30fc\uff08\uff09\uff0d-]"
_DATE = (
    rf"\(?(?:{_YEAR}[-./]{_MONTH}[-./]{_DAY}|{_DAY}[-./]{_DAY}[-./]{_YEAR}|{_YEAR}[-/]{_YEAR})"
    r"(?![-./]?\d)"
)
# A phone library must be told the country of a number without a prefix, and passes over mistyped
# ones. So any seven digits go, and with them the numbers of cards, orders and bookings.
_NUMBER = rf"[(+\uff0b]{{0,2}}\d(?:{_GAP}{{0,3}}\d){{6,}}"
_PRIVATE = re.compile(f"(?P<email>{_EMAIL})|{_DATE}|(?P<number>{_NUMBER})")
_MASKS = {"email": "[e-mail]", "number": "[number]"}


def masked(text: str, start: int = 0, end: int | None = None) -> str:
    """The text, or a part of it. An address or a number that the part cuts in two is masked too."""
    pieces, end = [], len(text) if end is None else end
    for found in _PRIVATE.finditer(text):
        if found.lastgroup and found.start() < end and found.end() > start:
            pieces += [text[start : found.start()], _MASKS[found.lastgroup]]
            start = found.end()
    return "".join(pieces) + text[start:end]
