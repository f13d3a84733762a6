"""One training run, from records to a saved model with its card."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from transformers import EarlyStoppingCallback, TrainerCallback, set_seed

from ..data.records import Checked, Record, parse_records
from ..data.splits import without
from ..errors import saving
from ..evaluation.calibration import calibrate
from ..hub.checkpoints import ModelName, load_model
from ..models.card import write_card
from ..runtimes.hardware import limit_threads
from ..sharing.uploads import push, require_token
from ..tasks import all_tasks, find_task
from .adapters import add_lora
from .checkpoints import RunFolder
from .collators import AbsaCollator, encode_dataset
from .defaults import count_devices, default_epochs, with_defaults
from .glove import read_glove
from .layers import freeze_layers, keep_layers, stop_dropout
from .settings import Settings, sort_settings
from .start import Start, labels_in, start_from_encoder, start_from_model
from .trainer import AbsaTrainer, AbsaTrainingArguments

logger = logging.getLogger(__name__)

_CARRY_ON = "make room on the disk, and the same command carries on"


def train(
    task: str | None,
    data: Iterable[Any],
    output: str | Path,
    *,
    encoder: str | None = None,
    model: ModelName | None = None,
    dev: Iterable[Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    data_names: Sequence[str] = (),
    dev_name: str = "dev data",
    callbacks: Iterable[TrainerCallback] = (),
) -> dict[str, float]:
    """Train and save a model. The same call again resumes a run that was cut short.

    Args:
        task: "aspects", "triplets" or "aesc". With `model`, None takes that model's.
        data: Labelled records, such as a `datasets.Dataset`.
        output: The folder for the model.
        encoder: Start a new head on this encoder, or ...
        model: ... go on from this trained model.
        dev: Records that choose the best epoch and calibrate the scores. Without them the last
            epoch is kept.
        settings: Fields of the model's config and of `AbsaTrainingArguments`, and `labels`.
        overwrite: Replace a finished model, or another run's checkpoints.
        data_names: What the model card calls the training data.
        dev_name: What it calls the dev data.
        callbacks: For the `Trainer`, to watch the run.

    Returns:
        The saved model's scores on `dev`.
    """
    if (encoder is None) == (model is None):
        raise ValueError("give either `encoder`, to start anew, or `model`, to go on from one")
    if task is None and model is None:
        raise ValueError(f"a new model needs a `task`: {', '.join(all_tasks())}")
    task = task or load_model(str(model))[0].config.task
    model_settings, given = sort_settings(settings or {}, task)
    destination = _destination(given)
    with RunFolder(Path(output)).locked() as folder:
        if not overwrite:
            folder.refuse_occupied()
        records, dev_records = parse_records(data), parse_records([] if dev is None else dev)
        if shared := len(dev_records) - len(without(dev_records, records)):
            logger.warning(
                "%d texts are in both train and dev, which flatters the dev scores", shared
            )

        limit_threads()
        set_seed(given.get("seed", 42))
        glove = given.get("word_vectors")
        start = _start(task, encoder, model, model_settings, glove, Checked(records + dev_records))
        trainer = _trainer(start, given, folder, records, dev_records, is_new=not model)
        for callback in callbacks:
            trainer.add_callback(callback)
        args = trainer.args
        with args.main_process_first(local=False):
            run = [task, encoder, str(model), dict(settings or {}), count_devices(args)]
            folder.claim([*run, records, dev_records], overwrite, leads=args.should_save)
        network = _fit(trainer, folder)

        pipeline = network.as_pipeline(start.tokenizer)
        scores = calibrate(pipeline, dev_records) if dev_records else {}
        if args.should_save:
            with saving(folder.path, _CARRY_ON):
                network.save_pretrained(folder.draft)
                start.tokenizer.save_pretrained(folder.draft)
                write_card(
                    network.config,
                    folder.draft,
                    datasets=data_names,
                    scores={f"{dev_name}:dev": scores},
                    details=_describe(trainer, len(records), continued=bool(model)),
                )
                folder.finish()
        trainer.accelerator.wait_for_everyone()
    if destination and args.should_save:
        private = given.get("hub_private_repo") is not False
        logger.info("Uploaded to %s", push(folder.path, destination, private=private))
    return scores


def _destination(given: Settings) -> str | None:
    """Takes pushing out of `Trainer`'s hands, which would publish the checkpoints' folder."""
    if not given.pop("push_to_hub", False):
        return None
    if not given.get("hub_model_id"):
        raise ValueError("push_to_hub needs the setting hub_model_id, as owner/name")
    require_token()
    return given["hub_model_id"]


def _start(
    task: str,
    encoder: str | None,
    model: ModelName | None,
    settings: Settings,
    glove: str | None,
    records: list[Record],
) -> Start:
    named = settings.pop("labels", None)
    labels = named or labels_in(records, task)
    if not isinstance(labels, list) or len({str(label) for label in labels}) < len(labels):
        raise ValueError(f'labels must be a list of distinct names, as in ["a", "b"], not {labels}')
    labels = [str(label) for label in labels]
    has_embeddings = "use_word_embeddings" in find_task(task).CONFIG.setting_names()
    if glove and (model or not has_embeddings or settings.get("use_word_embeddings") is False):
        raise ValueError("word_vectors needs a new pair-table model with use_word_embeddings")
    if model is not None:
        return start_from_model(model, task, labels, settings, keep_labels=not named)
    if not glove:
        return start_from_encoder(str(encoder), task, labels, settings)
    vectors = read_glove(glove, (record["text"] for record in records))
    table = torch.tensor(list(vectors.values()))
    settings = settings | {"word_vocabulary": list(vectors), "word_embedding_size": table.shape[1]}
    start = start_from_encoder(str(encoder), task, labels, settings)
    start.model.head.words.embedding.weight.data[: len(table)] = table
    return start


def _trainer(
    start: Start,
    given: Settings,
    folder: RunFolder,
    records: list[Record],
    dev_records: list[Record],
    is_new: bool,
) -> AbsaTrainer:
    network, tokenizer = start
    config = network.config
    config.forget_calibration()
    rows = encode_dataset(records, tokenizer, config)
    dev_rows = _by_length(encode_dataset(dev_records, tokenizer, config)) if dev_records else None
    arguments = with_defaults(given, config, has_dev=bool(dev_rows), is_new=is_new)
    args = AbsaTrainingArguments(str(folder.checkpoints), **arguments)
    if "num_train_epochs" not in given:
        args.num_train_epochs = default_epochs(args, config, len(rows), is_new=is_new)

    keep_layers(network.base_model, args.keep_layers)
    if not args.encoder_dropout:
        stop_dropout(network.base_model)
    if args.bf16 and args.use_cpu:  # there the fused kernel's backward pass is ten times slower
        network.set_attn_implementation("eager")
    if args.freeze_embeddings:
        network.base_model.get_input_embeddings().requires_grad_(False)
    learner = add_lora(network, args.lora_rank) if args.lora_rank else network
    freeze_layers(network.base_model, args.freeze_layers)
    patience = args.early_stopping_patience
    return AbsaTrainer(
        learner,
        args,
        AbsaCollator(tokenizer),
        rows,
        dev_rows,
        processing_class=tokenizer,
        compute_metrics=find_task(config.task).compute_metrics,
        callbacks=[EarlyStoppingCallback(patience)] if patience else None,
    )


def _fit(trainer: AbsaTrainer, folder: RunFolder) -> Any:
    if checkpoint := folder.last_checkpoint() or trainer.args.resume_from_checkpoint:
        logger.info("Resuming from %s", checkpoint)
    with saving(folder.checkpoints, _CARRY_ON):
        trainer.train(checkpoint)
    network = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    network = network.merge_and_unload() if trainer.args.lora_rank else network
    if not all(math.isfinite(weight.detach().sum()) for weight in network.parameters()):
        raise ValueError(
            "training diverged to weights that aren't finite; lower the learning rates"
        )
    return network


def _by_length(rows: Dataset) -> Dataset:
    """Sorted rows need little padding."""
    lengths = [len(ids) for ids in rows["input_ids"]]
    return rows.select(sorted(range(len(rows)), key=lengths.__getitem__))


def _describe(trainer: AbsaTrainer, texts: int, continued: bool) -> str:
    args, state = trainer.args, trainer.state
    return (
        "## Training\n\n"
        f"{'Fine-tuned from a trained model' if continued else 'Trained'} on {texts} texts for "
        f"{state.global_step} steps, with batches of {args.per_device_train_batch_size}, "
        f"learning rates of {args.learning_rate} (encoder) and {args.head_learning_rate} (head) "
        f"and seed {args.seed}, on {count_devices(args)} x {args.device.type}. "
        "Dev data, if any, chose the checkpoint, so its scores lean high.\n\n"
        "The licence is for the model's owner to set: the terms of the training data, and of the "
        "model that training started from, apply."
    )
