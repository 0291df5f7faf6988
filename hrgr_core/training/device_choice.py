"""Choosing the device to train on. A GPU is used only once it has passed its trial.

Each result is remembered on this computer for that GPU, driver and version of torch. Until a GPU
has passed, this process leaves it alone.
"""

import hashlib
import os
import platform
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import msgspec
import torch
from platformdirs import user_data_path

from hrgr_core.errors import HrgrError
from hrgr_core.io.atomic import atomic_write
from hrgr_core.model.devices import start_using
from hrgr_core.translation import tr

_TRIAL_COMMAND = (sys.executable, "-P", "-m", "hrgr_core.training.device_trial")
_TRIAL_SECONDS, _DRIVER_SECONDS = 120, 20
_DRIVER_COMMAND = ("nvidia-smi", "--query-gpu=uuid,name,driver_version", "--format=csv,noheader")
_GPU_VARIABLES = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "HIP_VISIBLE_DEVICES")
_STOPPED_FROM_OUTSIDE = (-2, -9, -15)


class TrialResult(StrEnum):
    """How a GPU's trial ended."""

    PASSED = "passed"
    UNSUPPORTED = "unsupported"
    DIFFERS = "differs"
    FAILED = "failed"
    CRASHED = "crashed"
    BUSY = "busy"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Trial:
    """A trial's result, with the GPU's own name and the cause of a failure, where known."""

    result: TrialResult
    gpu: str = ""
    cause: str = ""

    @property
    def is_lasting(self) -> bool:
        """Whether another trial would end alike, so that this one is worth remembering."""
        return self.result not in (TrialResult.BUSY, TrialResult.UNFINISHED)

    def __str__(self) -> str:
        sentences = {
            TrialResult.PASSED: tr("{gpu} gave the CPU's result in a trial."),
            TrialResult.UNSUPPORTED: tr("{gpu} is too old for this build of torch."),
            TrialResult.DIFFERS: tr(
                "{gpu} did not give the CPU's result in a trial ({cause} off)."
            ),
            TrialResult.FAILED: tr("{gpu} failed its trial ({cause})."),
            TrialResult.CRASHED: tr("{gpu} crashed in its trial (status {cause})."),
            TrialResult.BUSY: tr("{gpu} cannot be used just now ({cause})."),
            TrialResult.UNFINISHED: tr("{gpu} did not finish its trial."),
        }
        return sentences[self.result].format(gpu=self.gpu or tr("The GPU"), cause=self.cause)


@dataclass(frozen=True)
class ChosenDevice:
    """The device to use, and why, in a sentence or two."""

    device: torch.device
    reason: str
    is_fallback: bool = False
    """It is the CPU, although there is a GPU."""


def gpu_names() -> list[str]:
    """Return the names by which this computer's GPUs can be chosen, the fastest first."""
    names = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return [*names, "mps"] if torch.backends.mps.is_available() else names


def choose_device(name: str = "auto", *, remember: bool = True) -> ChosenDevice:
    """Return the named device, or the CPU if it fails its trial. `auto` tries each GPU in turn.

    A GPU that failed before is tried again only if it is named. Under `torchrun` each process takes
    its own GPU, and a failure is an error, since all of them must use one kind of device.
    """
    if name == "cpu":
        return _the_cpu(tr("The CPU was asked for."))
    gpus = gpu_names()
    wanted = [gpu for gpu in gpus if name in ("auto", gpu, gpu.partition(":")[0])]
    if not wanted and name != "auto":
        message = tr("The device {!r} is not available; choose from: auto, {}.")
        raise HrgrError(message.format(name, ", ".join([*gpus, "cpu"])))
    if not wanted:
        return _the_cpu(_why_there_is_no_gpu())
    rank = os.environ.get("LOCAL_RANK")
    if rank and "mps" not in wanted:
        if int(rank) >= len(wanted):
            message = tr("There are more processes than GPUs; use --nproc-per-node {}.")
            raise HrgrError(message.format(len(wanted)))
        wanted = [wanted[int(rank)]]
    reasons = []
    for gpu in wanted:
        trial = _started(gpu, _trial_of(gpu, retries=name != "auto", remember=remember))
        reasons.append(str(trial))
        if trial.result == TrialResult.PASSED:
            return ChosenDevice(torch.device(gpu), " ".join(reasons))
    if rank:
        raise HrgrError(reasons[0])
    return _the_cpu(" ".join(dict.fromkeys(reasons)), is_fallback=True)


def _the_cpu(reason: str, *, is_fallback: bool = False) -> ChosenDevice:
    # Each step of an optimiser starts CUDA if it sees a GPU, even for weights on the CPU.
    if not torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    return ChosenDevice(torch.device("cpu"), reason, is_fallback)


def _why_there_is_no_gpu() -> str:
    if torch.version.cuda is None:
        return tr("This build of torch has no CUDA, and Apple's MPS is not available.")
    return tr("CUDA found no NVIDIA GPU with a working driver.")


def _started(gpu: str, trial: Trial) -> Trial:
    """Start a GPU that has passed, and return the trial, or else why it does not start today."""
    try:
        if trial.result == TrialResult.PASSED:
            start_using(torch.device(gpu))
    except RuntimeError as error:
        return Trial(TrialResult.BUSY, trial.gpu, str(error).partition("\n")[0].rstrip("."))
    return trial


def _trial_of(gpu: str, *, retries: bool, remember: bool) -> Trial:
    """Return the GPU's remembered trial, or else hold one."""
    record = _record_path(gpu)
    with suppress(OSError, msgspec.DecodeError):
        trial = msgspec.json.decode(record.read_bytes(), type=Trial)
        if trial.result == TrialResult.PASSED or not retries:
            return trial
    trial = _hold_trial(gpu)
    if remember and trial.is_lasting:
        with suppress(OSError):  # The trial is then held again next time.
            record.parent.mkdir(parents=True, exist_ok=True)
            atomic_write(record, msgspec.json.encode(trial))
    return trial


def _record_path(gpu: str) -> Path:
    """Name the record by all that the trial depends on. On a Mac, the system is the driver."""
    try:
        driver = _run(_DRIVER_COMMAND, _DRIVER_SECONDS).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired):
        driver = ""
    variables = [os.environ.get(name) for name in _GPU_VARIABLES]
    system = (platform.node(), platform.platform())
    build = (str(torch.__version__), torch.version.cuda)
    key = hashlib.sha256(msgspec.json.encode((gpu, driver, variables, system, build))).hexdigest()
    return user_data_path("hrgr", appauthor=False) / "gpu-trials" / f"{key[:16]}.json"


def _hold_trial(gpu: str) -> Trial:
    try:
        process = _run((*_TRIAL_COMMAND, gpu), _TRIAL_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return Trial(TrialResult.UNFINISHED)
    with suppress(IndexError, msgspec.DecodeError):
        return msgspec.json.decode(process.stdout.splitlines()[-1], type=Trial)
    if process.returncode in _STOPPED_FROM_OUTSIDE:
        return Trial(TrialResult.UNFINISHED)
    return Trial(TrialResult.CRASHED, cause=str(process.returncode))


def _run(command: tuple[str, ...], seconds: float) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=seconds,
        check=False,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
