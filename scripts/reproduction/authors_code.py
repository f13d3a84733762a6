"""The spectral classifier as its authors' code has it, in the places where ours differs.

These forms exist only while a run lasts. A saved model knows nothing of them.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from spectral_absa.models.spectral import modeling
from spectral_absa.models.spectral.frequency import filter_matrix
from spectral_absa.text import passages
from spectral_absa.text.sentences import Offsets, Word, spell


def no_first_token(_: Any, states: Tensor, mask: Tensor) -> Tensor:
    """Zeros in the place of the sentence's vector, so that the MLP sees the aspect's alone."""
    return torch.zeros_like(states[:, 0])


def padded_filter(keep: Tensor, mask: Tensor, _: int) -> Tensor:
    """The filter over the whole padded batch, at whatever length that has."""
    return filter_matrix(keep, torch.ones_like(mask), mask.shape[1])


class HeavyDropoutHead(modeling.SpectralHead):
    """Drops half of the encoder's output and 0.3 of the MLP's hidden layer, and nothing between."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.dropout = nn.Identity()
        _drop_input(self.layers[0], 0.5)
        _drop_input(self.classifier, 0.3)


def _drop_input(layer: nn.Module, rate: float) -> None:
    layer.register_forward_pre_hook(lambda _, x: (F.dropout(x[0], rate, layer.training), *x[1:]))


def spaced_words(words: Iterable[Word]) -> tuple[str, list[Offsets]]:
    """A space before each word, also before the first one and before punctuation."""
    text, offsets = spell([word._replace(spaced=True) for word in words])
    return f" {text}", [(start + 1, end + 1) for start, end in offsets]


FORMS: dict[str, tuple[Any, str, Any]] = {
    "no first token": (modeling.SpectralPreTrainedModel, "_class_token", no_first_token),
    "padded transform": (modeling, "filter_matrix", padded_filter),
    "heavy dropout": (modeling, "SpectralHead", HeavyDropoutHead),
    "spaced words": (passages, "spell", spaced_words),
}


@contextmanager
def authors_forms(names: Iterable[str]) -> Iterator[None]:
    """Meanwhile, the package has these of `FORMS`."""
    with ExitStack() as stack:
        for name in names:
            stack.enter_context(patch.object(*FORMS[name]))
        yield


def by_aspect(records: Iterable[Any]) -> list[Any]:
    """A record for each aspect, which then has a pass of the encoder to itself."""
    return [
        record | {"mentions": [mention]} for record in records for mention in record["mentions"]
    ]
