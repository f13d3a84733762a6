"""The settings of the spectral classifier."""

from typing import ClassVar, Literal

from huggingface_hub.dataclasses import strict
from transformers import AutoConfig, PreTrainedConfig, RobertaConfig

from ..configuration import AbsaConfig

BANDS = {
    "low": (0, 1 / 14),
    "mid-low": (1 / 14, 1 / 6),
    "mid-high": (1 / 6, 1 / 2),
    "high": (1 / 2, 1),
}
"""The paper's bands, as fractions of the half spectrum."""


@strict
class SpectralConfig(AbsaConfig):
    """The settings of the spectral head, whichever encoder is under it.

    Attributes:
        num_graph_layers: Graph learners, each with its convolution. 0 leaves encoder + MLP.
        graph_metric: How an edge is scored from its two words.
        graph_size: Width of the queries and keys.
        frequency_filter: Keep all frequencies, a fixed band, or a learned selection.
        band: A name in `BANDS`, or spectrum bins `[first, end]`, counted from 0, end exclusive.
        spectrum_length: The length L at which a sentence is transformed: L / 2 + 1 bins.
        selector_threshold: Outside training, keep the frequencies more probable than this.
        selector_anneal_steps: Training batches until the selector's temperature is at its floor.
        classifier_size: Width of the MLP's hidden layer.
        score_temperature: The pipeline divides the logits by this. `calibrate` fits it.
        graph_residual: Add a graph layer's input to its output, and normalise. Not in the paper.
    """

    task = "aspects"
    keys_to_ignore_at_inference: ClassVar = ["graphs", "hidden_states", "attentions"]
    purpose = "gives the sentiment of each aspect that it is asked about"
    calibration_field = "score_temperature"
    former_defaults: ClassVar = {"text_rules": 1, "graph_residual": False}

    num_graph_layers: int = 1
    graph_metric: Literal["attention", "kernel", "cosine"] = "attention"
    graph_size: int = 60
    frequency_filter: Literal["none", "band", "auto"] = "band"
    band: str | list[int] = "high"
    spectrum_length: int = 100
    selector_threshold: float | int = 0.65
    selector_anneal_steps: int = 100
    classifier_size: int = 256
    score_temperature: float | int = 1.0
    graph_residual: bool = True

    @property
    def num_bins(self) -> int:
        """Of the half spectrum."""
        return self.spectrum_length // 2 + 1

    @property
    def band_bins(self) -> range:
        """The bins that `band` stands for."""
        if not isinstance(self.band, str):
            return range(*self.band)
        low, high = (round(fraction * (self.num_bins - 1)) for fraction in BANDS[self.band])
        return range(low, self.num_bins if self.band == "high" else high)

    def validate_head(self) -> None:
        """Check the spectral head's settings."""
        sizes = "graph_size", "spectrum_length", "selector_anneal_steps", "classifier_size"
        self._require("at least 1", lambda value: value >= 1, *sizes)
        self._require("at least 0", lambda value: value >= 0, "num_graph_layers")
        self._require("above 0", lambda value: value > 0, "score_temperature")
        self._require("between 0 and 1", lambda value: 0 < value < 1, "selector_threshold")
        self._require(
            f"one of {', '.join(BANDS)}, or bins [first, end] within 0..{self.num_bins}",
            lambda band: (
                band in BANDS
                if isinstance(band, str)
                else len(band) == 2 and 0 <= band[0] < band[1] <= self.num_bins
            ),
            "band",
        )


@strict
class RobertaSpectralAspectConfig(SpectralConfig, RobertaConfig):
    """RoBERTa's own settings beside those of the spectral head."""

    model_type = "roberta-spectral-aspect"


@strict
class SpectralAspectConfig(SpectralConfig):
    """The spectral head over any encoder, whose settings are in `encoder_config`."""

    model_type = "spectral-aspect"
    sub_configs: ClassVar = {"encoder_config": AutoConfig}

    encoder_config: dict | PreTrainedConfig | None = None
