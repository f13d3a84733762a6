"""Fine-tune the encoder through LoRA and the head in full, then save the merged weights.

python examples/with_lora.py MODEL TRAIN OUTPUT
"""

import sys

from peft import LoraConfig, get_peft_model
from transformers import Trainer, TrainingArguments

import spectral_absa as absa

name, train_file, output = sys.argv[1:]
model, tokenizer = absa.load_model(name)
rows = absa.encode_dataset(absa.read_dataset(train_file), tokenizer, model.config)

# No task_type. The pattern names RoBERTa's and BERT's layers; absa.add_lora suits any encoder.
targets = r".*encoder\.layer\..*\.(query|key|value|dense)"
lora = LoraConfig(r=16, lora_alpha=32, target_modules=targets, modules_to_save=["head"])
model = get_peft_model(model, lora)

arguments = TrainingArguments(output, learning_rate=4e-4, num_train_epochs=5, save_strategy="no")
Trainer(model, arguments, absa.AbsaCollator(tokenizer), rows).train()

model.merge_and_unload().save_pretrained(output)  # an adapter alone wouldn't load by AutoModel
tokenizer.save_pretrained(output)
