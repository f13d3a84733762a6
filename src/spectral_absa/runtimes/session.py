"""Running an ONNX graph on the CPU."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from ..errors import ModelError, first_line
from ..models.inputs import Batch

ROUND = 16
"""Batches for each thread whose results are held at once."""


class Session:
    """A graph with as many threads as torch has. Serves as a pipeline's `runtime`.

    Threads that share a batch wait for each other after every operator, and most of the pair
    table's are too small to share. So when there are batches enough, each thread takes whole ones.
    """

    def __init__(self, graph: Path) -> None:
        self.threads = torch.get_num_threads()
        self.open = cache(partial(_open, graph))

    def __call__(self, finish: Callable[[Batch], Any], batches: Iterable[Batch]) -> Iterator[Any]:
        """As `map`, after adding the classifier's `logits` or the pair table's `encoder_states`."""
        batches = iter(batches)
        while group := list(islice(batches, ROUND * self.threads)):
            if len(group) >= 2 * self.threads > 2:
                yield from _side_by_side(partial(_run, self.open(1), finish), group, self.threads)
            else:
                yield from map(partial(_run, self.open(self.threads), finish), group)


def output_name(batch: Batch) -> str:
    """What the graph's output is called in a batch."""
    return "logits" if "aspect_spans" in batch else "encoder_states"


def _side_by_side(work: Callable[[Batch], Any], batches: list[Batch], workers: int) -> list[Any]:
    threads = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(pool.map(work, batches))
    finally:
        torch.set_num_threads(threads)  # the workers also set the default for later threads


def _open(graph: Path, threads: int) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library loads
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.force_spinning_stop", "1")  # torch runs next
    try:
        return onnxruntime.InferenceSession(
            graph,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two steps that it joins
        )
    except Exception as error:  # the runtime has a class for each cause
        cause = f"the graph can't be opened ({first_line(error):.100}); delete {graph.parent}"
        raise ModelError(cause) from error


def _run(session: Any, finish: Callable[[Batch], Any], batch: Batch) -> Any:
    [output] = session.run(None, {x.name: batch[x.name].numpy() for x in session.get_inputs()})
    return finish(batch | {output_name(batch): torch.from_numpy(output)})
