"""The model "auto": each text goes to the English model or to the multilingual one."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from .data.language import language_of
from .models import AspectSentimentPipeline, TripletExtractionPipeline
from .models.pipeline_base import PassagePipeline
from .models.translations import find_original, without_original


class Routed(PassagePipeline):
    """An English model's pipeline that passes other languages on. Records have a `language`.

    Attributes:
        open_other: Loads the multilingual pipeline, when a text first needs it.
    """

    open_other: Callable[[], PassagePipeline]

    @cached_property
    def other(self) -> PassagePipeline:
        """The multilingual pipeline."""
        return self.open_other()

    def answer_chunk(self, items: list[Any], cache: Any, **options: Any) -> list[dict[str, Any]]:
        """A record for each input, in order."""
        given = [item.get("text") if isinstance(item, Mapping) else item for item in items]
        texts = [text if isinstance(text, str) else "" for text in given]
        read = [language_of(self.part_read(text).strip()) for text in texts]
        english = [item for item, code in zip(items, read, strict=True) if code == "en"]
        others = [item for item, code in zip(items, read, strict=True) if code != "en"]
        ours = iter(super().answer_chunk(english, cache, **options))
        # A cache goes by token ids, which mean other words to the other model.
        theirs: Iterator[Any] = iter(others and self.other.answer_chunk(others, {}, **options))
        return [
            next(ours if code == "en" else theirs) | {"language": _written_in(text, code)}
            for text, code in zip(texts, read, strict=True)
        ]

    def part_read(self, text: str) -> str:
        """What the model reads of a text."""
        return text


class RoutedExtraction(Routed, TripletExtractionPipeline):
    """What `load("auto")` gives."""

    def part_read(self, text: str) -> str:
        """Of a translated review, the translation."""
        return without_original(text)


class RoutedClassification(Routed, AspectSentimentPipeline):
    """What `load("aspects-auto")` gives."""


def routed(english: PassagePipeline, open_other: Callable[[], PassagePipeline]) -> Routed:
    """The `english` pipeline, with another behind it."""
    finds = isinstance(english, TripletExtractionPipeline)
    pipeline = (RoutedExtraction if finds else RoutedClassification).like(english)
    pipeline.open_other = open_other
    return pipeline


def _written_in(text: str, read_in: str) -> str | None:
    if not any(map(str.isalpha, text)):
        return None
    return language_of(text[slice(*original)]) if (original := find_original(text)) else read_in
