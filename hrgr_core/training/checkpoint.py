"""Checkpoints and their folder, so that an interrupted run goes on where it stopped."""

import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

import msgspec
import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from hrgr_core.errors import FileError
from hrgr_core.io.atomic import atomic_write
from hrgr_core.translation import tr


class Checkpoint:
    """Holds the weights being trained, the optimiser, the step and the best weights so far."""

    def __init__(self, path: Path, modules: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self._path = path
        self._modules = modules
        self._optimizer = optimizer
        self._saved_at = time.monotonic()
        self.step = 0
        self.best_score = -float("inf")
        self.best_weights: dict[str, Tensor] = {}
        self.epochs_since_best = 0
        if path.exists():
            self._restore()

    def keep_if_best(self, module: nn.Module, score: float) -> None:
        """Keep the module's weights if this epoch's score is the best so far, or as good."""
        self.epochs_since_best += 1
        if score >= self.best_score or not self.best_weights:
            self.best_score, self.epochs_since_best = score, 0
            self.best_weights = {k: v.to("cpu", copy=True) for k, v in module.state_dict().items()}

    def save_if_due(self, seconds: float) -> None:
        if time.monotonic() - self._saved_at >= seconds:
            self.save()

    def save(self) -> None:
        tensors = {f"model/{key}": value for key, value in self._modules.state_dict().items()}
        tensors |= {f"best/{key}": value for key, value in self.best_weights.items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{key}": value for key, value in state.items()}
        tensors["step"] = torch.tensor(self.step)
        tensors["epochs_since_best"] = torch.tensor(self.epochs_since_best)
        tensors["best_score"] = torch.tensor(self.best_score, dtype=torch.float64)
        save_tensors(tensors, self._path)
        self._saved_at = time.monotonic()

    def _restore(self) -> None:
        try:
            tensors = load_file(self._path)
        except SafetensorError as error:
            cause = tr("this checkpoint is damaged; delete it to repeat its stage.")
            raise FileError(self._path, cause) from error
        self._modules.load_state_dict(_under(tensors, "model/"))
        self.best_weights = _under(tensors, "best/")
        optimizer = self._optimizer.state_dict()
        parameters = [p for group in self._optimizer.param_groups for p in group["params"]]
        for key, value in _under(tensors, "optimizer/").items():
            index, name = key.split("/")
            if value.ndim:
                # A fused optimiser walks memory, so a moment must be laid out as its weight is.
                value = torch.empty_like(parameters[int(index)]).copy_(value)
            optimizer["state"].setdefault(int(index), {})[name] = value
        self._optimizer.load_state_dict(optimizer)
        self.step = int(tensors["step"])
        self.epochs_since_best = int(tensors["epochs_since_best"])
        self.best_score = float(tensors["best_score"])


def _under(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {k.removeprefix(prefix): v.clone() for k, v in tensors.items() if k.startswith(prefix)}


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    """Write tensors to a safetensors file, atomically."""
    atomic_write(path, save({k: value.detach().cpu().contiguous() for k, value in tensors.items()}))


class RunFolder:
    """The folder `OUT.partial`, which stays after an interruption and goes with success."""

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
    """Name a checkpoint by all that its stage depends on, so that no other run resumes it."""
    key = hashlib.sha256(msgspec.json.encode(inputs, order="deterministic")).hexdigest()
    return f"{stage}-{key[:12]}.safetensors"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a run's folder against other runs."""
    try:
        lock = FileLock(folder / "lock", timeout=0).acquire()
    except Timeout:
        raise FileError(folder, tr("another run is training this model")) from None
    with lock:
        yield
