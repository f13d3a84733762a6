"""The spectral classifier as its authors' code has it, in the places where ours differs.

These forms exist only while a run lasts. A saved model knows nothing of them.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from spectral_absa.models.spectral import modeling
from spectral_absa.models.spectral.frequency import filter_matrix
from spectral_absa.training import trainer


def no_first_token(_: Any, states: Tensor, mask: Tensor) -> Tensor:
    """Zeros in the place of the sentence's vector, so that the MLP sees the aspect's alone."""
    return torch.zeros_like(states[:, 0])


def padded_filter(keep: Tensor, mask: Tensor, _: int) -> Tensor:
    """The filter over the whole padded batch, at whatever length that has."""
    return filter_matrix(keep, torch.ones_like(mask), mask.shape[1])


FORMS: dict[str, tuple[Any, str, Any]] = {
    "no first token": (modeling.SpectralPreTrainedModel, "_class_token", no_first_token),
    "padded transform": (modeling, "filter_matrix", padded_filter),
    "random batches": (trainer, "length_of", lambda _: 1),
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
