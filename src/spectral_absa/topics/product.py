"""What is reviewed: its words make no topic, and a remark on it as a whole no key point."""

import re
from collections import Counter

import numpy as np

from .encoder import Encoded, encode
from .statements import VAGUE, Statements

BRAND_SHARE, PRODUCT_SHARE = 0.03, 0.16
"""Of all aspects, that a brand and a noun need to be taken for the product."""
ENOUGH_ENGLISH = 0.3
"""With this share of English statements, a file counts as English."""
LONGEST_REMARK = 50
"""Characters."""


def product_pattern(statements: Statements) -> re.Pattern[str] | None:
    """Finds the words for what is reviewed: a common brand, or a noun far commoner than any other.

    "The lounge is poor" is specific in a hotel's reviews, and vague in those of lounges.
    """
    counts = Counter(filter(None, statements.aspect_names))
    common = [x for x in sorted(counts) if counts[x] >= max(10, BRAND_SHARE * counts.total())]
    in_english = is_in_english(statements)
    named = encode(common, not in_english).named
    usage = use_as_nouns(statements, in_english)
    names = {x for x, logit in zip(common, named, strict=True) if logit > 0 or usage[x] < 0}
    first, second, *_ = [*(x for x, _ in counts.most_common() if x not in names), "", ""]
    if counts[first] >= max(30, PRODUCT_SHARE * counts.total(), 1.75 * counts[second]):
        names.add(first)
    pairs = zip(statements.aspects, statements.aspect_names, strict=True)
    spellings = sorted({re.escape(aspect.lower()) for aspect, name in pairs if name in names})
    return re.compile(rf"\b(?:{'|'.join(spellings)})\b", re.IGNORECASE) if names else None


def find_overall_remarks(statements: Statements, product: re.Pattern[str] | None) -> np.ndarray:
    """The rows that seem specific only because they name the product."""
    texts = enumerate(statements.texts if product else [])
    short = (
        row for row, text in texts if len(text) <= LONGEST_REMARK and not statements.vague[row]
    )
    rows = np.array([x for x in short if product and product.search(statements.texts[x])], int)
    return rows[without_product(statements, rows, product).vague > VAGUE]


def without_product(
    statements: Statements, rows: np.ndarray, product: re.Pattern[str] | None
) -> Encoded:
    """Some statements, encoded with the product's words left out."""
    if not product:
        return statements.encoded[rows]
    bare = [product.sub("", statements.texts[row]) for row in rows]
    return statements.encode(bare, statements.foreign[rows].tolist())


def is_in_english(statements: Statements) -> bool:
    """Whether enough of them are for topics to get English names."""
    return (~statements.foreign).sum() >= ENOUGH_ENGLISH * len(statements)


def use_as_nouns(statements: Statements, in_english: bool) -> Counter[str]:
    """How often each aspect is used. Capitals within an English clause count against that."""
    counts: Counter[str] = Counter()
    said = zip(statements.aspects, statements.aspect_names, statements.rows, strict=True)
    for aspect, name, row in said:
        if not in_english:
            counts[name] += 1
        elif not statements.foreign[row]:
            is_first = statements.texts[row].startswith(aspect) and aspect == aspect.capitalize()
            counts[name] += 1 if aspect.islower() or is_first else -1
    return counts
