"""The server's rate under many clients, against the same texts in one call of the pipeline.

    python scripts/benchmarks/benchmark_serving.py [--model triplets-fast] [--clients 32]

Each request is one test sentence of ASTE-Data-V2 14res. The clients share the server's cores.
"""

import json
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import typer

import spectral_absa as absa
from spectral_absa.runtimes import hardware

ROUNDS = 3


def gist(answers: list[Any]) -> list[Any]:
    return [[(m["aspect"], m["opinion"], m["sentiment"]) for m in own] for own in answers]


def main(model: str = "triplets-fast", backend: str = "torch", clients: int = 32) -> None:
    texts = list(absa.read_dataset("aste-v2-14res", "test")["text"])
    pipeline, opener = absa.load(model, backend=backend), build_opener(ProxyHandler({}))
    options = ["--model", model, "--backend", backend, "--port", "0"]
    command = [sys.executable, "-m", "spectral_absa", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = next(x[0] for line in server.stderr if (x := re.search(r"http://\S+", line)))

        def ask(text: str) -> Any:
            body, kind = json.dumps({"inputs": text}).encode(), {"Content-Type": "application/json"}
            with opener.open(Request(f"{address}/analyze", body, kind)) as response:
                return json.load(response)

        shares = []
        try:
            pipeline(texts[:64]), ask(texts[0])
            for _ in range(ROUNDS):
                start, expected, middle = time.perf_counter(), pipeline(texts), time.perf_counter()
                with ThreadPoolExecutor(clients) as pool:
                    found = list(pool.map(ask, texts))
                served, direct = time.perf_counter() - middle, middle - start
                shares.append(direct / served)
                print(
                    f"{len(found)} answers, the same: {gist(found) == gist(expected)}; a second, "
                    f"{len(texts) / served:.0f} served and {len(texts) / direct:.0f} in one call; "
                    f"{psutil.Process(server.pid).memory_info().rss / 2**20:.0f} MiB"
                )
        finally:
            server.terminate()
    print(f"{statistics.median(shares):.0%} of the rate of one call, on {hardware.describe()}")


if __name__ == "__main__":
    typer.run(main)
