"""The model "auto": each text goes to the English model or to the multilingual one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .data.language import language_of
from .pipelines.analyzer import Analyzer
from .text.translations import find_original, without_original


@dataclass(kw_only=True)
class LanguageRouter(Analyzer):
    """An English model that passes other languages on. Its records have a `language`."""

    open_other: Callable[[], Analyzer]

    @cached_property
    def other(self) -> Analyzer:
        """The multilingual model, opened when a text first needs it."""
        return self.open_other()

    def analyze(
        self, items: list[Any], aspects: Any, keep_going: bool, cache: Any, batch_size: int | None
    ) -> list[dict[str, Any]]:
        """A record for each input, in order."""
        given = [item.get("text") if isinstance(item, Mapping) else item for item in items]
        texts = [text if isinstance(text, str) else "" for text in given]
        # Of a translated review, a model that finds aspects reads only the translation.
        parts_read = map(without_original, texts) if self.processor.finds_aspects else texts
        codes = [language_of(part.strip()) for part in parts_read]
        english = [item for item, code in zip(items, codes, strict=True) if code == "en"]
        others = [item for item, code in zip(items, codes, strict=True) if code != "en"]
        ours = iter(super().analyze(english, aspects, keep_going, cache, batch_size))
        # A cache goes by token ids, which mean other words to the other model.
        theirs: Iterator[Any] = iter(
            others and self.other.analyze(others, aspects, keep_going, None, batch_size)
        )
        return [
            next(ours if code == "en" else theirs) | {"language": _written_in(text, code)}
            for text, code in zip(texts, codes, strict=True)
        ]


def _written_in(text: str, read_in: str) -> str | None:
    if not any(map(str.isalpha, text)):
        return None
    return language_of(text[slice(*original)]) if (original := find_original(text)) else read_in
