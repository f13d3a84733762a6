"""`tokenizer(text, aspect)` pairs, as other sentiment models on the Hub take them.

The classifier reads the aspect's sentence alone, in its tidy spelling. So a pair is turned back
into text, and goes the way that the pipeline's inputs go.
"""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from .configuration import AbsaConfig
from .inputs import Batch, aspect_inputs, pad_batch
from .spans import locate_aspect


def read_pairs(
    input_ids: Tensor, mask: Tensor, tokenizer: Any, config: AbsaConfig
) -> tuple[Batch, Tensor]:
    """The model's inputs, a row for each time that an aspect occurs, and the pair of each row."""
    rows, owners = [], []
    for pair, (ids, real) in enumerate(zip(input_ids, mask.bool(), strict=True)):
        text, aspect = _texts(ids[real].tolist(), tokenizer)
        for features, _ in aspect_inputs(text, locate_aspect(text, aspect), tokenizer, config):
            rows += [features | {"aspect_spans": [span]} for span in features["aspect_spans"]]
            owners += [pair] * len(features["aspect_spans"])
    batch = pad_batch(rows, tokenizer.pad_token_id or 0)
    device = input_ids.device
    return {key: value.to(device) for key, value in batch.items()}, torch.tensor(
        owners, device=device
    )


def _texts(ids: list[int], tokenizer: Any) -> tuple[str, str]:
    marks = {tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id}
    parts = [list(run) for is_mark, run in groupby(ids, marks.__contains__) if not is_mark]
    if len(parts) < 2:
        raise ValueError(
            "pass tokenizer(text, aspect) or aspect_spans, or use a pipeline on raw text"
        )
    *before, aspect = (tokenizer.decode(part, clean_up_tokenization_spaces=False) for part in parts)
    return " ".join(before), aspect
