"""Exporting a model to ONNX, and checking the result against torch."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import ModelError, first_line
from ..hub.checkpoints import load_model
from ..text.inputs import pad_batch
from .onnx_runtime import OnnxRuntime, save_processor
from .quantization import quantize
from .recurrent import define_scan, replace_recurrences

logger = logging.getLogger(__name__)

SAMPLES = (
    "The soup was lovely, but our waiter wasn't kind. I'd still give it 4 stars!",
    "Sharp screen and a feeble battery.",
    "Would not buy again (it broke within two days).",
)
"""Text to trace a model on, and to find its encoder's outlier channels with."""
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
TOLERANCE, INT8_TOLERANCE = 1e-3, 0.5
"""The relative error beyond which an export counts as broken."""


class Network(nn.Module):
    """A model up to its logits, or its encoder alone if it is given nothing but tokens."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """The outputs by name."""
        if inputs.keys() != {"input_ids", "attention_mask"}:
            return self.model.compute_logits(**inputs)
        encoded = self.model.run_encoder(inputs["input_ids"], inputs["attention_mask"])
        return {"last_hidden_state": encoded.last_hidden_state}


@torch.no_grad()
def export_onnx(checkpoint: Path, file: Path, int8: bool, for_sharing: bool) -> None:
    """Write the ONNX file of a checkpoint into a new folder. See `cached_onnx`."""
    model, tokenizer = load_model(checkpoint)
    logger.info("First use of this model with ONNX: exporting it, in about a minute")
    network = Network(model).eval()

    def sample(*texts: str, aspects: int = 2) -> dict[str, Tensor]:
        batch = _sample(model, tokenizer, texts, aspects)
        return {
            k: x for k, x in batch.items() if not (for_sharing and k.startswith(("word", "style")))
        }

    # This batch differs from the traced one in every dimension.
    unlike = sample("Disappointingly, " + SAMPLES[1].replace(".", ", ") * 4, aspects=1)
    expected = {name: x.numpy() for name, x in network(unlike).items()}
    if int8:
        quantize(model.base_model, lambda: [network(sample(text)) for text in SAMPLES])
    file.parent.mkdir()
    try:
        trace(network, sample(*SAMPLES), list(expected), file)
        [found] = OnnxRuntime(file, 1).map(dict, [{k: x.numpy() for k, x in unlike.items()}])
        errors = [np.linalg.norm(found[k] - x) / np.linalg.norm(x) for k, x in expected.items()]
        if not all(error <= (INT8_TOLERANCE if int8 else TOLERANCE) for error in errors):
            raise ValueError("its export doesn't give torch's answers")
    except OSError:
        raise
    except Exception as error:  # the exporter and the runtime each have many kinds
        cause = first_line(error.__cause__ or error)
        raise ModelError(
            f"this model can't run in ONNX ({cause:.150}); use the backend 'torch'"
        ) from error
    if not for_sharing:
        save_processor(model, tokenizer, file.parent)


def trace(network: Network, batch: dict[str, Tensor], outputs: list[str], file: Path) -> None:
    """Write an ONNX model that takes batches of any shape."""
    batch = {name: batch[name] for name in AXES if name in batch}
    replace_recurrences(network.model)
    network.model.set_attn_implementation("eager")  # the exporter's own form of SDPA is slower
    with _silence():
        program = torch.onnx.export(
            network,
            kwargs={"inputs": batch},
            input_names=list(batch),
            output_names=outputs,
            dynamic_shapes={"inputs": {x: dict(enumerate(["batch", *AXES[x]])) for x in batch}},
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this computer's paths
    define_scan(program.model)
    program.save(file)


def _sample(model: Any, tokenizer: Any, texts: tuple[str, ...], aspects: int) -> dict[str, Tensor]:
    processor = model.pipeline_class.processor_class(tokenizer, model.config)
    if processor.finds_aspects:
        rows = [processor.preprocess(text, None).passages[0][0] for text in texts]
    else:
        ids = tokenizer(list(texts), truncation=True, max_length=model.config.max_tokens).input_ids
        rows = [{"input_ids": row, "aspect_spans": [(1, 3)] * aspects} for row in ids]
    style = {"style_ids": 0} if model.config.styles else {}
    return pad_batch([row | style for row in rows], tokenizer.pad_token_id or 0)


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
