"""The model "auto": each text goes to the English model or to the multilingual one."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .data.language import language_of
from .errors import ModelError
from .pipelines.analyzer import Analyzer
from .text.own_words import own_words, without_copies
from .text.translations import find_original

RETRY = 300
"""Seconds before a failed download is tried again. Each try may wait long for the network."""


@dataclass(kw_only=True)
class LanguageRouter(Analyzer):
    """An English model that passes other languages on. Its records have a `language`.

    Attributes:
        languages: As in `ModelOptions`.
    """

    open_other: Callable[[], Analyzer]
    languages: Mapping[str, int] | None = None
    _other: Analyzer | None = field(default=None, init=False)
    _failure: str = field(default="", init=False)
    _next_try: float = field(default=0, init=False)

    def other(self) -> Analyzer:
        """The multilingual model, opened when a text first needs it."""
        if self._other is None and time.time() >= self._next_try:
            try:
                self._other = self.open_other()
            except ModelError as error:
                self._failure, self._next_try = str(error), time.time() + RETRY
        if self._other is None:
            raise ModelError(self._failure)
        return self._other

    def analyze(
        self, items: list[Any], aspects: Any, keep_going: bool, cache: Any, batch_size: int | None
    ) -> list[dict[str, Any]]:
        """A record for each input, in order."""
        texts = [text if isinstance(text, str) else "" for text in map(_given_text, items)]
        # Of a translated review, a model that finds aspects reads only the translation.
        parts_read = map(own_words if self.processor.finds_aspects else without_copies, texts)
        codes = [language_of(part, self.languages) for part in parts_read]
        english = [item for item, code in zip(items, codes, strict=True) if code == "en"]
        others = [item for item, code in zip(items, codes, strict=True) if code != "en"]
        ours = iter(super().analyze(english, aspects, keep_going, cache, batch_size))
        theirs = iter(others and self._analyze_others(others, aspects, keep_going, batch_size))
        return [
            next(ours if code == "en" else theirs) | {"language": _written_in(text, code)}
            for text, code in zip(texts, codes, strict=True)
        ]

    def _analyze_others(
        self, items: list[Any], aspects: Any, keep_going: bool, batch_size: int | None
    ) -> list[dict[str, Any]]:
        try:
            other = self.other()
        except ModelError as error:
            cause = f"the text isn't in English, and needs another model: {error}"
            if not keep_going:
                raise ModelError(cause) from None
            return [{"text": _given_text(x), "mentions": [], "error": cause} for x in items]
        # A cache goes by token ids, which mean other words to the other model.
        return other.analyze(items, aspects, keep_going, None, batch_size)


def _given_text(item: Any) -> Any:
    return item.get("text") if isinstance(item, Mapping) else item


def _written_in(text: str, read_in: str) -> str | None:
    if not any(map(str.isalpha, text)):
        return None
    return language_of(text[slice(*original)]) if (original := find_original(text)) else read_in
