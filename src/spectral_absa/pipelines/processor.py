"""What a task does before and after its model runs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ..text.inputs import Arrays, Features
from ..text.questions import Question
from ..text.sentences import Offsets
from .batching import Prediction


@dataclass
class Document:
    """One text, cut into passages.

    Attributes:
        passages: Each one's model input, and what `postprocess` needs to know about it.
        aspects: The characters that the answer should be about, if not all.
        question: What the text answers, if the model reads that.
        error: Why the text can't be analysed.
    """

    text: Any
    passages: list[tuple[Features, Any]] = field(default_factory=list)
    aspects: list[Offsets] | None = None
    question: Question = None
    error: str | None = None


class Processor(ABC):
    """Turns an input into model inputs, and the model's logits into a record."""

    finds_aspects: ClassVar[bool]
    """False if the model must be told the aspects."""

    def __init__(self, tokenizer: Any, config: Any) -> None:
        self.tokenizer, self.config = tokenizer, config

    @abstractmethod
    def preprocess(self, item: Any, aspects: Any) -> Document:
        """Make a model input of each passage. A faulty item raises `ValueError`."""

    @abstractmethod
    def decode(self, batch: Arrays) -> list[Prediction]:
        """A prediction for each row of a batch that holds both the inputs and the logits."""

    @abstractmethod
    def postprocess(self, document: Document, predictions: list[Prediction]) -> dict[str, Any]:
        """The record of a document, given a prediction for each of its passages."""


def text_of(item: Any) -> str:
    """The text of an input: a string, or a record with `text`."""
    if isinstance(item, Mapping) and "text" not in item:
        raise ValueError(f"an input has no 'text'; its keys are {list(item)}")
    text = item["text"] if isinstance(item, Mapping) else item
    if not isinstance(text, str):
        raise ValueError(f"a text must be a string, not {text!r:.60}")
    return text


def question_of(item: Any) -> Question:
    """The `question` of an input, if it has one. A question's number, or an empty cell, is none."""
    question = item.get("question") if isinstance(item, Mapping) else None
    match question:
        case str():
            return question
        case None | int() | float():
            return None
        case [*parts] if all(_is_part(part) for part in parts):
            return sorted(parts, key=lambda part: part[0])
    raise ValueError(f"a question must be a string, not {question!r:.60}")


def _is_part(part: Any) -> bool:
    match part:
        case [int(), str() | None]:
            return True
    return False
