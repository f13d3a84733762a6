"""A `Trainer` with separate learning rates for the encoder, the head and the selector."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import torch
from accelerate.data_loader import prepare_data_loader
from torch.optim import Optimizer
from torch.utils.data import DataLoader
from transformers import Trainer, TrainingArguments

from ..text.inputs import length_of
from .sampler import LengthBatches


@dataclass
class AbsaTrainingArguments(TrainingArguments):
    """`TrainingArguments`, in which `learning_rate` is the encoder's.

    Args:
        head_learning_rate: For the layers above the encoder.
        selector_learning_rate: For the automatic frequency selector.
        lora_rank: Train the encoder through LoRA of this rank; 0 trains it in full.
        freeze_embeddings: Keep the encoder's token embeddings as they are, which saves time.
        freeze_layers: Keep this many of its lowest layers as they are too, which saves more.
        keep_layers: Drop all but this many of its lowest layers, for a faster model; 0 keeps all.
        early_stopping_patience: Stop after this many evaluations without a gain; 0 never stops.
        word_vectors: A file in GloVe's format that the word embeddings start from.
        encoder_dropout: False switches it off. A run that sees most sentences once needs none,
            and on a CPU it takes up to a quarter of the time.
    """

    head_learning_rate: float = 1e-3
    selector_learning_rate: float = 5e-3
    lora_rank: int = 0
    freeze_embeddings: bool = True
    early_stopping_patience: int = 0
    word_vectors: str | None = None
    freeze_layers: int = 0
    keep_layers: int = 0
    encoder_dropout: bool = True


class AbsaTrainer(Trainer):
    """Also draws batches of similar length, in an order that a resumed run repeats."""

    args: AbsaTrainingArguments
    optimizer: Optimizer | None

    def get_train_dataloader(self) -> DataLoader:
        """Batches of similar length, unless the arguments ask for another order."""
        args, rows = self.args, self.train_dataset
        if args.train_sampling_strategy not in ("random", "group_by_length"):
            return super().get_train_dataloader()
        batches = LengthBatches(
            list(map(length_of, rows)),
            self._train_batch_size,
            args.seed if args.data_seed is None else args.data_seed,
            args.process_index,
            args.world_size,
        )
        loader = DataLoader(
            rows,
            batch_sampler=batches,
            collate_fn=self.data_collator,
            num_workers=args.dataloader_num_workers,
            generator=torch.Generator(),  # leaves the random numbers of dropout alone
        )
        # The batches are shared out already; accelerate would repeat rows to even them out.
        return prepare_data_loader(loader, args.device, 1, 0, put_on_device=True)

    def create_optimizer(self, model: Any = None) -> Optimizer:
        """An optimizer with a group for each learning rate and weight decay."""
        if self.optimizer is None:
            model = model or self.model
            decayed = set(self.get_decay_parameter_names(model))
            groups = defaultdict(list)
            for name, parameter in model.named_parameters():
                if parameter.requires_grad:
                    decay = self.args.weight_decay if name in decayed else 0.0
                    groups[self._learning_rate(name), decay].append(parameter)
            optimizer, settings = self.get_optimizer_cls_and_kwargs(self.args, model)
            self.optimizer = optimizer(
                [{"params": p, "lr": lr, "weight_decay": wd} for (lr, wd), p in groups.items()],
                **settings,
            )
        return self.optimizer

    def _learning_rate(self, name: str) -> float:
        path = name.split(".")
        if "frequencies" in path:
            return self.args.selector_learning_rate
        return self.args.head_learning_rate if "head" in path else self.args.learning_rate
