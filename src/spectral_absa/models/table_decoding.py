"""From the pair table's logits to scored triplets."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .configuration import PairTableTripletConfig
from .implied import decode_implied
from .scoring import rescore
from .table_head import TableLogits
from .tagging import Found, decode_implicit, decode_pairs, decode_triplets
from .terms import likeliest_tags


class Tagged(NamedTuple):
    """A sentence's tags, and how sure the model is of each."""

    tags: Sequence[int]
    sureness: Sequence[float]


def pair_probabilities(pair_logits: Tensor, both_triangles: bool) -> Tensor:
    """The symmetric table of probabilities that decoding reads."""
    table = pair_logits.float().softmax(-1)
    if both_triangles:
        return (table + table.transpose(1, 2)) / 2
    return torch.where(upper_triangle(table)[..., None], table, table.transpose(1, 2))


def upper_triangle(table: Tensor) -> Tensor:
    """(n, n) True on and above the diagonal of tables (batch, n, n, ...)."""
    return torch.ones(table.shape[1:3], dtype=torch.bool, device=table.device).triu()


def decode(logits: TableLogits, lengths: list[int], config: PairTableTripletConfig) -> list[Found]:
    """Each sentence's triplets: the explicit ones, then the implicit, then the implied."""

    def scored(kind: str, triplets: Found, tagged: Tagged) -> Found:
        fit = config.calibration(kind)
        return rescore(triplets, tagged.sureness, *fit) if fit else triplets

    tables = pair_probabilities(logits.pairs, config.use_both_triangles).cpu()
    pair_up = decode_pairs if config.task == "aesc" else decode_triplets
    sentences = []
    for row, (table, n) in enumerate(zip(tables, lengths, strict=True)):
        terms = _tag(logits.tags[row, :n], config.term_threshold)
        found = scored("explicit", pair_up(terms.tags, table), terms)
        if logits.implicit is not None:
            remarks = _tag(logits.implicit[row, :n], config.term_threshold)
            found += scored("implicit", decode_implicit(remarks.tags, table, found), remarks)
        if logits.verdicts is not None:
            verdicts = _holding(logits.verdicts[row], config)
            found += scored("implied", decode_implied(terms.tags, table, verdicts, found), terms)
        sentences.append(found)
    return sentences


def _tag(logits: Tensor, term_threshold: float) -> Tagged:
    probabilities = logits.float().softmax(-1)
    if term_threshold:
        return Tagged(*likeliest_tags(probabilities.tolist(), term_threshold))
    sureness, tags = probabilities.max(-1)
    return Tagged(tags.tolist(), sureness.tolist())


def _holding(logits: Tensor, config: PairTableTripletConfig) -> dict[int, float]:
    thresholds = config.implied_thresholds or {}
    return {
        index: probability
        for index, probability in enumerate(logits.float().sigmoid().tolist())
        if probability > thresholds.get(config.labels[index], 0.5)
    }
