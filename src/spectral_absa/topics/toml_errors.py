"""What to do about a topics file that isn't valid TOML."""

import re
from collections.abc import Sequence

_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_ADVICE = [
    ("Invalid", r"(^|[=\[,])\s*[\u2018-\u201e«»]", 'use straight quotes, as in "Late bags"'),
    ("Invalid|Expected", r'^[^"]*\xa0', "there is a no-break space here; type a plain one"),
    ("Cannot declare", "", "this heading stands twice; move what is under one to the other"),
    ("Cannot overwrite", "", "this was given already; keep one, or put a heading above it"),
    ("Invalid value|Unclosed array", r"^\[", "the list above this heading lacks its closing ]"),
    ("Expected ']", r"^[^\]]*$", "the heading lacks its closing ]"),
    ("Invalid initial", r"^\[\s*\]", "the heading lacks a name, as in [Price]"),
    ("Expected ']|Invalid initial", r"^\[", 'a name with spaces or signs needs quotes: ["A & B"]'),
    ("Expected newline", r"^\[", "a heading stands alone, and a remark after it starts with #"),
    ("Expected newline", "", r'write a quote in a text as \", and several texts as ["One", "Two"]'),
    ("Illegal character '.n'|Unterminated|Expected \"'|Found invalid", "", "a quote isn't closed"),
    ("Unescaped|Invalid hex", "", "a backslash in a text must be doubled"),
    ("Unclosed array", "", 'a list needs commas between its texts and a closing ]: ["One", "Two"]'),
    ("Invalid value.*end of doc", r'["\[],?$', "the list lacks its closing ]"),
    ("Invalid value", "", 'a text needs quotes around it, as in "Late bags"'),
    ("Expected '='|Invalid statement", r'^["\]]', 'examples go in one list: examples = ["One"]'),
    ("Expected '='|Invalid statement", "", 'write a topic as [Price], a field as description = ""'),
]
"""How tomllib's message starts, what is in the line, and the advice. The first to fit wins."""


def explain(error: Exception, lines: Sequence[str]) -> str:
    """The line at which tomllib stopped, and how to put it right."""
    if not (place := _PLACE.fullmatch(str(error))):
        return str(error)
    cause, given = place[1], place[2]
    last = max(number for number, line in enumerate(lines, start=1) if line.strip())
    number = min(int(given or last), last)
    line = lines[number - 1].strip(" \t")
    fitting = (
        fix for said, seen, fix in _ADVICE if re.match(said, str(error)) and re.search(seen, line)
    )
    return f"in line {number}, {line[:60]!r}: {next(fitting, cause)}"
