"""The names that a discovered topic may get, and how well each fits some statements."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from .encoder import encode
from .files import read_topics, ready_files
from .product import is_in_english, product_pattern, use_as_nouns
from .statements import Statements

MOST_ASPECTS = 250
LONGEST = 2
"""Words."""
USAGE, SECOND_WORD = 0.1, 0.04
"""As cosines: the gain for a name that the statements use, and the loss for a longer one."""


class Names:
    """The commonest aspects, and the names in the ready sets.

    The product itself is no topic, and neither is a person or a brand.

    Attributes:
        texts: In lower case.
        vectors: (names, size) Their subjects.
    """

    def __init__(self, statements: Statements) -> None:
        self.statements, product = statements, product_pattern(statements)
        in_english = is_in_english(statements)
        usage = use_as_nouns(statements, in_english)
        names = sorted(filter(_is_plain, +usage), key=lambda name: (-usage[name], name))
        ready = (topic for file in ready_files().values() for topic in read_topics(file)[0])
        names = names[:MOST_ASPECTS] + [topic.name.lower() for topic in ready if in_english]
        names = [x for x in dict.fromkeys(names) if not (product and product.search(x))]
        encoded = encode(names, not in_english, statements.encoder)
        allowed = np.flatnonzero((encoded.vague < 0) & (encoded.named < 0))
        self.texts, self.vectors = [names[i] for i in allowed], encoded[allowed].subjects

    def bonus(self, groups: Sequence[np.ndarray]) -> np.ndarray:
        """(groups, names) What speaks for a name beside its meaning, for groups of rows."""
        shares = []
        for rows in groups:
            mentions = np.flatnonzero(np.isin(self.statements.rows, rows))
            aspects = [self.statements.aspect_names[mention] for mention in mentions]
            said = Counter(name for aspect in aspects for name in {aspect, *aspect.split()})
            shares.append([said[name] / len(aspects) for name in self.texts])
        return USAGE * np.sqrt(shares) - SECOND_WORD * np.array([x.count(" ") for x in self.texts])


def _is_plain(name: str) -> bool:
    has_only_words = all(character.isalpha() or character in " -/'" for character in name)
    return has_only_words and 0 < len(name.split()) <= LONGEST
