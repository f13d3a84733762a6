"""Write the model that a bundled one's training starts from.

    python scripts/bundling/start.py NAME FOLDER [--encoder ENCODER]

A multilingual one is its English counterpart's head on another encoder. A fast one goes on from the
one of its name in format 1.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from transformers import set_seed

from spectral_absa.hub.bundled import unpack
from spectral_absa.hub.checkpoints import load_model
from spectral_absa.models.configuration import PairTableTripletConfig
from spectral_absa.training.start import start_from_encoder

FORMAT_1 = "8ceae5b"
TABLE_SHAPE = "num_layers", "use_char_lstm", "use_word_embeddings", "styles"
TABLE_SHAPE += "implicit_aspects", "implied_opinions", "requests", "read_questions"
READS_ENCODER = "words.projection", "verdicts"


def released(name: str, folder: Path) -> None:
    """From the history."""
    stored = f"{FORMAT_1}:src/spectral_absa/bundled/{name}.safetensors"
    with TemporaryDirectory() as scratch:
        bundle = Path(scratch, "released.safetensors")
        bundle.write_bytes(subprocess.check_output(["git", "show", stored]))
        unpack(bundle, folder)


def with_english_head(english: str, encoder: str, folder: Path) -> None:
    """The pair table keeps what it knows of pairing. Layers that read the encoder start afresh."""
    set_seed(0)
    source, _ = load_model(english)
    has_table = isinstance(source.config, PairTableTripletConfig)
    shape = {key: getattr(source.config, key) for key in TABLE_SHAPE if has_table}
    model, tokenizer = start_from_encoder(encoder, source.config.task, source.config.labels, shape)
    if has_table:
        head = source.head.state_dict()
        kept = {key: value for key, value in head.items() if not key.startswith(READS_ENCODER)}
        model.head.load_state_dict(kept, strict=False)
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)


def main(name: str, folder: Path, encoder: str = "FacebookAI/xlm-roberta-base") -> None:
    if name.endswith("-multilingual"):
        with_english_head(name.removesuffix("-multilingual"), encoder, folder)
    else:
        released(name, folder)


if __name__ == "__main__":
    typer.run(main)
