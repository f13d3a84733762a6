"""Time each tier and its baseline, from raw text to finished mentions, and rewrite docs/speed.md.

    python scripts/benchmarks/benchmark_speed.py [MORE_MODELS]...

Each contender has a process of its own, for its peak memory. They take turns, so that a slow spell
of the machine is shared, and the median counts. No cache of answers is used.
"""

import json
import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import speed_page
import torch
import typer
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

import spectral_absa as absa
from spectral_absa.runtimes import hardware
from spectral_absa.sharing.int8 import agreement

ENCODER = "FacebookAI/roberta-base"
DATA = {"aspects": "semeval14-restaurants", "triplets": "aste-v2-14res"}
BATCH = 32
BF16 = ["torch-bf16"] if hardware.has_bfloat16() else []
TIERS = {"": ["torch", *BF16, "onnx", "onnx-int8"], "-fast": ["torch", "onnx-int8"]}


class Contender(NamedTuple):
    task: str
    model: str
    backend: str


@cache
def read_records(task: str) -> list[Any]:
    return [record for record in absa.read_dataset(DATA[task], "test") if record["mentions"]]


@cache
def prepare(contender: Contender) -> Callable[[list[Any]], Any]:
    task, name, backend = contender
    if name != speed_page.BASELINE:
        kinds = {"implicit": False, "implied_opinions": False}  # the data labels neither
        pipeline = absa.load(name, device="cpu", backend=backend, **kinds)
        pipeline.config.style = "aste" if "aste" in (pipeline.config.styles or []) else None
        return pipeline
    kind = AutoModelForSequenceClassification if task == "aspects" else AutoModel
    model = kind.from_pretrained(ENCODER, num_labels=3)
    return partial(run_baseline, task, model, AutoTokenizer.from_pretrained(ENCODER))


@torch.inference_mode()
def run_baseline(task: str, model: Any, tokenizer: Any, records: list[Any]) -> None:
    """A pass for each (sentence, aspect) pair, or the bare encoder, in batches sorted by length."""
    if task == "aspects":
        texts = [(r["text"], m["aspect"]["text"]) for r in records for m in r["mentions"]]
    else:
        texts = [record["text"] for record in records]
    rows = sorted(tokenizer(texts)["input_ids"], key=len)
    for start in range(0, len(rows), BATCH):
        model(**tokenizer.pad({"input_ids": rows[start : start + BATCH]}, return_tensors="pt"))


def warm_up(contender: Contender) -> None:
    prepare(contender)(read_records(contender.task)[:BATCH])


def time_once(contender: Contender) -> tuple[float, Any, float]:
    """The seconds, the answers, and the process's peak memory in GB."""
    run, records = prepare(contender), read_records(contender.task)
    start = time.perf_counter()
    answers = run(records)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, answers, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure(contenders: list[Contender], repeats: int) -> list[dict[str, Any]]:
    new_process = partial(ProcessPoolExecutor, 1, multiprocessing.get_context("spawn"))
    with new_process() as builder:  # first use takes memory that later runs don't
        for contender in contenders:
            builder.submit(warm_up, contender).result()
    with ExitStack() as stack:
        processes = {contender: stack.enter_context(new_process()) for contender in contenders}
        for contender, process in processes.items():
            process.submit(warm_up, contender).result()
        rounds = [
            {c: process.submit(time_once, c).result() for c, process in processes.items()}
            for _ in range(repeats)
        ]

    rows = []
    for contender in contenders:
        task, (_, answers, peak) = contender.task, rounds[-1][contender]
        gold = [record["mentions"] for record in read_records(task)]
        count = sum(map(len, gold)) if task == "aspects" else len(gold)
        seconds = [round(results[contender][0], 2) for results in rounds]
        row = contender._asdict() | {"model": Path(contender.model).name, "seconds": seconds}
        row |= {"per_second": round(count / statistics.median(seconds), 1), "gb": round(peak, 2)}
        row |= {"sentences": len(gold), "hardware": hardware.describe()}
        row |= {"cores": torch.get_num_threads()}
        if answers:
            large = rounds[-1][Contender(task, task, "torch")][1]
            row["quality"] = round(100 * agreement(answers, gold), 2)
            row["same"] = round(100 * agreement(answers, large), 2)
        rows.append(row)
    return rows


def main(
    more_models: Annotated[list[str] | None, typer.Argument()] = None,
    repeats: int = 3,
    page: Path = Path(__file__).parents[2] / "docs/speed.md",
) -> None:
    tasks = {name: absa.load_model(name)[0].config.task for name in more_models or []}
    rows = []
    for task in DATA:
        ours = [
            Contender(task, task + tier, x) for tier, backends in TIERS.items() for x in backends
        ]
        ours += [
            Contender(task, name, x) for name in tasks if tasks[name] == task for x in TIERS[""]
        ]
        rows += measure([Contender(task, speed_page.BASELINE, "torch"), *ours], repeats)
    page.with_suffix(".json").write_text(json.dumps(rows, indent=1) + "\n")
    speed_page.write(rows, page)


if __name__ == "__main__":
    typer.run(main)
