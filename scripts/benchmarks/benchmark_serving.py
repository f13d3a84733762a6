"""The server's rate against the pipeline's, and what a long text does to other clients' waits.

    python scripts/benchmarks/benchmark_serving.py [--model triplets-fast] [--clients 32]

A short request is one test sentence of ASTE-Data-V2 14res, and the long text is made of them too.
Each client keeps its connection, asks again as soon as it is answered, and shares the server's
cores.
"""

import json
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from typing import Any

import numpy as np
import psutil
import typer

import spectral_absa as absa
from spectral_absa.runtimes import hardware

PATIENCE = 1800
"""Seconds after which a request is given up."""


class Client(threading.local):
    """Each thread that calls it has a connection of its own."""

    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)

    def __call__(self, text: str) -> Any:
        body, kind = json.dumps({"inputs": text}).encode(), {"Content-Type": "application/json"}
        self.connection.request("POST", "/analyze", body, kind)
        response = self.connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"the server gave {response.status}: {response.read()}")
        return json.load(response)


@contextmanager
def started(model: str, backend: str) -> Iterator[tuple[Client, psutil.Process]]:
    options = ["--model", model, "--backend", backend, "--port", "0"]
    options += ["--request-timeout", str(PATIENCE)]
    command = [sys.executable, "-m", "spectral_absa", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(x[1] for line in server.stderr if (x := re.search(r"://\S+:(\d+)", line)))
            yield Client(int(port)), psutil.Process(server.pid)
        finally:
            server.terminate()


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def gist(answers: list[Any]) -> list[Any]:
    return [[(m["aspect"], m["opinion"], m["sentiment"]) for m in own] for own in answers]


def long_text(texts: list[str], characters: int) -> str:
    """No sentence is there twice, since a model runs such a one only once."""
    numbered = (f"On day {day}, {text}" for day, text in enumerate(cycle(texts)))
    return " ".join(islice(numbered, characters // 10))[:characters]


def compare_rates(
    ask: Client, pipeline: Any, texts: list[str], clients: int
) -> tuple[float, float]:
    """The seconds that the texts take in one call, and in a request each."""
    expected, direct = timed(pipeline, texts)
    with ThreadPoolExecutor(clients) as pool:
        found, served = timed(lambda: list(pool.map(ask, texts)))
    print(
        f"{len(found)} answers, the same: {gist(found) == gist(expected)}; a second, "
        f"{len(texts) / served:.0f} served and {len(texts) / direct:.0f} in one call"
    )
    return direct, served


def waits_beside(ask: Client, text: str, texts: list[str], clients: int) -> tuple[Any, list[float]]:
    """The answer to a long text, and the seconds of each short request until it comes."""
    with ThreadPoolExecutor(1 + clients) as pool:
        long = pool.submit(ask, text)

        def keep_asking(client: int) -> list[float]:
            own, waits = cycle(texts[client::clients]), []
            while not long.done():
                waits.append(timed(ask, next(own))[1])
            return waits

        waits = [wait for own in pool.map(keep_asking, range(clients)) for wait in own]
        return long.result(), waits


def main(
    model: str = "triplets-fast",
    backend: str = "auto",
    clients: int = 32,
    sentences: int = 492,
    rounds: int = 3,
    characters: int = 500_000,
) -> None:
    texts = list(absa.read_dataset("aste-v2-14res", "test")["text"])[:sentences]
    pipeline, text = absa.load(model, backend=backend), long_text(texts, characters)
    pipeline(texts[:64])
    with started(model, backend) as (ask, server):
        seconds = [compare_rates(ask, pipeline, texts, clients) for _ in range(rounds)]
        print(
            f"Short requests alone: {statistics.median(a / b for a, b in seconds):.0%} of the rate "
            f"of one call, in {server.memory_info().rss / 2**20:.0f} MiB"
        )
        per_text = statistics.median(direct for direct, _ in seconds) / len(texts)
        expected, direct = timed(pipeline, text)
        for count in sorted({1, clients}):
            with ThreadPoolExecutor(count) as pool:
                usual = np.percentile(list(pool.map(lambda x: timed(ask, x)[1], texts)), 95)
            (found, waits), served = timed(waits_beside, ask, text, texts, count)
            share = (direct + per_text * len(waits)) / served
            print(
                f"Beside {len(text):,} characters, with clients={count}: 95% of {len(waits)} "
                f"requests within {np.percentile(waits, 95):.3f} s, against {usual:.3f} s alone "
                f"and a target of {3 * usual + 1:.3f} s; the slowest {max(waits):.2f} s. "
                f"All together at {share:.0%} of the pipeline's rate. "
                f"The long text took {served:.1f} s, the same: {gist([found]) == gist([expected])}"
            )
    print(f"On {hardware.describe()}")


if __name__ == "__main__":
    typer.run(main)
