"""One training run, from records to a saved model with its card."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from transformers import EarlyStoppingCallback, set_seed

from ..data.collators import AbsaCollator, encode_dataset
from ..data.records import Record, parse_records
from ..data.splits import without
from ..hub.loading import ModelName, make_pipeline
from ..models.card import write_card
from ..runtimes.threads import limit_threads
from .adapters import add_lora
from .calibration import calibrate, forget_calibration
from .checkpoints import RunFolder
from .defaults import with_defaults
from .freezing import freeze_layers
from .glove import read_glove
from .layers import keep_layers
from .metrics import compute_aesc_metrics, compute_aspect_metrics, compute_triplet_metrics
from .settings import Settings, sort_settings
from .start import Start, labels_in, start_from_encoder, start_from_model
from .trainer import AbsaTrainer, AbsaTrainingArguments

logger = logging.getLogger(__name__)

METRICS = {
    "aspects": compute_aspect_metrics,
    "triplets": compute_triplet_metrics,
    "aesc": compute_aesc_metrics,
}


def train(
    task: str,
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
) -> dict[str, float]:
    """Train and save a model. The same call again resumes a run that was cut short.

    Args:
        task: "aspects", "triplets" or "aesc".
        data: Labelled records, such as a `datasets.Dataset`.
        encoder: Start a new head on this encoder, or ...
        model: ... go on from this trained model.
        dev: Records that choose the best epoch and calibrate the scores. Without them the last
            epoch is kept.
        settings: Fields of the model's config and of `AbsaTrainingArguments`, and `labels`.
        data_names, dev_name: What the model card calls the data.

    Returns:
        The saved model's scores on `dev`.
    """
    if task not in METRICS:
        raise ValueError(f"there is no task {task!r}; choose from {', '.join(METRICS)}")
    if (encoder is None) == (model is None):
        raise ValueError("give either --encoder, to start anew, or --model, to go on from one")
    folder = RunFolder(Path(output))
    if not overwrite:
        folder.refuse_occupied()
    records, dev_records = parse_records(data), parse_records([] if dev is None else dev)
    if shared := len(dev_records) - len(without(dev_records, records)):
        logger.warning("%d texts are in both train and dev, which flatters the dev scores", shared)

    model_settings, given = sort_settings(settings or {}, task)
    limit_threads()
    set_seed(given.get("seed", 42))
    labels = model_settings.pop("labels", None) or labels_in(records + dev_records, task)
    glove = given.get("word_vectors")
    network, tokenizer = _start(task, encoder, model, labels, model_settings, glove, records)
    forget_calibration(network.config)
    rows = encode_dataset(records, tokenizer, network.config)
    dev_rows = (
        _by_length(encode_dataset(dev_records, tokenizer, network.config)) if dev_records else None
    )
    arguments = with_defaults(
        given, network.config, len(rows), has_dev=bool(dev_rows), is_new=not model
    )
    args = AbsaTrainingArguments(str(folder.checkpoints), **arguments)

    keep_layers(network.base_model, args.keep_layers)
    if args.freeze_embeddings:
        network.base_model.get_input_embeddings().requires_grad_(False)
    learner = add_lora(network, args.lora_rank) if args.lora_rank else network
    freeze_layers(network.base_model, args.freeze_layers)
    with args.main_process_first(local=False):
        run = [
            task,
            encoder,
            str(model),
            dict(settings or {}),
            args.world_size,
            records,
            dev_records,
        ]
        folder.claim(run, overwrite, leads=args.should_save)
    patience = args.early_stopping_patience
    trainer = AbsaTrainer(
        learner,
        args,
        AbsaCollator(tokenizer),
        rows,
        dev_rows,
        processing_class=tokenizer,
        compute_metrics=METRICS[task],
        callbacks=[EarlyStoppingCallback(patience)] if patience else None,
    )
    if checkpoint := folder.last_checkpoint() or args.resume_from_checkpoint:
        logger.info("Resuming from %s", checkpoint)
    trainer.train(checkpoint)

    network = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    network = network.merge_and_unload() if args.lora_rank else network
    if not all(math.isfinite(weight.detach().sum()) for weight in network.parameters()):
        raise ValueError(
            "training diverged to weights that aren't finite; lower the learning rates"
        )
    scores = {}
    if dev_records:
        scores = calibrate(make_pipeline(network, tokenizer, args.device), dev_records)
    if args.should_save:
        network.save_pretrained(folder.draft)
        tokenizer.save_pretrained(folder.draft)
        write_card(
            network.config,
            folder.draft,
            datasets=data_names,
            scores={f"{dev_name}:dev": scores},
            details=_describe(trainer, len(records), continued=bool(model)),
        )
        folder.finish()
    trainer.accelerator.wait_for_everyone()
    return scores


def _start(
    task: str,
    encoder: str | None,
    model: ModelName | None,
    labels: Any,
    settings: Settings,
    glove: str | None,
    records: list[Record],
) -> Start:
    if not isinstance(labels, list) or len({str(label) for label in labels}) < len(labels):
        raise ValueError(f'labels must be a list of distinct names, as in ["a", "b"], not {labels}')
    labels = [str(label) for label in labels]
    if glove and (model or task == "aspects" or settings.get("use_word_embeddings") is False):
        raise ValueError("word_vectors needs a new pair-table model with use_word_embeddings")
    if model is not None:
        return start_from_model(model, task, labels, settings)
    if not glove:
        return start_from_encoder(str(encoder), task, labels, settings)
    vectors = read_glove(glove, (record["text"] for record in records))
    table = torch.tensor(list(vectors.values()))
    settings = settings | {"word_vocabulary": list(vectors), "word_embedding_size": table.shape[1]}
    network, tokenizer = start_from_encoder(str(encoder), task, labels, settings)
    network.head.words.embedding.weight.data[: len(table)] = table
    return network, tokenizer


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
        f"and seed {args.seed}, on {args.world_size} x {args.device.type}. "
        "Dev data, if any, chose the checkpoint, so its scores lean high.\n\n"
        "The licence is for the model's owner to set: the terms of the training data, and of the "
        "model that training started from, apply."
    )
