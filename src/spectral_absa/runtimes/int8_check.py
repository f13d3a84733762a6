"""Whether a model runs in int8 without being asked to."""

import json
from contextlib import suppress
from pathlib import Path

from ..hub.bundled import bundle_of

ENOUGH = 0.95
"""The least `int8_agreement` with which it does."""


def is_checked(checkpoint: Path) -> bool:
    """Whether a model is a bundled one, or was found to give nearly its own answers in int8."""
    with suppress(OSError, ValueError, LookupError, TypeError):  # opening the model names a fault
        config = json.loads((checkpoint / "config.json").read_text("utf-8-sig"))
        return bool(bundle_of(checkpoint)) or config["int8_agreement"] >= ENOUGH
    return False
