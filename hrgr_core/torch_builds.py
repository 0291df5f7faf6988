"""Which build of torch can use this computer's NVIDIA GPU.

The launcher imports this before anything is installed, so it uses only the standard library.
"""

import re
import shutil
import subprocess
from dataclasses import dataclass
from itertools import zip_longest

CPU_BUILD = "cpu"
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Gpu:
    """An NVIDIA card, as its driver describes it."""

    name: str
    driver: int
    """The driver's branch, which is 580 for version 580.95.05."""
    capability: tuple[int, ...]
    """The compute capability, such as (8, 6). Empty if the driver does not tell it."""


@dataclass(frozen=True)
class CudaBuild:
    """One of PyTorch's builds for CUDA, and the drivers and compute capabilities that it suits."""

    cuda: tuple[int, int]
    oldest_driver: int
    oldest_card: tuple[int, int]
    first_card_too_new: tuple[int, int] | None = None

    @property
    def name(self) -> str:
        """Return its name in PyTorch's index, such as `cu130`."""
        return "cu{}{}".format(*self.cuda)

    def suits(self, gpu: Gpu) -> bool:
        return gpu.driver >= self.oldest_driver and self.has_kernels_for(gpu)

    def has_kernels_for(self, gpu: Gpu) -> bool:
        if not gpu.capability:
            return True  # The trial before training will tell.
        is_too_new = self.first_card_too_new and gpu.capability >= self.first_card_too_new
        return gpu.capability >= self.oldest_card and not is_too_new


# The best first: cu126 ends at torch 2.14, and cu128 at 2.11. The cards are those in PyTorch's CUDA
# support matrix, and the drivers those in NVIDIA's table of minor version compatibility.
CUDA_BUILDS = (
    CudaBuild((13, 0), oldest_driver=580, oldest_card=(7, 5)),
    CudaBuild((12, 6), oldest_driver=525, oldest_card=(5, 0), first_card_too_new=(10, 0)),
    CudaBuild((12, 8), oldest_driver=525, oldest_card=(7, 5)),
)


def best_gpu() -> Gpu | None:
    """Return the newest card that some build suits, or else the newest card, if there is any."""
    # Drivers before 510 refuse a query that names the compute capability.
    cards, capabilities = _ask_driver("driver_version,name"), _ask_driver("compute_cap")
    gpus = [
        Gpu(card[2], int(card[1]), _numbers(capability))
        for line, capability in zip_longest(cards, capabilities, fillvalue="")
        if (card := re.fullmatch(r"(\d+)[\d.]*, (.+)", line))
    ]
    return max(gpus, key=lambda gpu: (bool(build_for(gpu)), gpu.capability), default=None)


def build_for(gpu: Gpu) -> str | None:
    """Return the name of the best build that suits a card."""
    return next((build.name for build in CUDA_BUILDS if build.suits(gpu)), None)


def why_no_build_suits(gpu: Gpu) -> str:
    """Return a sentence on what is too old, for a card that `build_for` has no answer to."""
    drivers = [build.oldest_driver for build in CUDA_BUILDS if build.has_kernels_for(gpu)]
    if not drivers:
        return "The card is too old for torch."
    return f"Its driver, {gpu.driver}, is too old for torch. Update it to {min(drivers)} or newer."


def can_use(cuda: str, gpu: Gpu) -> bool:
    """Return whether a torch for this version of CUDA, or for none if it is empty, suits a card."""
    known = [build for build in CUDA_BUILDS if build.cuda <= _numbers(cuda)]
    return bool(known) and max(known, key=lambda build: build.cuda).suits(gpu)


def _ask_driver(fields: str) -> list[str]:
    """Return a line for each card, or none if there is no driver that works."""
    if (program := shutil.which("nvidia-smi")) is None:
        return []
    command = [program, f"--query-gpu={fields}", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, timeout=_PATIENCE_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return [line.strip() for line in answer.stdout.decode(errors="replace").splitlines()]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
