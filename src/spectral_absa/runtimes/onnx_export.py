"""Exporting a network to ONNX, and checking the result against torch."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir as ir
import torch
from torch import Tensor, nn

from ..errors import ModelError, first_line
from ..hub.checkpoints import load_model
from ..text.inputs import pad_batch
from .graphs import fill, fits, load_graph, trace
from .onnx_runtime import OnnxRuntime, save_processor
from .quantization import quantize
from .recurrent import replace_recurrences

logger = logging.getLogger(__name__)

Batch = dict[str, Tensor]

SAMPLES = (
    "The soup was lovely, but our waiter wasn't kind. I'd still give it 4 stars!",
    "Sharp screen and a feeble battery.",
    "Would not buy again (it broke within two days).",
)
"""Text to trace a model on, and to find its encoder's outlier channels with."""
UNLIKE = "Disappointingly, " + SAMPLES[1].replace(".", ", ") * 4
"""The text of the check, whose batch differs from the traced one in every dimension."""
TOLERANCE, INT8_TOLERANCE = 1e-3, 0.5
"""The relative error beyond which an export counts as broken."""


class Export:
    """A network on its way to ONNX. It runs in torch no longer.

    Args:
        network: Takes its `inputs` by name, and gives its outputs by name.
        encoder: The transformer in it, which is all that `int8` quantizes.
        batch_of: The network's inputs for some texts.
    """

    @torch.no_grad()
    def __init__(
        self,
        network: nn.Module,
        encoder: Any,
        batch_of: Callable[[Sequence[str]], Batch],
        int8: bool,
    ) -> None:
        self.network, self.batch_of = network.eval(), batch_of
        self.expected = {name: x.numpy() for name, x in network(batch_of([UNLIKE])).items()}
        self.tolerance = INT8_TOLERANCE if int8 else TOLERANCE
        if int8:
            quantize(encoder, lambda: [network(batch_of([text])) for text in SAMPLES])
        replace_recurrences(network)
        encoder.set_attn_implementation("eager")  # the exporter's own form of SDPA is slower

    @torch.no_grad()
    def trace(self) -> ir.Model:
        """Its graph, without the weights."""
        logger.info("First use of this model with ONNX: exporting it, in about a minute")
        return trace(self.network, self.batch_of(SAMPLES), list(self.expected))

    def write(self, file: Path, graph: Path | None = None, whole: bool = False) -> None:
        """Write the ONNX model into a new folder.

        Args:
            graph: Was traced from this network beforehand.
            whole: Keep the weights in the file, up to its limit of 2 GB. From a file beside it
                they are mapped into memory, so only the embeddings that are used take any.
        """
        file.parent.mkdir()
        try:
            if not (graph and fits(model := load_graph(graph), self.network)):
                model = self.trace()
            fill(model, self.network)
            is_whole = whole and sum(x.nbytes for x in self.network.state_dict().values()) < 2e9
            ir.save(model, file, external_data=None if is_whole else f"{file.name}.data")
            self._check(file)
        except OSError:
            raise
        except Exception as error:  # the exporter and the runtime each have many kinds
            cause = first_line(error.__cause__ or error)
            raise ModelError(
                f"this model can't run in ONNX ({cause:.150}); use the backend 'torch'"
            ) from error

    def _check(self, file: Path) -> None:
        batch = {name: x.numpy() for name, x in self.batch_of([UNLIKE]).items()}
        [found] = OnnxRuntime(file, 1).map(dict, [batch])
        for name, expected in self.expected.items():
            if np.linalg.norm(found[name] - expected) > self.tolerance * np.linalg.norm(expected):
                raise ValueError("its export doesn't give torch's answers")


class Network(nn.Module):
    """A model up to its logits, or its encoder alone if it is given nothing but tokens."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: Batch) -> Batch:
        """The outputs by name."""
        if inputs.keys() != {"input_ids", "attention_mask"}:
            return self.model.compute_logits(**inputs)
        encoded = self.model.run_encoder(inputs["input_ids"], inputs["attention_mask"])
        return {"last_hidden_state": encoded.last_hidden_state}


def model_export(model: Any, tokenizer: Any, int8: bool, for_sharing: bool = False) -> Export:
    """That of a classifier or a pair table. See `cached_onnx`."""
    processor = model.pipeline_class.processor_class(tokenizer, model.config)
    style = {"style_ids": 0} if model.config.styles else {}
    private = ("word", "style") if for_sharing else ()

    def row_of(text: str, aspects: int) -> dict[str, Any]:
        if processor.finds_aspects:
            return processor.preprocess(text, None).passages[0][0]
        ids = tokenizer(text, truncation=True, max_length=model.config.max_tokens).input_ids
        return {"input_ids": ids, "aspect_spans": [(1, 3)] * aspects}

    def batch_of(texts: Sequence[str]) -> Batch:
        rows = [row_of(text, min(len(texts), 2)) | style for text in texts]
        batch = pad_batch(rows, tokenizer.pad_token_id or 0)
        return {name: x for name, x in batch.items() if not name.startswith(private)}

    return Export(Network(model), model.base_model, batch_of, int8)


def export_onnx(
    checkpoint: Path, file: Path, int8: bool, for_sharing: bool, graph: Path | None
) -> None:
    """Write the ONNX model of a checkpoint into a new folder."""
    model, tokenizer = load_model(checkpoint)
    model_export(model, tokenizer, int8, for_sharing).write(file, graph, whole=for_sharing)
    if not for_sharing:
        save_processor(model, tokenizer, file.parent)
