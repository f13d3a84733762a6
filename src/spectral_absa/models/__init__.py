"""The two papers' networks. Importing this makes them known to transformers' Auto classes."""

import transformers

from .pair_table.modeling import PairTableTripletModel
from .pretrained import AbsaPreTrainedModel
from .spectral.modeling import RobertaForSpectralAspectClassification, SpectralAspectClassifier


def register(*models: type[AbsaPreTrainedModel]) -> None:
    """Let the Auto classes open these models without running a checkpoint's own code."""
    for model in models:
        config = model.config_class
        transformers.AutoConfig.register(config.model_type, config, exist_ok=True)
        for name in model.auto_classes:
            getattr(transformers, name).register(config, model, exist_ok=True)


register(PairTableTripletModel, RobertaForSpectralAspectClassification, SpectralAspectClassifier)
