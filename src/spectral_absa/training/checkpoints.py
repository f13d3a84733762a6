"""A run's folder: checkpoints while it lasts, then the finished model."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from ..models.standalone import MODULE
from ..sharing.folders import move_model


class RunFolder:
    """The folder that a run writes to."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoints = path / "checkpoints"
        self.draft = self.checkpoints / "finished"

    @contextmanager
    def locked(self) -> Iterator[Self]:
        """Keep other runs out. Of a distributed run, the first process holds the lock for all."""
        if os.environ.get("RANK", "0") != "0":
            yield self
            return
        is_new, lock = not self.path.exists(), FileLock(self.path / ".training.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise FileExistsError(
                f"another run is writing {self.path}; wait, or choose another"
            ) from None
        try:
            yield self
        finally:
            lock.release()
            with suppress(OSError):
                Path(lock.lock_file).unlink(missing_ok=True)
                if is_new:
                    self.path.rmdir()  # if a refusal has left it empty

    def refuse_occupied(self) -> None:
        """Raise if finishing would replace a model or the user's own files."""
        if (self.path / "config.json").exists():
            raise FileExistsError(
                f"{self.path} holds a finished model; choose another folder, or give `overwrite`"
            )
        ours = ["README.md", "model.safetensors", "tokenizer.json", f"{MODULE}.py"]
        clashes = [name for name in ours if (self.path / name).exists()]
        if clashes and not self.draft.exists():
            raise FileExistsError(
                f"{self.path / clashes[0]} would be replaced; "
                "choose another folder, or give `overwrite`"
            )

    def claim(self, description: Any, overwrite: bool, leads: bool) -> None:
        """Mark the checkpoints as those of this run, so that no other run resumes from them."""
        digest = hashlib.sha256(
            json.dumps(description, sort_keys=True, default=str).encode()
        ).hexdigest()
        marker = self.checkpoints / "run.sha256"
        if not marker.exists() and any(self.checkpoints.glob("*")):
            raise FileExistsError(f"{self.checkpoints} holds other files; choose another folder")
        if self.last_checkpoint() and marker.read_text() != digest:
            if not overwrite:
                raise FileExistsError(
                    f"{self.path} holds an unfinished run with other data or settings; "
                    "repeat its command, choose another folder, or give `overwrite`"
                )
            shutil.rmtree(self.checkpoints)
        if leads:
            self.checkpoints.mkdir(parents=True, exist_ok=True)
            marker.write_text(digest)

    def last_checkpoint(self) -> str | None:
        """The latest whole one. `Trainer` writes its state last, and a kill may come sooner."""
        steps = {}
        for state in self.checkpoints.glob("checkpoint-*/trainer_state.json"):
            try:
                steps[json.loads(state.read_text())["global_step"]] = str(state.parent)
            except ValueError:
                continue
        return steps[max(steps)] if steps else None

    def finish(self) -> None:
        """Put the model in `draft` in its place, and clear the checkpoints away."""
        if (logs := self.checkpoints / "runs").is_dir():  # TensorBoard's
            shutil.copytree(logs, self.path / "runs", dirs_exist_ok=True)
        move_model(self.draft, self.path)
        shutil.rmtree(self.checkpoints)
