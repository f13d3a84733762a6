"""The pair table's recurrent layers in forms that can be exported. They run only in ONNX."""

from typing import Any

import torch
from onnxscript import ir, script, values
from onnxscript import opset20 as op
from torch import Tensor, nn

from ..models.pair_table.gru import TableGRU, diagonal_order
from ..models.pair_table.layers import CharacterLSTM

SCAN = values.Opset("spectral_absa", 1)


class OnnxLSTM(nn.Module):
    """A `CharacterLSTM` as ONNX's own operator, which orders the gates differently."""

    def __init__(self, layer: CharacterLSTM) -> None:
        super().__init__()
        self.embedding, self.size = layer.embedding, layer.lstm.hidden_size

        def both_ways(name: str) -> Tensor:
            weights = (getattr(layer.lstm, f"{name}_l0{way}") for way in ("", "_reverse"))
            gates = torch.stack([*weights]).detach().unflatten(1, (4, -1))
            return gates[:, [0, 3, 1, 2]].flatten(1, 2)

        biases = torch.cat([both_ways("bias_ih"), both_ways("bias_hh")], 1)
        self.weights = nn.ParameterList([both_ways("weight_ih"), both_ways("weight_hh"), biases])

    def forward(self, word_bytes: Tensor) -> Tensor:
        """(batch, words, bytes) to (batch, words, 2 * size)."""
        words = word_bytes.flatten(0, 1)
        lengths, final_shape = (words > 0).sum(1).clamp(min=1).int(), (2, words.shape[0], self.size)
        _, final = torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            (self.embedding(words.T), *self.weights, lengths),
            {"direction": "bidirectional", "hidden_size": self.size},
            dtypes=[torch.float32] * 2,
            shapes=[(words.shape[1], *final_shape), final_shape],
        )
        return torch.cat([final[0], final[1]], -1).unflatten(0, word_bytes.shape[:2])


class OnnxGRU(nn.Module):
    """A `TableGRU` whose loop is one operator, since tracing would unroll it."""

    def __init__(self, layer: TableGRU) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, inputs: Tensor, mask: Tensor, below: Tensor | None = None) -> Tensor:
        """As `TableGRU.forward`."""
        layer, (batch, n) = self.layer, mask.shape[:2]
        directions, width = layer.num_directions, layer.width
        order = diagonal_order(n, directions, mask.device)
        own_share = order * directions + torch.arange(directions)[:, None]
        sizes = n - torch.arange(1 - n, n).abs()
        bounds = torch.stack([sizes.cumsum(0) - sizes, sizes.cumsum(0)], 1)
        pads = (torch.arange(2 * n - 1) < n)[:, None] * torch.tensor([0, 1, 0, 0] * 2)
        nothing = inputs.new_zeros(batch, n, n, directions, 0)
        lower = nothing if below is None else below.unflatten(-1, (directions, width))
        tables = inputs, mask[..., None].float(), lower
        scanned = torch.onnx.ops.symbolic(
            f"{SCAN.domain}::{_scan.name}",
            (
                *(layer.input_weight, layer.state_weight, layer.bias),
                *(table.flatten(1, -2).transpose(0, 1) for table in tables),
                *(order, own_share, bounds, pads, inputs.new_zeros(directions, 0, batch, width)),
            ),
            dtype=torch.float32,
            shape=(directions, n * n, batch, width),
            version=SCAN.version,
        )
        cells = scanned.flatten(0, 1).index_select(0, own_share.flatten().argsort())
        return cells.view(n, n, directions, batch, width).permute(3, 0, 1, 2, 4).flatten(3)


@script(SCAN, default_opset=op)
def _scan(W, V, bias, inputs, mask, below, order, own_share, bounds, pads, first):  # type: ignore[no-untyped-def]
    """`TableGRU`'s loop and cell. A state is (directions, cells of a diagonal, batch, width)."""
    width, directions = op.Shape(first, start=3), op.Shape(first, end=1)
    x_rows = op.Concat(directions, [-1], op.Shape(W, start=1, end=2), axis=0)
    p_rows = op.Concat(directions, [-1], op.Shape(V, start=1, end=2), axis=0)
    parts = op.Concat(width, width, width, op.Shape(V, start=1, end=2), axis=0)
    by_predecessor = op.Concat([0, 0, -1], width, axis=0)
    state, diagonals = op.Identity(first), op.SequenceEmpty()
    for step in range(op.Size(bounds) / 2):
        start, end = op.Split(op.Gather(bounds, step), num_outputs=2)
        cells, own = op.Slice(order, start, end, [1]), op.Slice(own_share, start, end, [1])
        padded = op.Pad(state, op.Gather(pads, step))
        above, beside = op.Slice(padded, [0], [-1], [1]), op.Slice(padded, [1], [1000000], [1])
        p = op.Reshape(op.Concat(above, beside, op.Gather(below, own), axis=-1), p_rows)
        x = op.Reshape(op.Gather(inputs, cells), x_rows)
        x_reset, x_update, x_candidate, x_lambda = op.Split(x @ W + bias, parts, axis=-1)
        p_reset, p_update, p_candidate, p_lambda = op.Split(p @ V, parts, axis=-1)
        candidate = op.Tanh(x_candidate + op.Sigmoid(x_reset + p_reset) * p_candidate)
        scores = op.Reshape(x_lambda + p_lambda, by_predecessor)
        powers = op.Exp(scores - op.ReduceMax(scores, [2]))
        weighted = op.ReduceSum(powers * op.Reshape(p, by_predecessor), [2], keepdims=0)
        past = weighted / op.ReduceSum(powers, [2], keepdims=0)
        mixed = candidate + op.Sigmoid(x_update + p_update) * (past - candidate)
        state = op.Reshape(mixed, op.Shape(above)) * op.Gather(mask, cells)
        diagonals = op.SequenceInsert(diagonals, state)
    return op.ConcatFromSequence(diagonals, axis=1)


def replace_recurrences(model: nn.Module) -> None:
    """Put the exportable forms in the place of a model's recurrent layers."""
    forms: dict[type, Any] = {CharacterLSTM: OnnxLSTM, TableGRU: OnnxGRU}
    for name, layer in list(model.named_modules()):
        if type(layer) in forms:
            model.set_submodule(name, forms[type(layer)](layer))


def define_scan(exported: ir.Model) -> None:
    """Add the function that an `OnnxGRU` calls to an exported model."""
    if SCAN.domain in exported.opset_imports:
        function = ir.serde.deserialize_function(_scan.to_function_proto())
        exported.functions[function.identifier()] = function
