"""The models that ship with the package: each an update over a public encoder, and a card.

Only packing and merging import torch, so that a model in the cache is found without it.
"""

import json
import logging
import re
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download, try_to_load_from_cache
from safetensors import safe_open

from ..cache import MODEL_CODE, cache_root, cached_folder, code_fingerprint, fingerprint
from ..errors import ModelError
from ..text.own_words import TEXT_RULES

logger = logging.getLogger(__name__)

FOLDER = Path(__file__).parent.parent / "bundled"
MAX_BYTES = 14_000_000
PLOT = "-reliability.png"
"""What follows the model's name in that of the picture in its card."""
GRAPH = ".onnx.gz"
"""The ending of a model's int8 graph, which was traced beforehand and lies beside its weights."""
ROUTES = {"auto": "triplets", "aspects-auto": "aspects"}
"""Names that stand for two models: this English one, and the one with "-multilingual"."""
MODEL_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
NEEDED_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
"""With these in the cache, a pinned model takes no request."""


def bundled_names() -> list[str]:
    """The models that this installation holds."""
    return sorted(file.stem for file in FOLDER.glob("*.safetensors"))


def with_partner(names: list[str]) -> list[str]:
    """The names, and beside a lone bundled one the other task's model of its tier."""
    if len(names) == 1 and names[0] in ROUTES:
        return list(dict.fromkeys([*names, *ROUTES]))
    if len(names) > 1 or names[0] not in bundled_names():
        return names
    tier = names[0].partition("-")[2]
    return list(
        dict.fromkeys([*names, *(x for x in bundled_names() if x.partition("-")[2] == tier)])
    )


def bundled_checkpoint(name: str) -> Path:
    """An ordinary checkpoint of a bundled model, merged into the cache on first use."""
    bundle = FOLDER / f"{name}.safetensors"
    digest = fingerprint([bundle, *_card(name)], code_fingerprint(*MODEL_CODE))
    return cached_folder(f"{name}-{digest[:16]}", partial(unpack, bundle))


def bundle_of(checkpoint: Path) -> Path | None:
    """The bundle that a folder was merged from, if any."""
    name = re.fullmatch("(.*)-[0-9a-f]{16}", checkpoint.name)
    is_ours = checkpoint.parent == cache_root() and name and name[1] in bundled_names()
    return FOLDER / f"{name[1]}.safetensors" if name and is_ours else None


def pack(
    checkpoint: Path,
    bundle: Path,
    encoder: str,
    revision: str,
    rank: int,
    moments: Mapping[str, Any] | None = None,
) -> None:
    """Write `checkpoint` as an update over the `encoder` that it was trained from.

    Args:
        moments: What `input_moments` gives on some training texts.
    """
    from safetensors.torch import load_file, save_file

    from ..models.pretrained import hub_id
    from ..tasks import model_class_of
    from .compression import compress

    config = json.loads((checkpoint / "config.json").read_text("utf-8"))
    config["base_encoder"] = hub_id(encoder)
    prefix = model_class_of(config["model_type"]).base_model_prefix
    base = _encoder_weights(fetch_encoder(encoder, revision), prefix)
    update = compress(load_file(checkpoint / "model.safetensors"), base, rank, moments)
    if (size := sum(tensor.nbytes for tensor in update.values())) > MAX_BYTES:
        raise ValueError(f"the update takes {size:,} bytes, over {MAX_BYTES:,}; lower the rank")
    save_file(
        update, bundle, {"config": json.dumps(config), "encoder": encoder, "revision": revision}
    )


def update_config(bundle: Path, **settings: object) -> None:
    """Store what can be fitted only after packing, such as the calibration."""
    from safetensors.torch import load, save

    metadata = _metadata(bundle)
    metadata["config"] = json.dumps(json.loads(metadata["config"]) | settings)
    bundle.write_bytes(save(load(bundle.read_bytes()), metadata))


def unpack(bundle: Path, checkpoint: Path) -> None:
    """Merge a bundle into its encoder, and write an ordinary checkpoint."""
    from safetensors.torch import load_file
    from transformers import AutoTokenizer

    from ..tasks import model_class_of
    from .compression import apply_update

    metadata = _metadata(bundle)
    encoder = fetch_encoder(metadata["encoder"], metadata["revision"])
    logger.info("First use of %r: merging it into %s", bundle.stem, metadata["encoder"])
    settings = json.loads(metadata["config"])
    if (
        settings.get("text_rules", 1) > 1
    ):  # later rules only leave text out, which needs no training
        settings["text_rules"] = TEXT_RULES
    model_class = model_class_of(settings["model_type"])
    config = model_class.config_class.from_dict(settings)

    depth = config.get_text_config().num_hidden_layers
    weights = _encoder_weights(encoder, model_class.base_model_prefix, num_hidden_layers=depth)
    apply_update(weights, load_file(bundle))
    model_class.from_pretrained(None, config=config, state_dict=weights).save_pretrained(checkpoint)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(checkpoint)
    for file in _card(bundle.stem):
        shutil.copyfile(file, checkpoint / ("README.md" if file.suffix == ".md" else file.name))


def _metadata(bundle: Path) -> dict[str, str]:
    with safe_open(bundle, "pt") as file:
        return file.metadata()


def _card(name: str) -> list[Path]:
    """The card and its plot. A wheel has them beside the weights, and a clone in model_cards."""
    place = FOLDER if (FOLDER / f"{name}.md").exists() else FOLDER.parents[2] / "model_cards"
    return [*place.glob(f"{name}.md"), *place.glob(f"{name}{PLOT}")]


def cached_snapshot(name: str, revision: str) -> Path | None:
    """The folder of a repository's revision, if the cache has all that opening it takes."""
    cached = [try_to_load_from_cache(name, file, revision=revision) for file in NEEDED_FILES]
    return Path(str(cached[0])).parent if all(isinstance(x, str) for x in cached) else None


def fetch_encoder(name: str, revision: str) -> str:
    """The folder of a public encoder, which the first use downloads."""
    if Path(name).is_absolute():
        return name
    if cached := cached_snapshot(name, revision):
        return str(cached)
    try:
        folder = snapshot_download(name, revision=revision, allow_patterns=MODEL_FILES)
        if not any(Path(folder).glob("*.safetensors")):
            raise FileNotFoundError("the cached copy is incomplete")
    except Exception as error:  # the Hub's client passes on the errors of its HTTP library
        raise ModelError(
            f"the first use of a bundled model downloads {name}, which failed "
            f"({type(error).__name__}); connect to the network once, and it works offline after"
        ) from error
    return folder


def _encoder_weights(folder: str, prefix: str, **settings: int) -> dict[str, Any]:
    import transformers

    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it would advise training the pooler, which we drop
    try:
        weights = transformers.AutoModel.from_pretrained(
            folder, dtype="float32", **settings
        ).state_dict()
    finally:
        transformers.logging.set_verbosity(verbosity)
    return {f"{prefix}.{key}": value for key, value in weights.items() if "pooler" not in key}
