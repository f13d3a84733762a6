"""Keeping the bottom of the encoder as it is, which spares it the backward pass."""

from torch import nn
from transformers import PreTrainedModel


def freeze_layers(encoder: PreTrainedModel, count: int) -> None:
    """Freeze the lowest `count` layers and all the embeddings under them."""
    if not count:
        return
    depth = encoder.config.num_hidden_layers
    if not 0 < count <= depth:
        raise ValueError(f"freeze_layers must be from 0 to the encoder's {depth}, not {count}")
    stacks = (x for x in encoder.modules() if isinstance(x, nn.ModuleList) and len(x) == depth)
    if (layers := next(stacks, None)) is None:
        raise ValueError("freeze_layers can't part this encoder's layers, which share weights")
    *_, last = layers[count - 1].parameters()
    for weight in encoder.parameters():  # from the bottom up
        weight.requires_grad_(False)
        if weight is last:
            break
