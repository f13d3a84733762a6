"""Running a model in ONNX Runtime, with neither torch nor transformers imported."""

import json
import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tokenizers import Tokenizer

from ..decoding.scores import require_finite
from ..errors import ModelError, first_line
from ..pipelines.batching import BatchLimits
from ..pipelines.config import InferenceConfig
from ..pipelines.processor import Processor
from ..text.inputs import Arrays

SETTINGS, TOKENIZER = "settings.json", "tokenizer.json"
"""The files beside an ONNX model that hold all else that running it takes."""
ROUND = 16
"""Batches for each thread whose results are held at once."""


class OnnxRuntime:
    """Runs an ONNX file on the CPU.

    Threads that share a batch wait for each other after every operator, and most of the pair
    table's are too small to share. So when there are batches enough, each thread takes whole ones.
    """

    limits = BatchLimits(tokens=256)  # small batches stay in the cache, and share out evenly

    def __init__(self, file: Path, threads: int) -> None:
        self.file, self.threads, self.is_concurrent = file, threads, threads > 1
        self._sessions: dict[tuple[int, int], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file, self.threads)

    def session(self, threads: int) -> Any:
        """This process's session with so many threads. Those of a forked parent have none here."""
        if (key := (os.getpid(), threads)) not in self._sessions:
            self._sessions[key] = _open_session(self.file, threads)
        return self._sessions[key]

    def map(self, decode: Callable[[Arrays], Any], batches: Iterable[Arrays]) -> Iterator[Any]:
        """Add the logits to each batch, and decode it."""

        def run(session: Any, batch: Arrays) -> Any:
            values = session.run(None, {x.name: batch[x.name] for x in session.get_inputs()})
            require_finite(*values)
            names = (x.name for x in session.get_outputs())
            return decode(batch | dict(zip(names, values, strict=True)))

        batches = iter(batches)
        while group := list(islice(batches, ROUND * self.threads)):
            workers = self.threads if len(group) >= 2 * self.threads else 1
            with ThreadPoolExecutor(workers) as pool:
                yield from pool.map(partial(run, self.session(self.threads // workers)), group)


class StoredConfig(SimpleNamespace, InferenceConfig):
    """A config's fields, without transformers."""


class StoredTokenizer:
    """As much of a transformers tokenizer as a processor calls."""

    def __init__(self, file: Path, pad_token_id: int | None) -> None:
        self.core, self.pad_token_id = Tokenizer.from_file(str(file)), pad_token_id
        self.core.no_padding()
        self.core.no_truncation()
        self.core.encode_special_tokens = True

    def __len__(self) -> int:
        return self.core.get_vocab_size()

    def __call__(self, text: str, pair: str | None = None, **options: Any) -> dict[str, Any]:
        """The ids, their offsets, and which are special."""
        encoded = self.core.encode(text, pair)
        return {
            "input_ids": encoded.ids,
            "offset_mapping": encoded.offsets,
            "special_tokens_mask": encoded.special_tokens_mask,
        }


def save_processor(model: Any, tokenizer: Any, folder: Path) -> None:
    """Write what `load_processor` reads."""
    config, processor = model.config, model.pipeline_class.processor_class
    settings = json.loads(config.to_json_string(use_diff=False))
    settings |= {"task": config.task, "max_tokens": config.max_tokens}
    settings |= {"pad_token_id": tokenizer.pad_token_id}
    settings |= {"processor": f"{processor.__module__}:{processor.__name__}"}
    (folder / SETTINGS).write_text(json.dumps(settings))
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))


def load_processor(folder: Path) -> Processor:
    """The processor of the ONNX model in one of the cache's folders."""
    config = StoredConfig(**json.loads((folder / SETTINGS).read_text("utf-8")))
    config.id2label = {int(index): label for index, label in config.id2label.items()}
    tokenizer = StoredTokenizer(folder / TOKENIZER, config.pad_token_id)
    return pkgutil.resolve_name(config.processor)(tokenizer, config)


def import_onnxruntime() -> Any:
    """The library without its telemetry, in whichever build is installed."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library loads
    import onnxruntime

    return onnxruntime


def _open_session(file: Path, threads: int) -> Any:
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.force_spinning_stop", "1")  # torch may run next
    try:
        return onnxruntime.InferenceSession(
            file,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two steps that it joins
        )
    except Exception as error:  # the runtime has a class for each cause
        cause = f"the ONNX model can't be opened ({first_line(error):.100}); delete {file.parent}"
        raise ModelError(cause) from error
