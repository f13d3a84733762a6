"""A statement encoder in int8, on ONNX Runtime. Only its first use imports torch."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from ..cache import fingerprint
from ..pipelines.batching import by_length
from ..runtimes.hardware import usable_threads
from ..runtimes.onnx_cache import cached_export, graph_of
from ..runtimes.onnx_runtime import TOKENIZER, OnnxRuntime
from ..text.inputs import Arrays, pad_arrays

PROJECTION = "projection.npy"


class StatementEncoder:
    """Runs the `StatementNetwork` of a bundle.

    Attributes:
        projection: (size, size) The matrix of its `subject`, by which vectors are multiplied.
    """

    def __init__(self, bundle: Path) -> None:
        files = filter(None, [bundle, graph_of(bundle), Path(__file__).with_name("network.py")])
        owner = bundle.parent.name, bundle.stem
        file = cached_export("onnx-int8", owner, fingerprint(files), partial(_export, bundle))
        self.runtime = OnnxRuntime(file, usable_threads())
        self.tokenizer = Tokenizer.from_file(str(file.with_name(TOKENIZER)))
        self.projection = np.load(file.with_name(PROJECTION))

    def run(self, texts: list[str]) -> Iterator[tuple[list[int], Arrays]]:
        """For each batch, the indexes of its texts, and their `vectors` and `traits`."""
        rows = [x.ids for x in self.tokenizer.encode_batch_fast(texts)]
        groups = list(by_length(list(map(len, rows)), self.runtime.limits, sys.maxsize))
        batches = (pad_arrays([{"input_ids": rows[i]} for i in group], 0) for group in groups)
        return zip(groups, self.runtime.map(dict, batches), strict=True)


def _export(bundle: Path, file: Path) -> None:
    from .network import MOST_TOKENS, StatementNetwork

    network = StatementNetwork.unpack(bundle).requires_grad_(False)
    network.as_export().write(file, graph_of(bundle))
    np.save(file.with_name(PROJECTION), network.subject.weight.numpy().T)
    tokenizer = network.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    tokenizer.save(str(file.with_name(TOKENIZER)))
