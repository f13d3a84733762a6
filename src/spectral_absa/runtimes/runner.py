"""Running an ONNX graph on the CPU, on arrays."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModelError, first_line

ROUND = 16
"""Batches for each thread whose results are held at once."""


class Runner:
    """A graph and its threads.

    Threads that share a batch wait for each other after every operator, and most of the pair
    table's are too small to share. So when there are batches enough, each thread takes whole ones.
    """

    def __init__(self, graph: Path, threads: int) -> None:
        self.threads = threads
        self.open = cache(partial(_open, graph))

    def __call__(self, finish: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        """As `map`, after adding the graph's outputs to each batch."""
        batches = iter(batches)
        while group := list(islice(batches, ROUND * self.threads)):
            apart = len(group) >= 2 * self.threads > 2
            work = partial(self._run, self.open(1 if apart else self.threads), finish)
            yield from self._side_by_side(work, group) if apart else map(work, group)

    def _run(self, session: Any, finish: Callable[[Any], Any], batch: Any) -> Any:
        values = session.run(
            None, {x.name: np.asarray(batch[x.name]) for x in session.get_inputs()}
        )
        names = (x.name for x in session.get_outputs())
        return finish(batch | self._outputs(dict(zip(names, values, strict=True))))

    def _outputs(self, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
        return arrays

    def _side_by_side(self, work: Callable[[Any], Any], batches: list[Any]) -> list[Any]:
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, batches))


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
