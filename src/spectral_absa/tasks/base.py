"""What every task's module has, and what they share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from ..data.records import Record
from ..decoding.tagging import NO_SPAN
from ..models.configuration import AbsaConfig
from ..text.inputs import Features
from ..text.sentences import Offsets
from ..text.spans import Span


class Defaults(NamedTuple):
    """How a new model trains unless told otherwise."""

    batch_size: int
    fewest_epochs: int
    head_learning_rate: float
    best_by: str
    """The score that chooses the epoch."""
    student: Mapping[str, Any] = MappingProxyType({})
    """The settings of a new student."""
    from_teacher: tuple[str, ...] = ()
    """The settings that a student takes from its teacher."""


class Outcome(NamedTuple):
    """A predicted mention, and the gold sentiments of its terms: none, if those are wrong."""

    mention: dict[str, Any]
    gold: set[str]

    @property
    def is_right(self) -> bool:
        """Whether terms and sentiment are those of a gold mention."""
        return self.mention["sentiment"] in self.gold


class Task(Protocol):
    """A module of this package that is named as a config's `task`."""

    CONFIG: Any
    MODEL: Any
    """Its `from_encoder` starts a new one."""
    SETTINGS: dict[str, Any]
    """Of the config, that make a model one for this task."""
    TERMS: tuple[str, ...]
    """The spans that make a mention right."""
    UNSCORED: frozenset[str]
    """Labels in the data that a new model doesn't learn."""
    OTHER_OUTPUTS: int
    """Rows of the output layer that come before the labels'."""
    DEFAULTS: Defaults

    def encode(
        self, records: list[Record], tokenizer: Any, config: Any, lost: Counter[str]
    ) -> Iterator[Features]:
        """Labelled model inputs. Counts in `lost`, by cause, the labels that they can't hold."""

    def score(self, found: list[Any], gold: list[Record], config: Any) -> dict[str, float]:
        """The benchmarks' scores of a pipeline's records."""

    def fit_calibration(self, outcomes: Sequence[Outcome], config: Any) -> Any:
        """A value for the config's `calibration_field`. No outcomes give the neutral one."""

    def compute_metrics(self, outputs: Any) -> dict[str, float]:
        """The same scores from the model's outputs, for a `Trainer`."""


def label_index(sentiment: str, config: AbsaConfig) -> int:
    """A label's place among the model's, in any letter case."""
    labels = [label.casefold() for label in config.labels]
    if sentiment.casefold() not in labels:
        raise ValueError(f"the sentiment {sentiment!r} is not among the model's: {config.labels}")
    return labels.index(sentiment.casefold())


def offsets(span: Span | None) -> Offsets:
    """A span's start and end, or `NO_SPAN`."""
    return (span["start"], span["end"]) if span else NO_SPAN


def style_of(record: Record, config: AbsaConfig) -> Features:
    """The input that tells a model with styles which one a record's labels follow."""
    if not config.styles:
        return {}
    return {"style_ids": config.style_index(record.get("label_style"))}
