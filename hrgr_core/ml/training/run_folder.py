"""Where an unfinished run keeps its checkpoints."""

import hashlib
import shutil
from pathlib import Path
from types import TracebackType
from typing import Self

import msgspec
from filelock import FileLock, Timeout

from hrgr_core.errors import FileError


class RunFolder:
    """`OUT.partial`. It stays after an interruption, and goes once the model is written."""

    def __init__(self, out: Path) -> None:
        self.path = out.resolve().with_name(f"{out.resolve().name}.partial")
        self._lock = FileLock(self.path / "lock", timeout=0)

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.mkdir(mode=0o700, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise FileError(self.path, "another run is training this model") from None
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._lock.release()
        if error is None:
            shutil.rmtree(self.path, ignore_errors=True)

    def checkpoint(self, stage: str, *inputs: object) -> Path:
        """Named by all that the stage depends on, so that other settings never resume it."""
        key = hashlib.sha256(msgspec.json.encode(inputs, order="deterministic")).hexdigest()
        return self.path / f"{stage}-{key[:12]}.safetensors"
