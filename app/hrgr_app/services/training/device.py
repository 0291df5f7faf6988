"""The device on which the window fine-tunes, as chosen for this account on this computer.

The choice is kept outside the workspace, which computers with different GPUs may share.
"""

import re
from pathlib import Path

from platformdirs import user_config_path

from hrgr_core.io.atomic import atomic_write

AUTOMATIC = "auto"


def preferred_device() -> str:
    """Return the chosen device's name, as `--device` takes it."""
    try:
        name = _file().read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError:
        return AUTOMATIC
    return name if re.fullmatch(r"cpu|mps|cuda:\d+", name) else AUTOMATIC


def prefer_device(name: str) -> None:
    """Store the device for later runs."""
    file = _file()
    file.parent.mkdir(parents=True, exist_ok=True)
    atomic_write(file, f"{name}\n".encode())


def _file() -> Path:
    return user_config_path("hrgr", appauthor=False) / "training-device.txt"
