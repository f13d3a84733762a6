"""The models and all they need to run on raw text.

These files are copied into every checkpoint. They stay in one flat folder, import each other as
`from .x import y`, and use only the standard library, torch, numpy, transformers and
huggingface_hub. Those that read text and decode use only numpy, so that a graph runs without torch.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

# A program may count on this import to register the models. The command line waits until it must.
if TYPE_CHECKING or "spectral_absa.cli" not in sys.modules:
    from .registry import (
        MODEL_CLASSES,
        AspectSentimentPipeline,
        PairTableTripletConfig,
        PairTableTripletModel,
        RobertaForSpectralAspectClassification,
        RobertaSpectralAspectConfig,
        SpectralAspectClassifier,
        SpectralAspectConfig,
        TripletExtractionPipeline,
    )

__all__ = [
    "MODEL_CLASSES",
    "AspectSentimentPipeline",
    "PairTableTripletConfig",
    "PairTableTripletModel",
    "RobertaForSpectralAspectClassification",
    "RobertaSpectralAspectConfig",
    "SpectralAspectClassifier",
    "SpectralAspectConfig",
    "TripletExtractionPipeline",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".registry", __name__), name)
