"""The pair table's recurrent layers in forms that an ONNX graph can hold. They run only there."""

from typing import Any

import torch
from torch import Tensor, nn

from ..models.table_gru import TableGRU, diagonal_order
from ..models.table_layers import CharacterLSTM

DOMAIN = "spectral_absa"


class GraphLSTM(nn.Module):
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


class GraphGRU(nn.Module):
    """A `TableGRU` whose scan is a function of the graph, since tracing would unroll it."""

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
        tables = [inputs, mask[..., None].float()]
        tables += [] if below is None else [below.unflatten(-1, (directions, width))]
        scanned = torch.onnx.ops.symbolic(
            f"{DOMAIN}::Scan{len(tables)}",
            (
                *(layer.input_weight, layer.state_weight, layer.bias),
                *(order, own_share, sizes.cumsum(0) - sizes, sizes.cumsum(0)),
                (torch.arange(2 * n - 1) < n)[:, None] * torch.tensor([0, 1, 0, 0] * 2),
                *(table.flatten(1, -2).transpose(0, 1) for table in tables),
            ),
            dtype=torch.float32,
            shape=(directions, n * n, batch, width),
            version=1,
        )
        cells = scanned.flatten(0, 1).index_select(0, own_share.flatten().argsort())
        return cells.view(n, n, directions, batch, width).permute(3, 0, 1, 2, 4).flatten(3)


def replace_recurrences(head: nn.Module) -> None:
    """Put the graph's forms in the place of a head's recurrent layers."""
    forms: dict[type, Any] = {CharacterLSTM: GraphLSTM, TableGRU: GraphGRU}
    for name, layer in list(head.named_modules()):
        if type(layer) in forms:
            head.set_submodule(name, forms[type(layer)](layer))


def add_scans(model: Any) -> None:
    """Define the functions that a `GraphGRU` calls, in an exported model."""
    from onnxscript import ir

    if DOMAIN in model.opset_imports:
        for predecessors in 2, 3:
            function = ir.from_onnx_text(_scan(predecessors, model.opset_imports[""])).functions
            model.functions.update(function)


def _scan(predecessors: int, opset: int) -> str:
    """`TableGRU`'s loop and cell. A state is (directions, cells of a diagonal, batch, width)."""

    def each(pattern: str) -> str:
        return ", ".join(pattern.format(k) for k in range(predecessors))

    def for_each(*patterns: str) -> str:
        return "\n".join(x.format(k) for k in range(predecessors) for x in patterns)

    stacked, parts = predecessors == 3, 3 + predecessors
    return f"""
    <ir_version: 10, opset_import: ["": {opset}]> empty () => () {{}}
    <domain: "{DOMAIN}", opset_import: ["": {opset}]>
    Scan{predecessors} (W, V, bias, order, own_share, starts, ends, pads, inputs, mask
                        {", below" * stacked}) => (states) {{
      zero = Constant <value_ints = [0]> ()
      one = Constant <value_ints = [1]> ()
      last = Constant <value_ints = [-1]> ()
      far = Constant <value_ints = [2147483647]> ()
      parts = Constant <value_ints = [{parts}]> ()
      directions = Shape <end = 1> (W)
      size = Shape <start = 1, end = 2> (W)
      gates = Shape <start = 2> (W)
      width = Div (gates, parts)
      batch = Shape <start = 1, end = 2> (inputs)
      p_size = Shape <start = 1, end = 2> (V)
      x_shape = Concat <axis = 0> (directions, last, size)
      p_shape = Concat <axis = 0> (directions, last, p_size)
      gate_shape = Concat <axis = 0> (directions, last, batch, gates)
      first_shape = Concat <axis = 0> (directions, zero, batch, width)
      first = ConstantOfShape (first_shape)
      none = SequenceEmpty ()
      steps = Size (starts)
      final, diagonals = Loop (steps, , first, none) <body = step (
          int64 i, bool go, float[?, ?, ?, ?] before, seq(float[?, ?, ?, ?]) done
        ) => (bool go_on, float[?, ?, ?, ?] state, seq(float[?, ?, ?, ?]) done_now) {{
        at = Unsqueeze (i, zero)
        start = Gather (starts, at)
        end = Gather (ends, at)
        cells = Slice (order, start, end, one)
        edges = Gather (pads, i)
        padded = Pad (before, edges)
        p0 = Slice (padded, zero, last, one)
        p1 = Slice (padded, one, far, one)
        {"own = Slice (own_share, start, end, one)  p2 = Gather (below, own)" * stacked}
        p = Concat <axis = -1> ({each("p{}")})
        p_rows = Reshape (p, p_shape)
        p_product = MatMul (p_rows, V)
        p_all = Reshape (p_product, gate_shape)
        p_r, p_z, p_c, {each("p_l{}")} = Split <axis = -1, num_outputs = {parts}> (p_all)
        x = Gather (inputs, cells)
        x_rows = Reshape (x, x_shape)
        x_product = MatMul (x_rows, W)
        x_biased = Add (x_product, bias)
        x_all = Reshape (x_biased, gate_shape)
        x_r, x_z, x_c, {each("x_l{}")} = Split <axis = -1, num_outputs = {parts}> (x_all)
        r_sum = Add (x_r, p_r)
        r = Sigmoid (r_sum)
        z_sum = Add (x_z, p_z)
        z = Sigmoid (z_sum)
        reset = Mul (r, p_c)
        c_sum = Add (x_c, reset)
        c = Tanh (c_sum)
        {for_each("l{0} = Add (x_l{0}, p_l{0})")}
        top = Max ({each("l{}")})
        {for_each("d{0} = Sub (l{0}, top)", "e{0} = Exp (d{0})", "w{0} = Mul (e{0}, p{0})")}
        weighted = Sum ({each("w{}")})
        total = Sum ({each("e{}")})
        past = Div (weighted, total)
        away = Sub (past, c)
        kept = Mul (z, away)
        mixed = Add (c, kept)
        real = Gather (mask, cells)
        state = Mul (mixed, real)
        done_now = SequenceInsert (done, state)
        go_on = Identity (go)
      }}>
      states = ConcatFromSequence <axis = 1> (diagonals)
    }}
    """
