"""Time bundled models on a GPU in each precision, and compare their answers with the CPU's.

python scripts/benchmarks/benchmark_gpu.py [MODEL]...
"""

import statistics
import timeit
from functools import partial
from typing import Annotated

import typer
from benchmark_speed import read_records

import spectral_absa as absa
from spectral_absa.runtimes import hardware
from spectral_absa.sharing.int8 import agreement

PRECISIONS = "float32", "bfloat16", "float16"


def main(models: Annotated[list[str] | None, typer.Argument()] = None, repeats: int = 3) -> None:
    print(f"{hardware.describe()}: model, precision, sentences a second, F1 against the CPU")
    for name in models or ["triplets", "triplets-fast", "aspects", "aspects-fast"]:
        records = read_records(name.partition("-")[0])
        expected = absa.load(name, device="cpu")(records)
        for dtype in PRECISIONS:
            run = partial(absa.load(name, device="cuda", dtype=dtype), records)
            same = 100 * agreement(run(), expected)
            seconds = statistics.median(timeit.repeat(run, number=1, repeat=repeats))
            print(f"{name}, {dtype}, {len(records) / seconds:.0f}, {same:.2f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
