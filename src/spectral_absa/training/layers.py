"""Making an encoder quicker to train: fewer layers, frozen layers, no dropout."""

from torch import nn
from transformers import PreTrainedModel


def keep_layers(encoder: PreTrainedModel, count: int) -> None:
    """Drop all but the lowest `count` layers. 0 keeps them all."""
    if not count:
        return
    del _layer_stack(encoder, "keep_layers", count)[count:]
    encoder.config.num_hidden_layers = count
    if kinds := getattr(encoder.config, "layer_types", None):
        del kinds[count:]


def freeze_layers(encoder: PreTrainedModel, count: int) -> None:
    """Freeze the lowest `count` layers and all the embeddings under them."""
    if not count:
        return
    *_, last = _layer_stack(encoder, "freeze_layers", count)[count - 1].parameters()
    for weight in encoder.parameters():  # from the bottom up
        weight.requires_grad_(False)
        if weight is last:
            break


def stop_dropout(encoder: PreTrainedModel) -> None:
    """Train without dropout. The config keeps its rates for later runs."""
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0


def _layer_stack(encoder: PreTrainedModel, setting: str, count: int) -> nn.ModuleList:
    """The layers, if a `setting` can part them after `count`."""
    depth = encoder.config.num_hidden_layers
    if not 0 < count <= depth:
        raise ValueError(f"{setting} must be from 0 to the encoder's {depth}, not {count}")
    stacks = (x for x in encoder.modules() if isinstance(x, nn.ModuleList) and len(x) == depth)
    if (layers := next(stacks, None)) is None:
        raise ValueError(f"{setting} can't part this encoder's layers, which share weights")
    return layers
