"""A model over Ray Data: loaded once by each worker, and run on blocks of rows."""

import json
import logging
import math
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..data.records import OWN_KEYS
from ..data.tables.rows import free_name
from ..data.writers.parquet import SPAN, mentions_type
from ..errors import first_line, require_extra
from ..hub.bundled import ROUTES, bundled_names
from ..hub.locating import ModelName
from ..loading import ModelOptions
from ..pipelines.analyzer import CHUNK
from ..routing import LanguageRouter
from .local_ray import refuse_ray_client

logger = logging.getLogger(__name__)

ASKED = "aspects", "mentions", "question"
"""The columns that a model is given beside the text."""
PATIENCE = 900
"""Seconds to wait for a cluster that has no worker yet."""


def analyze_dataset(
    dataset: Any,
    model: ModelName = "auto",
    *,
    column: str = "text",
    workers: int | None = None,
    **options: Any,
) -> Any:
    """A Ray data set with the columns `mentions` and `error` added. It is lazy, like all of Ray's.

    Args:
        dataset: A `ray.data.Dataset`.
        model: A bundled name, a Hub id, or a folder that every machine has at the same path.
            "auto" chooses by each text's language, and adds the column `language`.
        column: Holds the text. A model that classifies aspects also reads the column `aspects`, and
            one that finds them the column `question`.
        workers: Processes of one thread. By default one for each CPU, or with `device="cuda"` GPU.
        **options: Fields of `ModelOptions`.
    """
    require_extra("ray", "analyze_dataset", "ray")
    refuse_ray_client()
    if column not in (columns := dataset.columns() or [column]):
        raise ValueError(f"the data set has no column {column!r}; it has {columns}")
    return _map(dataset, ColumnWorker, ModelOptions(model, **options), workers, column)


def records_on_ray(
    inputs: Iterable[Any], model: ModelOptions, workers: int | None
) -> Iterator[dict[str, Any]]:
    """What an analyzer's `records(inputs, keep_going=True)` gives, worked out by Ray's workers."""
    import ray.data

    lines = map(json.dumps, inputs)
    blocks: list[Any] = []
    while block := list(islice(lines, CHUNK)):
        blocks.append(ray.put(pa.table({"json": block})))
    if not blocks:
        return
    dataset = ray.data.from_arrow_refs(blocks)
    dataset.context.execution_options.preserve_order = True
    dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
    try:
        for row in _map(dataset, JsonWorker, model, workers).iter_rows():
            yield json.loads(row["json"])
    except ray.exceptions.RayError as error:
        last = str(error).strip().rpartition("\n")[2] or first_line(error)
        raise OSError(f"Ray's workers failed: {last:.200}") from error


class Worker:
    """One of Ray's processes, with its own copy of the model."""

    def __init__(self, model: ModelOptions, column: str = "") -> None:
        os.environ["OMP_NUM_THREADS"] = "1"
        self.analyzer, self.column = model.open(), column

    def answer(self, inputs: Iterable[Any]) -> list[dict[str, Any]]:
        """A record for each input, faulty ones included."""
        return list(self.analyzer.records(inputs, keep_going=True))


class JsonWorker(Worker):
    """JSON carries any input, also a faulty one that no Arrow column would hold."""

    def __call__(self, block: pa.Table) -> pa.Table:
        """A block of inputs to a block of their records."""
        records = self.answer(map(json.loads, block["json"].to_pylist()))
        return pa.table({"json": list(map(json.dumps, records))})


class ColumnWorker(Worker):
    """Adds columns of fixed types, so that blocks with nothing found are like the others."""

    def __call__(self, block: pa.Table) -> pa.Table:
        """The block, with the answers' columns."""
        config, names = self.analyzer.config, block.column_names
        rows = block.select([x for x in names if x in (self.column, *ASKED)])
        texts = ("" if text is None else text for text in block[self.column].to_pylist())
        records = self.answer(
            {**row, "text": text} for row, text in zip(rows.to_pylist(), texts, strict=True)
        )
        further = {"opinion_implied": pa.bool_()} if config.implied_opinions else {}
        further |= {"request": pa.bool_()} if config.requests else {}
        if topics := self.analyzer.topics:
            further |= dict.fromkeys(
                ["topic", "key_point"][: 1 + bool(topics.key_points)], pa.string()
            )
        labels = [] if self.analyzer.processor.finds_aspects else config.labels
        types = {"mentions": mentions_type(labels, further)}
        if config.task == "aesc":
            types["opinions"] = pa.list_(SPAN)
        types |= {"language": pa.string()} if isinstance(self.analyzer, LanguageRouter) else {}
        types |= {"error": pa.string()}
        block = block.rename_columns(
            [free_name(x, {*OWN_KEYS, *names}) if x in types else x for x in names]
        )
        for name, kind in types.items():
            block = block.append_column(name, pa.array([r.get(name) for r in records], kind))
        return block


def _map(
    dataset: Any, worker: type[Worker], model: ModelOptions, count: int | None, *arguments: Any
) -> Any:
    import ray.data

    model = replace(model, device=model.device or "cpu")
    kind = "GPU" if str(model.device).startswith("cuda") else "CPU"
    slots = _slots(kind, count or 1)
    count = slots if count is None else count
    if not 1 <= count <= slots:
        raise ValueError(f"Ray has {slots} {kind}s, which can't run {count} workers")
    # A mistake shows here, the cache fills once, and only this machine needs the topics' file.
    model = replace(model, topics=model.for_driver().open().topics)
    folder = Path(model.name).expanduser()
    if model.name not in (*bundled_names(), *ROUTES) and folder.is_dir():
        model = replace(model, name=folder.resolve())
    resources = {"num_gpus": 1} if kind == "GPU" else {"num_cpus": _cpu_share(count, slots)}
    return dataset.map_batches(
        worker,
        fn_constructor_args=(model, *arguments),
        batch_format="pyarrow",
        batch_size=CHUNK,
        compute=ray.data.ActorPoolStrategy(size=count),
        **resources,
    )


def _cpu_share(workers: int, cpus: int) -> float:
    """What each worker reserves. A task that reads or writes needs a whole CPU on one node.

    If as many CPUs stay free as there are nodes, some node has one, wherever the workers go.
    """
    import ray

    if workers < cpus:
        return 1
    nodes = sum(1 for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU"))
    return math.floor(1000 * max(0, cpus - nodes) / workers) / 1000  # Ray might round up


def _slots(kind: str, wanted: int) -> int:
    """The cluster's CPUs or GPUs. One that has scaled down to no CPU is asked for workers."""
    import ray
    from ray.autoscaler.sdk import request_resources

    if not ray.is_initialized() or ray.cluster_resources().get("CPU"):
        return int(ray.cluster_resources().get(kind, 0))
    logger.info("Waiting for the cluster to start %d workers", wanted)
    request_resources(bundles=[{kind: 1}] * wanted)
    try:
        deadline = time.monotonic() + PATIENCE
        while ray.cluster_resources().get(kind, 0) < wanted and time.monotonic() < deadline:
            time.sleep(1)
    finally:
        request_resources(bundles=[])  # so that it can scale down again
    return int(ray.cluster_resources().get(kind, 0))
