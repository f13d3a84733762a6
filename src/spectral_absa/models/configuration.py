"""The settings of both models. Each is a top-level field of config.json."""

import dataclasses
import difflib
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal

from huggingface_hub.dataclasses import strict
from transformers import AutoConfig, PreTrainedConfig, RobertaConfig

from .lookups import Lookups

FORMAT_VERSION = 2
SENTIMENTS = ("negative", "neutral", "positive")
BANDS = {
    "low": (0, 1 / 14),
    "mid-low": (1 / 14, 1 / 6),
    "mid-high": (1 / 6, 1 / 2),
    "high": (1 / 2, 1),
}
"""The paper's bands, as fractions of the half spectrum."""

_ENCODER = {"encoder_config": AutoConfig}


def refuse_unknown(keys: Iterable[str], known: Iterable[str]) -> None:
    """Raise for the first key that isn't known, naming the nearest one that is."""
    known = list(known)
    for key in keys:
        if key not in known:
            nearest = difflib.get_close_matches(key, known, n=1, cutoff=0)[0]
            raise ValueError(f"there is no setting {key!r}; the nearest is {nearest!r}")


@strict
class AbsaConfig(Lookups, PreTrainedConfig):
    """What both models share.

    Attributes:
        format_version: Of the checkpoint. One from a newer release is refused.
        base_encoder: The Hub id of the encoder that training started from, for the model card.
        split_sentences: Read a text sentence by sentence. Switch off for short texts whose
            sentences lean on each other, such as tweets.
        max_words: A longer sentence is read in overlapping windows of this many words.
        freeze_encoder: Train the head only.
        head_dropout: Dropout in the layers above the encoder.
        text_rules: How raw text is read. 2 knows more abbreviations, reads emoji by their names,
            lets a heading hold for its lines, and knows the words and sentence ends of more
            scripts. Checkpoints of format 1 keep to 1.
        styles: The ways of labelling that the model has learned, each with its own embedding.
        style: The one that it answers in; by default the first.
    """

    pipeline: ClassVar[tuple[str, str]]

    format_version: int = FORMAT_VERSION
    base_encoder: str | None = None
    split_sentences: bool = True
    max_words: int = 96
    freeze_encoder: bool = False
    head_dropout: float | int = 0.1
    text_rules: Literal[1, 2] = 2
    styles: list[str] | None = None
    style: str | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if "num_labels" not in kwargs:
            self.id2label: Any = self.id2label or dict(enumerate(SENTIMENTS))
        for name in self.sub_configs:
            if not isinstance(given := getattr(self, name) or {}, PreTrainedConfig):
                setattr(self, name, AutoConfig.for_model(**{"model_type": "roberta", **given}))
        super().__post_init__(**kwargs)
        self.label2id = {label: index for index, label in enumerate(self.labels)}
        if hasattr(self, "pipeline"):
            task, implementation = self.pipeline
            self.custom_pipelines = {task: {"impl": implementation, "pt": ["AutoModel"]}}

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """Open a stored config of this format or an earlier one."""
        version = config_dict.get("format_version", FORMAT_VERSION)
        if version == 1:
            config_dict = {"text_rules": 1, **config_dict, "format_version": FORMAT_VERSION}
        if version > FORMAT_VERSION:
            raise ValueError(
                f"this checkpoint has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade spectral_absa"
            )
        return super().from_dict(config_dict, **kwargs)

    @classmethod
    def setting_names(cls) -> list[str]:
        """The fields of this config."""
        return [field.name for field in dataclasses.fields(cls)]

    @property
    def max_tokens(self) -> int:
        """The longest input. RoBERTa reserves two positions, and XLNet gives -1 for no limit."""
        positions = getattr(self.get_text_config(), "max_position_embeddings", -1)
        return min(positions - 2, 512) if positions > 0 else 512

    def get_text_config(self, *args: Any, **kwargs: Any) -> PreTrainedConfig:
        """The encoder's settings."""
        return getattr(self, "encoder_config", self)

    def validate_shared(self) -> None:
        """Check the settings that both models have."""
        self.style_index()
        self._require("at least 2", lambda value: value >= 2, "max_words")
        self._require("from 0 to below 1", lambda value: 0 <= value < 1, "head_dropout")

    def _require(self, demand: str, holds: Callable[[Any], bool], *names: str) -> None:
        for name in names:
            if not holds(getattr(self, name)):
                raise ValueError(f"{name} must be {demand}, not {getattr(self, name)!r}")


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
    pipeline = ("aspect-sentiment", "pipeline_aspects.AspectSentimentPipeline")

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
    graph_residual: bool = False

    def forget_calibration(self) -> None:
        """Go back to the model's own probabilities."""
        self.score_temperature = 1.0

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
    sub_configs: ClassVar = _ENCODER

    encoder_config: dict | PreTrainedConfig | None = None


@strict
class PairTableTripletConfig(AbsaConfig):
    """The pair-table model over any encoder, whose settings are in `encoder_config`.

    Attributes:
        task: Find (aspect, opinion, sentiment) triplets, or (aspect, sentiment) pairs.
        num_layers: Rounds of pair encoder and sequence encoder.
        sequence_size: Width of a word's state.
        table_size: Width of a cell's state, shared equally between the directions.
        num_directions: Corners of the table that the GRU scans from.
        use_pair_encoder: Without it cells are read off the last word states, and attention is
            always plain.
        sequence_attention: Heads take their scores from queries and keys, or from the table.
        use_pair_product: Add a product of the two words to the pair input. Not in the paper.
        use_both_triangles: Label and read cell (j, i) as well as (i, j). Not in the paper.
        pair_loss_weight: Weight of one cell's loss against one word's.
        word_vocabulary: Lower-case words that have an embedding of their own.
        num_word_buckets: Embeddings that all other words share, by their hash.
        implicit_aspects: Also find opinions on no named aspect ("Works great!"). Not in the paper.
        implied_opinions: Also hear statements with no opinion word ("The lift never came"); see
            `implied.py`. Needs `implicit_aspects`. Not in the paper.
        implied_thresholds: By label, how probable a sentence's verdict must be to give an implied
            opinion. 0.5 for those left out; 1 switches a label off.
        score_calibration: The slope and bias for "explicit", "implicit" and "implied" mentions,
            which `calibrate` fits; see `scoring.py`. "explicit:aste" holds in the style "aste".
            Without them a score is that of the sentiment alone.
        aesc_square_weight: In aesc only the aspects' squares carry a pair loss, of this weight:
            decoding reads no other cell, and their loss drowns the sentiment's. With 0 all cells
            do, at `pair_loss_weight`, as in the paper.
        term_threshold: Choose whole terms that are at least this probable; see `terms.py`. With 0
            each word takes its best tag, as in the paper.
        mark_shared_tokens: Tell a word whether its token goes on into its neighbours. Chinese
            characters of one token would look alike otherwise.
        use_pair_gaps: Tell a cell what lies between its two words; see `PairGaps`. A cheap stand-in
            for the pair encoder. Not in the paper.
        pair_loss_words: In a sentence of more words than this, cells weigh less in proportion, so
            that their loss per word stays level. 0 weighs all alike.
    """

    model_type = "pair-table-triplet"
    pipeline = ("triplet-extraction", "pipeline_triplets.TripletExtractionPipeline")
    sub_configs: ClassVar = _ENCODER
    keys_to_ignore_at_inference: ClassVar = [
        *("tag_logits", "pair_logits", "implicit_logits", "verdict_logits"),
        *("hidden_states", "attentions"),
    ]

    encoder_config: dict | PreTrainedConfig | None = None
    task: Literal["triplets", "aesc"] = "triplets"
    num_layers: int = 3
    sequence_size: int = 192
    table_size: int = 128
    num_heads: int = 8
    num_directions: Literal[1, 2, 4] = 4
    use_pair_encoder: bool = True
    sequence_attention: Literal["plain", "table"] = "table"
    use_pair_product: bool = True
    use_both_triangles: bool = True
    pair_loss_weight: float | int = 0.5
    use_char_lstm: bool = True
    char_size: int = 32
    use_word_embeddings: bool = True
    word_embedding_size: int = 100
    word_vocabulary: list[str] | None = None
    num_word_buckets: int = 8192
    implicit_aspects: bool = False
    score_calibration: dict[str, list[float | int]] | None = None
    aesc_square_weight: float | int = 2.0
    term_threshold: float | int = 0.0
    implied_opinions: bool = False
    implied_thresholds: dict[str, float | int] | None = None
    mark_shared_tokens: bool = False
    use_pair_gaps: bool = False
    pair_loss_words: int = 0

    def forget_calibration(self) -> None:
        """Go back to the model's own probabilities."""
        self.score_calibration = None

    def validate_head(self) -> None:
        """Check the table's settings."""
        self._require(
            "at least 1",
            lambda value: value >= 1,
            *("num_layers", "sequence_size", "table_size", "num_heads"),
            *("char_size", "word_embedding_size", "num_word_buckets"),
        )
        self._require("above 0", lambda value: value > 0, "pair_loss_weight")
        self._require(
            "at least 0", lambda value: value >= 0, "aesc_square_weight", "pair_loss_words"
        )
        self._require("from 0 to below 1", lambda value: 0 <= value < 1, "term_threshold")
        self._require(
            "false for aesc", lambda on: not on or self.task == "triplets", "implicit_aspects"
        )
        self._require(
            "false without implicit_aspects",
            lambda on: not on or self.implicit_aspects,
            "implied_opinions",
        )
        self._require(
            "from 0 to 1 for each label",
            lambda thresholds: all(0 <= x <= 1 for x in (thresholds or {}).values()),
            "implied_thresholds",
        )
        self._require(
            '{"explicit": [slope, bias], "implicit": [slope, bias]}',
            lambda fit: (
                not fit or [len(fit.get(x, ())) for x in ("explicit", "implicit")] == [2, 2]
            ),
            "score_calibration",
        )
        for size, parts in ("sequence_size", "num_heads"), ("table_size", "num_directions"):
            if getattr(self, size) % getattr(self, parts):
                raise ValueError(f"{size} must be a multiple of {parts} ({getattr(self, parts)})")
