"""Training arguments that suit the model and the amount of data."""

import math
import sys

from transformers import TrainingArguments

from ..models.configuration import AbsaConfig
from ..runtimes.hardware import default_device
from ..tasks import find_task
from .settings import Settings

ENOUGH_STEPS = 300


def default_epochs(
    args: TrainingArguments, config: AbsaConfig, sentences: int, *, is_new: bool
) -> int:
    """Enough for `ENOUGH_STEPS`, within bounds. A trained model (not `is_new`) needs fewer.

    The upper bound is on one device's steps, so that more devices never take fewer.
    """
    fewest, most = (find_task(config.task).DEFAULTS.fewest_epochs, 30) if is_new else (3, 10)
    batch_size = args.per_device_train_batch_size * args.gradient_accumulation_steps
    steps = min(ENOUGH_STEPS, most * math.ceil(sentences / batch_size))
    steps_in_epoch = math.ceil(sentences / (batch_size * count_devices(args)))
    return max(math.ceil(steps / steps_in_epoch), fewest)


def count_devices(args: TrainingArguments) -> int:
    """Over all processes. A lone process takes all of its GPUs, by `DataParallel`."""
    return args.world_size * max(1, args.n_gpu)


def with_defaults(given: Settings, config: AbsaConfig, *, has_dev: bool, is_new: bool) -> Settings:
    """`given`, completed but for the epochs. A trained model needs a gentler head."""
    task = find_task(config.task).DEFAULTS
    batch_size = given.get("per_device_train_batch_size", task.batch_size if is_new else 8)
    if batch_size < 1:
        raise ValueError(f"per_device_train_batch_size must be at least 1, not {batch_size}")
    if (accumulated := given.get("gradient_accumulation_steps", 1)) < 1:
        raise ValueError(f"gradient_accumulation_steps must be at least 1, not {accumulated}")
    small = config.get_text_config().hidden_size < 768
    rate = 4e-4 if given.get("lora_rank") else 1e-4 if small else 3e-5

    on_cpu = given.get("use_cpu", default_device() == "cpu")
    strategy = given.get("eval_strategy", "no")
    if strategy == "no":
        strategy = "steps" if given.keys() & {"save_steps", "eval_steps"} else "epoch"
    defaults: Settings = {
        "per_device_train_batch_size": batch_size,
        "learning_rate": rate,
        "head_learning_rate": task.head_learning_rate if is_new else 5e-4,
        "warmup_steps": 0.1,
        "weight_decay": 0.01,
        "save_strategy": strategy,
        "save_steps": given.get("eval_steps", 500),
        "save_total_limit": 2,
        "logging_strategy": "epoch",
        "use_cpu": on_cpu,
        "dataloader_pin_memory": not on_cpu,
        "disable_tqdm": not sys.stderr.isatty(),
    }
    settings = defaults | given
    if has_dev:
        choosing = settings["save_strategy"] != "no" and given.get("eval_strategy") != "no"
        return {
            "eval_strategy": settings["save_strategy"],
            "eval_steps": settings["save_steps"],
            "load_best_model_at_end": choosing,
            "metric_for_best_model": task.best_by,
        } | settings
    for key in "early_stopping_patience", "load_best_model_at_end":
        if given.get(key):
            raise ValueError(f"{key} needs dev data; give `dev`")
    return settings
