"""A sentence encoder tuned for reviews, and how it is kept as an update to a public one."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from ..hub.bundled import fetch_encoder
from ..hub.compression import apply_update, compress
from ..runtimes.onnx_export import Export
from ..text.inputs import pad_batch

MOST_TOKENS = 64
TOKENS_IN_A_BATCH = 1024
TRAITS = ("vague", "named", "title")
"""A text says nothing specific; it names a person or a brand; it reads as a title."""


class StatementNetwork(nn.Module):
    """Mean-pooled vectors, near where two texts make the same point, and two linear heads.

    `subject` maps a vector to one that is near where two texts have the same topic. `traits` gives
    a logit for each of `TRAITS`. By its `adapter` the multilingual encoder shares the English one's
    space, and so its heads.
    """

    def __init__(self, base: str, revision: str) -> None:
        super().__init__()
        folder = fetch_encoder(base, revision)
        self.origin = {"encoder": base, "revision": revision}
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.encoder = AutoModel.from_pretrained(folder)
        self.encoder.pooler = None
        size = self.encoder.config.hidden_size
        self.adapter, self.subject = (_linear(torch.eye(size)) for _ in range(2))
        self.traits = _linear(torch.zeros(len(TRAITS), size))
        self.subject.register_parameter("bias", None)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """(texts, size) Texts of a like length share a batch."""
        rows = self._tokenize(texts)
        order = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
        vectors, start = [], 0
        while start < len(order):
            width = len(rows[order[start]])
            batch = [rows[index] for index in order[start : start + TOKENS_IN_A_BATCH // width]]
            batch = [row for row in batch if 3 * len(row) >= 2 * width]
            vectors.append(self.pool(**self._pad(batch)))
            start += len(batch)
        return self.adapter(torch.cat(vectors)[torch.tensor(order).argsort()])

    def pool(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """(batch, size) The mean of the tokens' states."""
        states = self.encoder(input_ids, attention_mask=attention_mask).last_hidden_state
        return (states * attention_mask[..., None]).sum(1) / attention_mask.sum(1, keepdim=True)

    def as_export(self) -> Export:
        """This network in int8, from tokens to `vectors` and `traits`."""

        def batch_of(texts: Sequence[str]) -> dict[str, Tensor]:
            return self._pad(self._tokenize(texts))

        return Export(_FromTokens(self), self.encoder, batch_of, int8=True)

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(list(texts), truncation=True, max_length=MOST_TOKENS)["input_ids"]

    def _pad(self, rows: list[list[int]]) -> dict[str, Tensor]:
        return pad_batch([{"input_ids": row} for row in rows], self.tokenizer.pad_token_id)

    def pack(self, bundle: Path, rank: int) -> None:
        """Write the heads, and the encoder's change cut to this rank."""
        base = StatementNetwork(self.origin["encoder"], self.origin["revision"])
        weights = base.encoder.state_dict(prefix="encoder.")
        save_file(compress(self.state_dict(), weights, rank), bundle, self.origin)

    @classmethod
    def unpack(cls, bundle: Path) -> "StatementNetwork":
        """Read what `pack` wrote. The first use downloads the public encoder."""
        with safe_open(bundle, "pt") as file:
            network = cls(file.metadata()["encoder"], file.metadata()["revision"])
        weights = network.state_dict()
        apply_update(weights, load_file(bundle))
        network.load_state_dict(weights)
        return network.eval()


class _FromTokens(nn.Module):
    def __init__(self, network: StatementNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        vectors = self.network.adapter(self.network.pool(**inputs))
        return {"vectors": vectors, "traits": self.network.traits(vectors)}


def _linear(weight: Tensor) -> nn.Linear:
    """A layer with this weight and a bias of zero. It draws no random numbers."""
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.weight, layer.bias = nn.Parameter(weight), nn.Parameter(torch.zeros(len(weight)))
    return layer
