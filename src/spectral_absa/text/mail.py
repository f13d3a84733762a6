"""Earlier mail that is quoted in a reply. It is told by its layout, so in any language."""

import re
from collections.abc import Iterator

from .sentences import Offsets, unescape_breaks

BEFORE_DATE, LONGEST_ATTRIBUTION = 40, 200
"""Characters, of a line such as "On Monday, 5 May 2025 at 9:30, Ann <ann@example.com> wrote:"."""

_MAIL_MARKUP = re.compile(r"(?P<br><br ?/?>|\r\n?)|(?P<gt>&gt;)|(?P<lt>&lt;)", re.IGNORECASE)
_IN_PLAIN = {"br": "\n", "gt": ">", "lt": "<"}

_ADDRESS = r"\w@[\w-]{1,63}\.\w"
_DATE = r"(?:(?<!\d)(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d)"
_TIME = r"\d[:h]\d\d"
_MOMENT = rf"{_DATE}.{{0,12}}{_TIME}(?:\s?[AP]M)?"
_COLON = r"[:\uff1a]"
_IN_SENTENCE = r"(?:(?![.!?] +[^\W\d]).)"
_LAST_SENTENCE = re.compile(rf"(?:^|(?<=[.!?] )){_IN_SENTENCE}*\Z", re.MULTILINE)

# An attribution from its date on. Exports that strip tags lose the sender's address.
_BRACKETED_ADDRESS = rf"<\s{{0,6}}\S{{0,64}}{_ADDRESS}[^\s>]{{0,80}} *>"
_NAME_AND_VERB = r"(?: [a-z]+)? [A-Z]\w+(?: \w+){0,3}"
_SENDER = re.compile(
    rf"{_DATE}{_IN_SENTENCE}{{0,80}}\n?{_BRACKETED_ADDRESS}[^:.!?]{{0,25}}{_COLON}"
    rf"|{_MOMENT},?{_NAME_AND_VERB} ?{_COLON}(?= *\n)"
)
_SIGN_OF_MAIL = re.compile(f"{_DATE}|{_TIME}|{_ADDRESS}")
_NAME_AFTER_COMMA = re.compile(rf",(?: [A-Z][a-z]+){{1,3}} [a-z]+ ?{_COLON}")
"""A weaker sign, which counts only above whole sentences."""

# From, Sent, To and Subject. Unlike a form's fields they start with an address or a moment, and
# stand under a rule such as "-----Original Message-----" or above a body.
_LABEL = rf"[ *]{{0,3}}[^\W\d][^\d\n:\uff1a.,!?]{{0,24}}{_COLON}(?!//)"
_FIELD = rf"(?:{_LABEL}.*\n)"
_ADDRESS_FIELD = rf"(?:{_LABEL}.{{0,120}}{_ADDRESS})"
_DATE_FIELD = rf"(?:{_LABEL}.{{0,40}}{_DATE})"
_MOMENT_FIELD = rf"(?:{_LABEL}.{{0,40}}{_MOMENT})"
_RULE = r"(?<![-_])(?:-{2,} ?[^\W\d][^-\n]{3,40}-{2,}|[-_]{8,})"
_HEADER = re.compile(
    rf"{_RULE}\s*(?:{_ADDRESS_FIELD}|{_LABEL}.{{0,80}}\s{_MOMENT_FIELD})"
    rf"|^(?={_ADDRESS_FIELD}){_FIELD}{{1,3}}(?={_DATE_FIELD}|{_ADDRESS_FIELD}){_FIELD}{{2}}\s*\S"
    rf"|^{_FIELD}(?={_MOMENT_FIELD}){_FIELD}{{3}}\s*\S",
    re.MULTILINE,
)

_MARKED_LINES = re.compile(r"^ *>(?![=:.<_]| ?[$€£¥]?\d).*\n?(?: *>.*\n?)*", re.MULTILINE)
"""Neither ">5 hours" nor a face starts them."""
_MARK_BELOW = re.compile(r" *\n\s*>")
_LINE_WITH_COLON = re.compile(rf"^.{{0,{LONGEST_ATTRIBUTION}}}{_COLON}\s*\Z", re.MULTILINE)
_SENTENCE_MARKS = tuple(".!?。\uff01\uff1f")


def find_quoted_mail(text: str) -> list[Offsets]:
    """The parts of a text that quote earlier mail. A text that has no other words has none."""
    text = _MAIL_MARKUP.sub(_plain_markup, unescape_breaks(text))
    first_letter = next((i for i, x in enumerate(text) if x.isalpha()), 0)
    end = min((x for x in _unmarked_starts(text) if x > first_letter), default=len(text))
    quoted = [*_marked_quotes(text[:end]), (end, len(text))]
    starts, ends = zip(*quoted, strict=True)
    reply = "".join(text[a:b] for a, b in zip([0, *ends], starts, strict=False))
    return [(a, b) for a, b in quoted if a < b] if any(map(str.isalpha, reply)) else []


def _plain_markup(match: re.Match[str]) -> str:
    return _IN_PLAIN[str(match.lastgroup)].rjust(len(match[0]))


def _unmarked_starts(text: str) -> Iterator[int]:
    """Where mails start whose lines aren't marked. Such a mail runs to the end of the text."""
    yield from (header.start() for header in _HEADER.finditer(text))
    for sender in _SENDER.finditer(text):
        if not _MARK_BELOW.match(text, sender.end()):
            yield _sentence_start(text, sender.start())


def _marked_quotes(text: str) -> list[Offsets]:
    """The lines that ">" marks, and their attributions. It may also be a list's bullet."""
    quotes, is_mail, end = [], False, 0
    for block in _MARKED_LINES.finditer(text):
        heading = _LINE_WITH_COLON.search(text, end, block.start())
        start = _attribution_start(text, heading, block[0]) if heading else None
        is_mail |= start is not None or not _is_list(block[0], bool(heading))
        quotes.append((block.start() if start is None else max(start, end), block.end()))
        end = block.end()
    return quotes if is_mail else []


def _attribution_start(text: str, heading: re.Match[str], block: str) -> int | None:
    """None if the line above a quote is no attribution. A long one starts a line earlier."""
    senders = _SENDER.finditer(text, max(heading.start() - LONGEST_ATTRIBUTION, 0), heading.end())
    sign = next((x for x in senders if x.end() > heading.start()), None)
    sign = sign or _SIGN_OF_MAIL.search(text, *heading.span())
    if not sign and block.rstrip().endswith(_SENTENCE_MARKS):
        sign = _NAME_AFTER_COMMA.search(text, *heading.span())
    return _sentence_start(text, sign.start()) if sign else None


def _sentence_start(text: str, position: int) -> int:
    sentence = _LAST_SENTENCE.search(text, max(position - BEFORE_DATE, 0), position)
    return sentence.start() if sentence else position


def _is_list(block: str, has_heading: bool) -> bool:
    """A list has a heading, or several items that are no sentences, and none of mail's layout."""
    lines = [line.strip()[1:].strip() for line in block.strip().split("\n")]
    has_greeting = lines[0].endswith(",")
    if has_greeting or any(not line or line.startswith(">") for line in lines):
        return False
    has_sentences = any(line.endswith(_SENTENCE_MARKS) for line in lines)
    return has_heading or (len(lines) > 1 and not has_sentences)
