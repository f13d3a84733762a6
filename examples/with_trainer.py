"""Fine-tune under a plain `Trainer`.

python examples/with_trainer.py MODEL TRAIN DEV OUTPUT
"""

import sys

from transformers import EarlyStoppingCallback, Trainer, TrainingArguments

import spectral_absa as absa

name, train_file, dev_file, output = sys.argv[1:]
model, tokenizer = absa.load_model(name)
train, dev = (
    absa.encode_dataset(absa.read_dataset(file), tokenizer, model.config)
    for file in (train_file, dev_file)
)
aspects = model.config.task == "aspects"

trainer = Trainer(
    model,
    TrainingArguments(
        output,
        learning_rate=3e-5,
        num_train_epochs=5,
        eval_strategy="epoch",
        save_strategy="epoch",
        save_total_limit=1,
        load_best_model_at_end=True,
        metric_for_best_model="accuracy" if aspects else "f1",
    ),
    data_collator=absa.AbsaCollator(tokenizer),
    train_dataset=train,
    eval_dataset=dev,
    processing_class=tokenizer,
    compute_metrics=absa.compute_aspect_metrics if aspects else absa.compute_triplet_metrics,
    callbacks=[EarlyStoppingCallback(2)],
)
trainer.train()
trainer.save_model()
print(trainer.predict(dev).metrics)
