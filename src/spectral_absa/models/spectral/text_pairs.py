"""`tokenizer(text, aspect)` pairs, as other sentiment models on the Hub take them.

The classifier reads the aspect's sentence alone, in its tidy spelling. So a pair is turned back
into text, and goes the way that the pipeline's inputs go.
"""

from dataclasses import replace
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ...text.inputs import aspect_inputs, pad_batch
from ...text.spans import locate_aspect


def classify_text_pairs(
    model: Any, input_ids: Tensor, mask: Tensor, style_ids: Tensor | None, **kwargs: Any
) -> Any:
    """The model's output, with each pair's calibrated mean logits over its aspect's occurrences."""
    tokenizer, rows, pairs = model.pair_tokenizer, [], []
    for pair, (ids, real) in enumerate(zip(input_ids, mask.bool(), strict=True)):
        text, aspect = _texts(ids[real].tolist(), tokenizer)
        for row, _ in aspect_inputs(text, locate_aspect(text, aspect), tokenizer, model.config):
            rows += [row | {"aspect_spans": [span]} for span in row["aspect_spans"]]
            pairs += [pair] * len(row["aspect_spans"])
    batch = pad_batch(rows, tokenizer.pad_token_id or 0)
    batch = {name: x.to(input_ids.device) for name, x in batch.items()}
    kwargs.pop("token_type_ids", None)
    styles = None if style_ids is None else style_ids[pairs]
    output = model.classify(**batch, style_ids=styles, **kwargs)
    shares = F.normalize(F.one_hot(torch.tensor(pairs)).T.to(output.logits), p=1)
    return replace(output, logits=shares @ output.logits[:, 0] / model.config.score_temperature)


def _texts(ids: list[int], tokenizer: Any) -> tuple[str, str]:
    marks = {tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id}
    parts = [list(run) for is_mark, run in groupby(ids, marks.__contains__) if not is_mark]
    if len(parts) < 2:
        raise ValueError(
            "pass tokenizer(text, aspect) or aspect_spans, or use a pipeline on raw text"
        )
    *before, aspect = (tokenizer.decode(part, clean_up_tokenization_spaces=False) for part in parts)
    return " ".join(before), aspect
