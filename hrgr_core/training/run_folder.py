"""Where an unfinished run keeps its checkpoints."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

import msgspec
from filelock import FileLock, Timeout

from hrgr_core.errors import FileError
from hrgr_core.translation import tr


class RunFolder:
    """`OUT.partial`. It stays after an interruption, and goes once the model is written."""

    def __init__(self, out: Path) -> None:
        self.path = out.resolve().with_name(f"{out.resolve().name}.partial")
        self._held = ExitStack()

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.mkdir(mode=0o700, exist_ok=True)
        self._held.enter_context(locked(self.path))
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._held.close()
        if error is None:
            shutil.rmtree(self.path, ignore_errors=True)

    def checkpoint(self, stage: str, *inputs: object) -> Path:
        return self.path / checkpoint_name(stage, *inputs)


def checkpoint_name(stage: str, *inputs: object) -> str:
    """By all that the stage depends on, so that other settings never resume it."""
    key = hashlib.sha256(msgspec.json.encode(inputs, order="deterministic")).hexdigest()
    return f"{stage}-{key[:12]}.safetensors"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder / "lock", timeout=0).acquire()
    except Timeout:
        raise FileError(folder, tr("another run is training this model")) from None
    with lock:
        yield
