"""A model as an ONNX graph: the whole spectral classifier, or the pair table's encoder."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from ..models.encoders import AbsaPreTrainedModel
from ..models.inputs import pad_batch
from ..tasks import find_task

PROBES = (
    "The soup was lovely, but our waiter wasn't kind. I'd still give it 4 stars!",
    "Sharp screen and a feeble battery.",
    "Would not buy again (it broke within two days).",
)
"""Text to trace a model on, and to find its encoder's loud channels with."""


class Network(nn.Module):
    """The part of a model that a graph holds."""

    def __init__(self, model: AbsaPreTrainedModel) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, aspect_spans: Tensor | None = None
    ) -> Tensor:
        """The classifier's logits, or without `aspect_spans` the encoder's states."""
        if aspect_spans is None:
            return self.model.encode(input_ids, attention_mask)
        return self.model(input_ids, attention_mask, aspect_spans, return_dict=True).logits


def probe(
    model: AbsaPreTrainedModel, tokenizer: PreTrainedTokenizerBase, *texts: str, aspects: int = 2
) -> dict[str, Tensor]:
    """A batch for `Network`."""
    ids = tokenizer(list(texts), truncation=True, max_length=model.config.max_tokens)["input_ids"]
    spans = (
        {} if find_task(model.config.task).FINDS_ASPECTS else {"aspect_spans": [(1, 3)] * aspects}
    )
    return pad_batch([{"input_ids": row, **spans} for row in ids], tokenizer.pad_token_id or 0)


def trace(network: Network, batch: dict[str, Tensor], path: Path) -> None:
    """Write a graph that takes batches of any shape."""
    tokens = {0: "batch", 1: "tokens"}
    shapes = {"input_ids": tokens, "attention_mask": tokens}
    if "aspect_spans" in batch:
        shapes["aspect_spans"] = {0: "batch", 1: "aspects"}
    network.model.set_attn_implementation("eager")  # the exporter's own form of SDPA is slower
    with _silence(), torch.no_grad():
        program = torch.onnx.export(
            network.eval(),
            tuple(batch[name] for name in shapes),
            input_names=list(shapes),
            output_names=["logits" if "aspect_spans" in batch else "last_hidden_state"],
            dynamic_shapes=list(shapes.values()),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this computer's paths
    program.save(path)


@contextmanager
def _silence() -> Iterator[None]:
    """The exporter talks of its own workings, on which a user can't act."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            yield
    finally:
        logging.disable(level)
