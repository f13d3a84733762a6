"""Records to the rows and batches that a `Trainer` needs."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from datasets import Dataset
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from ..data.records import parse_records
from ..models.configuration import AbsaConfig
from ..tasks import find_task
from ..text.inputs import pad_batch

logger = logging.getLogger(__name__)


@dataclass
class AbsaCollator:
    """Pads the rows of `encode_dataset` into a batch, for either model.

    Args:
        tokenizer: The model's, for its padding token.
    """

    tokenizer: PreTrainedTokenizerBase

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        """Tensors, padded on the right."""
        return pad_batch(rows, self.tokenizer.pad_token_id or 0)


def encode_dataset(
    records: Iterable[Any], tokenizer: PreTrainedTokenizerBase, config: AbsaConfig
) -> Dataset:
    """Labelled model inputs, a row for each sentence, for the model that has this `config`.

    Labels that the model can't learn from are counted in a warning.

    Args:
        records: Labelled records, such as `read_dataset` gives.
        tokenizer: The model's.
        config: The model's, which says what its task and labels are.

    Returns:
        The rows, for `AbsaCollator` to pad.
    """
    lost: Counter[str] = Counter()
    encode = find_task(config.task).encode
    rows = list(encode(parse_records(records), tokenizer, config, lost))
    for reason, count in lost.items():
        logger.warning("%d labels can't be learned: %s", count, reason)
    if not rows:
        raise ValueError("the data holds nothing that this model can learn from")
    return Dataset.from_list(rows)
