"""Aspect-based sentiment analysis for Hugging Face transformers.

Names are imported on first use, so that the command line shows its help without torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
