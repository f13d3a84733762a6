"""The settings of the pair-table model."""

from typing import ClassVar, Literal

from huggingface_hub.dataclasses import strict
from transformers import AutoConfig, PreTrainedConfig

from ..configuration import AbsaConfig


@strict
class PairTableTripletConfig(AbsaConfig):
    """The pair-table model over any encoder, whose settings are in `encoder_config`.

    The fields come in five groups: the paper's word vectors, the paper's layers, our additions to
    the network, the loss, and decoding.
    """

    model_type = "pair-table-triplet"
    sub_configs: ClassVar = {"encoder_config": AutoConfig}
    keys_to_ignore_at_inference: ClassVar = [
        *("tag_logits", "pair_logits", "implicit_logits", "sentence_logits"),
        *("request_logits", "hidden_states", "attentions"),
    ]
    purpose = "finds aspects in raw text, with what is said of them"
    calibration_field = "score_calibration"
    former_defaults: ClassVar = AbsaConfig.former_defaults | {"exact_scores": True}

    encoder_config: dict | PreTrainedConfig | None = None
    task: Literal["triplets", "aesc"] = "triplets"
    """Find (aspect, opinion, sentiment) triplets, or (aspect, sentiment) pairs."""

    # Word vectors
    use_char_lstm: bool = True
    char_size: int = 32
    use_word_embeddings: bool = True
    word_embedding_size: int = 100
    word_vocabulary: list[str] | None = None
    """Lower-case words that have an embedding of their own."""
    num_word_buckets: int = 8192
    """Embeddings that all other words share, by their hash."""

    # Layers
    num_layers: int = 3
    """Rounds of pair encoder and sequence encoder."""
    sequence_size: int = 192
    table_size: int = 128
    """Width of a cell's state, shared equally between the directions."""
    num_heads: int = 8
    num_directions: Literal[1, 2, 4] = 4
    """Corners of the table that the GRU scans from."""
    use_pair_encoder: bool = True
    """Without it cells are read off the last word states, and attention is always plain."""
    sequence_attention: Literal["plain", "table"] = "table"
    """Heads take their scores from queries and keys, as in the paper, or from the table."""

    # Our additions
    use_pair_product: bool = True
    """Add a product of the two words to the pair input."""
    use_both_triangles: bool = True
    """Label and read cell (j, i) as well as (i, j)."""
    use_pair_gaps: bool = False
    """Tell a cell what lies between its two words: a cheap stand-in for the pair encoder."""
    mark_shared_tokens: bool = False
    """Tell a word whether its token goes on into its neighbours, as Chinese characters' do."""
    implicit_aspects: bool = False
    """Also find opinions on no named aspect ("Works great!")."""
    implied_opinions: bool = False
    """Also find statements with no opinion word ("The lift never came")."""
    requests: bool = False
    """Tell wishes and suggestions from other implied opinions. It needs the label "negative"."""
    read_questions: bool = False
    """Read an answer together with its `question`."""

    # Loss
    pair_loss_weight: float | int = 0.5
    """Weight of one cell's loss against one word's."""
    pair_loss_words: int = 0
    """In a sentence of more words than this, cells weigh less in proportion. 0 weighs all alike."""
    aesc_square_weight: float | int = 2.0
    """For aesc, the weight of the aspects' diagonal blocks, which alone carry a pair loss. With 0
    all cells do, as in the paper."""

    # Decoding
    term_threshold: float | int = 0.0
    """Choose whole terms that are at least this probable. With 0 each word takes its best tag."""
    implied_thresholds: dict[str, float | int] | None = None
    """By label, how probable a sentence's sentiment must be to give an implied opinion. It is 0.5
    for those left out, and 1 switches a label off."""
    request_threshold: float | int = 0.5
    """How probable it must be that words lie in a request."""
    exact_scores: bool = False
    """A score is the chance that the very words are right, as checkpoints up to format 2 mean it.
    Otherwise it is the chance that the text says this of this."""
    score_calibration: dict[str, list[float | int]] | None = None
    """The slope and bias that `calibrate` fits for "explicit", "implicit" and "implied" mentions.
    "explicit:aste" holds in the style "aste"."""

    def forget_calibration(self) -> None:
        """Go back to the model's own probabilities. The next fit is not for exact scores."""
        self.score_calibration, self.exact_scores = None, False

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
        self._require(
            "from 0 to below 1", lambda value: 0 <= value < 1, "term_threshold", "request_threshold"
        )
        self._require(
            "false without implied_opinions", lambda on: not on or self.implied_opinions, "requests"
        )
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
