"""A model that runs on its cached graph alone, with neither torch nor transformers imported."""

import json
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tokenizers import Tokenizer

from ..models.aspect_reader import AspectReader
from ..models.batching import Answer
from ..models.inputs import Arrays
from ..models.lookups import Lookups
from ..models.reader import Reader
from ..models.triplet_reader import TripletReader
from .onnx_graphs import SETTINGS, TOKENIZER, cached_graph
from .runner import Runner
from .threads import wanted_threads


class GraphConfig(SimpleNamespace, Lookups):
    """A config's fields, as they were stored beside the graph."""


class GraphTokenizer:
    """As much of a transformers tokenizer as `cut_passages` calls."""

    def __init__(self, file: Path, pad_token_id: int | None) -> None:
        self.core, self.pad_token_id = Tokenizer.from_file(str(file)), pad_token_id
        self.core.no_padding()
        self.core.no_truncation()
        self.core.encode_special_tokens = True

    def __len__(self) -> int:
        return self.core.get_vocab_size()

    def __call__(self, text: str, **options: Any) -> dict[str, Any]:
        """The ids, their offsets, and which are special."""
        encoded = self.core.encode(text)
        return {
            "input_ids": encoded.ids,
            "offset_mapping": encoded.offsets,
            "special_tokens_mask": encoded.special_tokens_mask,
        }


class GraphReader(Reader):
    """Gives the records that a pipeline with the same backend does."""

    def __init__(self, checkpoint: Path, graph: Path, config: GraphConfig, **filters: Any) -> None:
        self._checkpoint, self._config = checkpoint, config
        self.tokenizer = GraphTokenizer(graph.with_name(TOKENIZER), config.pad_token_id)
        self.runtime = Runner(graph, wanted_threads())
        self._postprocess_params = self._sanitize_parameters(**filters)[2]

    @property
    def config(self) -> GraphConfig:
        """The model's settings."""
        return self._config

    @property
    def checkpoint(self) -> Path:
        """The model's folder."""
        return self._checkpoint

    def _answer_batches(self, batches: Iterable[Arrays]) -> Iterable[Answer]:
        return self.runtime(self.interpret, batches)


class GraphExtractor(TripletReader, GraphReader):
    """For a pair-table model."""


class GraphClassifier(AspectReader, GraphReader):
    """For a spectral classifier."""


def open_reader(checkpoint: Path, backend: str, style: str | None, **filters: Any) -> GraphReader:
    """The reader of the model in a folder. Building its graph, the first time, takes torch."""
    graph = cached_graph(checkpoint, backend, whole=True)
    config = GraphConfig(**json.loads(graph.with_name(SETTINGS).read_text("utf-8")))
    config.id2label = {int(index): label for index, label in config.id2label.items()}
    config.style = style or config.style
    config.style_index()
    reader = GraphClassifier if config.task == "aspects" else GraphExtractor
    return reader(checkpoint, graph, config, **filters)
