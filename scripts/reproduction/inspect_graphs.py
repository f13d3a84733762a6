"""What a spectral classifier's graph layer has learned, on the dev sentences of ASTE-Data-V2 14res.

python scripts/reproduction/inspect_graphs.py MODEL
"""

from statistics import fmean
from typing import Any

import torch
import typer

import spectral_absa as absa
from spectral_absa.models.spectral.configuration import BANDS, SpectralConfig
from spectral_absa.pipelines.base import AbsaPipeline


def describe(pipeline: AbsaPipeline, records: list[Any]) -> dict[str, float]:
    """Means over the sentences, for the last graph layer.

    `heaviest_edge` is a token's heaviest edge to another, where a uniform graph's weighs 1.
    `output_size` is the norm of the layer's output over that of its input.
    `distance` is the aspects-sentiment distance.
    """
    sizes, peaks = [], []

    def watch(_: Any, inputs: Any, outputs: Any) -> None:
        states, [graph] = outputs
        sizes.append(float(states.norm() / inputs[0].norm()))
        peaks.append(float(graph.clone().fill_diagonal_(0).amax(1).mean() * len(graph)))

    with pipeline.model.head.layers[-1].register_forward_hook(watch):
        distance = absa.aspect_sentiment_distance(pipeline, records)
    means = {"heaviest_edge": fmean(peaks), "output_size": fmean(sizes), "distance": distance}
    return {name: round(mean, 2) for name, mean in means.items()}


def kept_shares(model: Any) -> dict[str, float]:
    """The percentage of each band's bins that a model's filter keeps."""
    keep, length = model.head.frequencies(model.device), model.config.spectrum_length
    bins = {band: SpectralConfig(band=band, spectrum_length=length).band_bins for band in BANDS}
    return {band: round(100 * float(keep[list(own)].mean()), 2) for band, own in bins.items()}


def main(model: str) -> None:
    pipeline, records = absa.load(model), absa.read_dataset("aste-v2-14res", "dev").to_list()
    print(describe(pipeline, records))

    torch.manual_seed(0)
    layer = pipeline.model.head.layers[-1]
    with layer.register_forward_hook(lambda _, __, out: (out[0], torch.rand_like(out[1]))):
        print(f"a random graph's distance: {absa.aspect_sentiment_distance(pipeline, records):.2f}")


if __name__ == "__main__":
    typer.run(main)
