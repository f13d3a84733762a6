"""Makes the models known to transformers' Auto classes."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from .configuration import PairTableTripletConfig, RobertaSpectralAspectConfig, SpectralAspectConfig
from .modeling_pair_table import PairTableTripletModel
from .modeling_spectral import RobertaForSpectralAspectClassification, SpectralAspectClassifier
from .pipeline_aspects import AspectSentimentPipeline as AspectSentimentPipeline
from .pipeline_triplets import TripletExtractionPipeline as TripletExtractionPipeline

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
