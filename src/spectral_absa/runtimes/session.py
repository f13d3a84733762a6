"""Running an ONNX graph on the CPU."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from ..models.inputs import Batch

ROUND = 16
"""Batches for each thread whose results are held at once."""


class Session:
    """A graph with as many threads as torch has. Serves as a pipeline's `runtime`.

    Threads that share a batch wait for each other after every operator. So when there are batches
    enough, each thread takes whole ones.
    """

    def __init__(self, graph: Path) -> None:
        self.threads = torch.get_num_threads()
        self.open = cache(partial(_open, graph))

    def __call__(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Each batch, with the classifier's `logits` or the pair table's `encoder_states` added."""
        batches = iter(batches)
        while group := list(islice(batches, ROUND * self.threads)):
            workers = self.threads if len(group) >= 2 * self.threads else 1
            with ThreadPoolExecutor(workers) as pool:
                done = list(pool.map(partial(_run, self.open(self.threads // workers)), group))
            yield from done  # torch goes on only when the cores are free


def _open(graph: Path, threads: int) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library loads
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.force_spinning_stop", "1")  # torch runs next
    return onnxruntime.InferenceSession(
        graph,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two steps that it joins
    )


def _run(session: Any, batch: Batch) -> Batch:
    [output] = session.run(None, {x.name: batch[x.name].numpy() for x in session.get_inputs()})
    name = "logits" if "aspect_spans" in batch else "encoder_states"
    return batch | {name: torch.from_numpy(output)}
