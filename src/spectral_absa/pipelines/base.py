"""An `Analyzer` behind the interface of a transformers pipeline."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, ClassVar

from transformers import Pipeline

from .analyzer import Analyzer, Filters
from .aspects import AspectProcessor
from .processor import Processor
from .torch_runtime import TorchRuntime
from .triplets import TripletProcessor


class AbsaPipeline(Pipeline):
    """Leaves the work to its `analyzer`, which batches the sentences of many texts together."""

    processor_class: ClassVar[type[Processor]]

    _load_tokenizer = True
    _load_processor = _load_image_processor = False
    _load_video_processor = _load_feature_extractor = False

    def __init__(self, model: Any, tokenizer: Any, **kwargs: Any) -> None:
        is_placed = model.device.type != "cpu" and not hasattr(model, "hf_device_map")
        if is_placed and kwargs.get("device") is None:  # transformers would take the first GPU
            kwargs["device"] = model.device
        super().__init__(model, tokenizer, **{"task": model.config.pipeline_tag, **kwargs})
        self.analyzer = Analyzer(
            self.processor_class(tokenizer, model.config),
            TorchRuntime(model),
            Path(model.name_or_path),
            Filters(**self._postprocess_params),
            batch_size=self._batch_size,
        )

    @property
    def config(self) -> Any:
        """The model's settings."""
        return self.model.config

    @property
    def topics(self) -> Any:
        """The `Topics` that mentions are matched to, if any."""
        return self.analyzer.topics

    @topics.setter
    def topics(self, topics: Any) -> None:
        self.analyzer.topics = topics

    def __call__(self, inputs: Any, *args: Any, **options: Any) -> Any:
        """The mentions in one input, or in each of many."""
        return self.analyzer(inputs, *args, **options)

    def records(self, inputs: Iterable[Any], **options: Any) -> Iterator[dict[str, Any]]:
        """A whole record for each input, as `Analyzer.records` gives."""
        return self.analyzer.records(inputs, **options)

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict, dict, dict]:
        names = (x.name for x in fields(Filters))
        return {}, {}, {name: kwargs[name] for name in names if kwargs.get(name) is not None}

    def _forward(self, item: Any, **kwargs: Any) -> Any:
        return item

    preprocess = postprocess = _forward  # `Pipeline` demands these, but `__call__` needs none


class AspectSentimentPipeline(AbsaPipeline):
    """Takes `{"text": ..., "aspects": ["pizza", {"start": 28, "end": 34}]}`.

    Or a text, with `aspects=[...]` in the call. A string stands for each of its occurrences as
    whole words, in any letter case. A record with `mentions` in place of `aspects` has the aspects
    of those classified.
    """

    processor_class = AspectProcessor


class TripletExtractionPipeline(AbsaPipeline):
    """Takes a text, or a record with `text`, and finds what it says about what.

    With `aspects=[...]` in the call, it gives only what is said about those. With
    `question="..."`, or a record's own `question`, it reads the text as an answer to that.
    """

    processor_class = TripletProcessor
