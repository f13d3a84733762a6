"""Write the model that a multilingual triplet model's training starts from.

    python scripts/bundling/start.py ENGLISH_MODEL ENCODER FOLDER

It is the English model's head on another encoder. The pair table keeps what it knows of pairing,
and the layers that read the encoder start afresh.
"""

from pathlib import Path

import typer
from transformers import set_seed

from spectral_absa.hub.checkpoints import load_model
from spectral_absa.training.start import start_from_encoder

SHAPE = "num_layers", "use_char_lstm", "use_word_embeddings", "styles"
SHAPE += "implicit_aspects", "implied_opinions", "requests", "read_questions"
READS_ENCODER = "words.projection", "verdicts"


def main(english: str, encoder: str, folder: Path) -> None:
    set_seed(0)
    source, _ = load_model(english)
    shape = {key: getattr(source.config, key) for key in SHAPE}
    model, tokenizer = start_from_encoder(encoder, "triplets", source.config.labels, shape)
    head = source.head.state_dict()
    kept = {key: value for key, value in head.items() if not key.startswith(READS_ENCODER)}
    model.head.load_state_dict(kept, strict=False)
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)


if __name__ == "__main__":
    typer.run(main)
