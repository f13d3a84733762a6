"""Which language a text is in. Where it is too short to tell, that is English."""

import py3langid
import simplemma

from ..text.translations import without_original

CLEAR_LEAD, SLIGHT_LEAD = 12, 2
"""In log-probability, of another language over English. "Great pizza" could be Italian."""
SAMPLE, GLANCE = 1000, 250
"""The characters that are looked at: to choose a model, and to tell English from the rest."""


def language_of(text: str) -> str:
    """The ISO 639 code. A slight lead counts if most of the words aren't English ones."""
    language, lead = _guess(text)
    if SLIGHT_LEAD < lead <= CLEAR_LEAD:
        return language if simplemma.in_target_language(text[:SAMPLE], "en") < 0.5 else "en"
    return language if lead > CLEAR_LEAD else "en"


def looks_foreign(text: str) -> bool:
    """Whether the part of a text that a model reads is clearly not in English."""
    return _guess(without_original(text).strip()[:GLANCE])[1] > CLEAR_LEAD


def _guess(text: str) -> tuple[str, float]:
    ranking = py3langid.rank(text[:SAMPLE].lower().encode(errors="replace").decode())
    language, score = ranking[0]
    return language, score - dict(ranking)["en"]
