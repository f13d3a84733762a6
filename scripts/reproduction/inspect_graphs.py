"""What a spectral classifier's graph layer has learned, on the dev sentences of ASTE-Data-V2 14res.

python scripts/reproduction/inspect_graphs.py MODEL
"""

from statistics import fmean
from typing import Any

import torch
import typer

import spectral_absa as absa


def main(model: str) -> None:
    pipeline, records = absa.load(model), absa.read_dataset("aste-v2-14res", "dev").to_list()
    layer, passed, peaks = pipeline.model.head.layers[-1], [], []

    def watch(_: Any, inputs: Any, outputs: Any) -> None:
        states, [graph] = outputs
        passed.append(float(states.norm() / inputs[0].norm()))
        peaks.append(float(graph.clone().fill_diagonal_(0).amax(1).mean() * len(graph)))

    with layer.register_forward_hook(watch):
        distance = absa.aspect_sentiment_distance(pipeline, records)
    print(f"the layer's output against its input, in size: {fmean(passed):.2f}")
    print(f"a token's heaviest edge against a uniform graph's: {fmean(peaks):.2f}")
    print(f"aspects-sentiment distance: {distance:.2f}")

    torch.manual_seed(0)
    with layer.register_forward_hook(lambda _, __, out: (out[0], torch.rand_like(out[1]))):
        print(f"that of a random graph: {absa.aspect_sentiment_distance(pipeline, records):.2f}")


if __name__ == "__main__":
    typer.run(main)
