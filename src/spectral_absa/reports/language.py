"""A guess at whether a text is in English, good enough to warn about a whole file."""

import py3langid

CLEAR_LEAD = 12
"""In log-probability, of another language over English. "Great pizza" could be Italian."""


def looks_foreign(text: str) -> bool:
    """Whether a text is clearly in another language."""
    scores = dict(py3langid.rank(text[:200].encode(errors="replace").decode()))
    return max(scores.values()) - scores["en"] > CLEAR_LEAD
