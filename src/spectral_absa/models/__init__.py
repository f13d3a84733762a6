"""The models and all they need to run on raw text.

These files are copied into every checkpoint. They stay in one flat folder, import each other as
`from .x import y`, and use only the standard library, torch, numpy, transformers and
huggingface_hub.
"""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from .configuration import PairTableTripletConfig, RobertaSpectralAspectConfig, SpectralAspectConfig
from .modeling_pair_table import PairTableTripletModel
from .modeling_spectral import RobertaForSpectralAspectClassification, SpectralAspectClassifier
from .pipeline_aspects import AspectSentimentPipeline
from .pipeline_triplets import TripletExtractionPipeline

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

MODEL_CLASSES: dict[str, Any] = {
    RobertaSpectralAspectConfig.model_type: RobertaForSpectralAspectClassification,
    SpectralAspectConfig.model_type: SpectralAspectClassifier,
    PairTableTripletConfig.model_type: PairTableTripletModel,
}

for _model_type, _model in MODEL_CLASSES.items():
    AutoConfig.register(_model_type, _model.config_class, exist_ok=True)
    AutoModel.register(_model.config_class, _model, exist_ok=True)
    if _model is not PairTableTripletModel:
        AutoModelForSequenceClassification.register(_model.config_class, _model, exist_ok=True)
    _model.config_class.register_for_auto_class()
    _model.register_for_auto_class("AutoModel")
