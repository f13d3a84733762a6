"""Keeping the bottom of the encoder as it is, which spares it the backward pass."""

from transformers import PreTrainedModel

from .layers import layer_stack


def freeze_layers(encoder: PreTrainedModel, count: int) -> None:
    """Freeze the lowest `count` layers and all the embeddings under them."""
    if not count:
        return
    *_, last = layer_stack(encoder, "freeze_layers", count)[count - 1].parameters()
    for weight in encoder.parameters():  # from the bottom up
        weight.requires_grad_(False)
        if weight is last:
            break
