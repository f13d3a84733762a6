"""A model as an ONNX graph."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from ..models.encoders import AbsaPreTrainedModel
from ..models.inputs import TableInputs, pad_batch
from ..models.table_decoding import LOGITS
from ..tasks import find_task
from .recurrent import add_scans, replace_recurrences

PROBES = (
    "The soup was lovely, but our waiter wasn't kind. I'd still give it 4 stars!",
    "Sharp screen and a feeble battery.",
    "Would not buy again (it broke within two days).",
)
"""Text to trace a model on, and to find its encoder's loud channels with."""
AXES = {
    "input_ids": ["tokens"],
    "attention_mask": ["tokens"],
    "aspect_spans": ["aspects"],
    "word_spans": ["words"],
    "word_ids": ["words"],
    "word_bytes": ["words", "bytes"],
    "style_ids": [],
}
"""Each input's axes of any length, after the batch's."""


class Network(nn.Module):
    """What an exported graph holds: the whole spectral classifier, or the pair table's encoder."""

    def __init__(self, model: AbsaPreTrainedModel) -> None:
        super().__init__()
        self.model = model
        self.has_table = find_task(model.config.task).FINDS_ASPECTS
        self.outputs = ["last_hidden_state" if self.has_table else "logits"]

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, aspect_spans: Tensor | None = None
    ) -> Tensor:
        """The classifier's logits, or without `aspect_spans` the encoder's states."""
        if aspect_spans is None:
            return self.model.encode(input_ids, attention_mask)
        return self.model(input_ids, attention_mask, aspect_spans, return_dict=True).logits


class WholeNetwork(Network):
    """What the backends run: all of a model up to its logits, in any of its styles."""

    def __init__(self, model: AbsaPreTrainedModel) -> None:
        super().__init__(model)
        if self.has_table:
            self.outputs = [
                *LOGITS[: 2 + model.config.implicit_aspects + model.config.implied_opinions]
            ]

    def forward(  # type: ignore[override]
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        aspect_spans: Tensor | None = None,
        word_spans: Tensor | None = None,
        word_ids: Tensor | None = None,
        word_bytes: Tensor | None = None,
        style_ids: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """The logits that `outputs` names."""
        if not self.has_table:
            inputs = input_ids, attention_mask, aspect_spans
            return (self.model(*inputs, style_ids=style_ids, return_dict=True).logits,)
        states = self.model.encode(input_ids, attention_mask)
        return self.model.head(states, word_spans, word_ids, word_bytes, style_ids)


def probe(
    model: AbsaPreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    *texts: str,
    aspects: int = 2,
    whole: bool = False,
) -> dict[str, Tensor]:
    """A batch for `Network`, or for `WholeNetwork`."""
    config = model.config
    ids = tokenizer(list(texts), truncation=True, max_length=config.max_tokens)["input_ids"]
    rows: list[dict[str, Any]] = [{"input_ids": row} for row in ids]
    if not find_task(config.task).FINDS_ASPECTS:
        rows = [row | {"aspect_spans": [(1, 3)] * aspects} for row in rows]
    elif whole:
        rows = [TableInputs(tokenizer, config)(text)[0][0] for text in texts]
    if whole and config.styles:
        rows = [row | {"style_ids": 0} for row in rows]
    return pad_batch(rows, tokenizer.pad_token_id or 0)


def trace(network: Network, batch: dict[str, Tensor], path: Path) -> None:
    """Write a graph that takes batches of any shape."""
    shapes = {
        name: dict(enumerate(["batch", *axes])) for name, axes in AXES.items() if name in batch
    }
    replace_recurrences(network.model.head)
    network.model.set_attn_implementation("eager")  # the exporter's own form of SDPA is slower
    with _silence(), torch.no_grad():
        program = torch.onnx.export(
            network.eval(),
            kwargs={name: batch[name] for name in shapes},
            input_names=list(shapes),
            output_names=network.outputs,
            dynamic_shapes=shapes,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this computer's paths
    add_scans(program.model)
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
