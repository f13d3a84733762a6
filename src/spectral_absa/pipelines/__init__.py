"""Running a model on raw text. Only `base` and `torch_runtime` import torch."""
