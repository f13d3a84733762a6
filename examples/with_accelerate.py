"""Fine-tune in a loop of your own, on any number of processes.

accelerate launch examples/with_accelerate.py MODEL TRAIN OUTPUT
"""

import sys

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader

import spectral_absa as absa

name, train_file, output = sys.argv[1:]
accelerator = Accelerator(gradient_accumulation_steps=2)
model, tokenizer = absa.load_model(name)
rows = absa.encode_dataset(absa.read_dataset(train_file), tokenizer, model.config)
loader = DataLoader(rows, batch_size=4, shuffle=True, collate_fn=absa.AbsaCollator(tokenizer))
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-5)
model, optimizer, loader = accelerator.prepare(model.train(), optimizer, loader)

for epoch in range(3):
    for batch in loader:
        with accelerator.accumulate(model):
            loss = model(**batch).loss
            accelerator.backward(loss)
            optimizer.step()
            optimizer.zero_grad()
    accelerator.print(f"epoch {epoch + 1}: last loss {loss.item():.3f}")

if accelerator.is_main_process:
    accelerator.unwrap_model(model).save_pretrained(output)
    tokenizer.save_pretrained(output)
accelerator.end_training()
