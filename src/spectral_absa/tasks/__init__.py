"""One module for each task, with the parts that `base.Task` lists. The rest is what they share."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from transformers import CONFIG_MAPPING, MODEL_MAPPING

from ..errors import ModelError
from .base import Task


@cache
def all_tasks() -> dict[str, Task]:
    """The modules here that have a model, by name."""
    names = (module.name for module in pkgutil.iter_modules(__path__))
    modules: dict[str, Any] = {name: import_module(f"{__name__}.{name}") for name in names}
    return {name: module for name, module in modules.items() if hasattr(module, "MODEL")}


def model_class_of(model_type: str) -> Any:
    """The class of the models whose config.json has this `model_type`."""
    all_tasks()  # which register their models
    if model_type not in CONFIG_MAPPING:
        raise ModelError(f"this release has no {model_type!r} model: upgrade spectral_absa")
    return MODEL_MAPPING[CONFIG_MAPPING[model_type]]


def find_task(name: str) -> Task:
    """The task of this name, such as a config's `task`."""
    if name not in all_tasks():
        raise ValueError(f"there is no task {name!r}; choose from {', '.join(all_tasks())}")
    return all_tasks()[name]
