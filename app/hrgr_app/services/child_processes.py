"""How the processes that hold a model are started."""

import sys
from pathlib import Path

# -P: a stray .py file in the folder that the app was started from must not be imported.
_PYTHON = (sys.executable, "-P", "-m")


def worker_command(model: Path, cache: Path | None = None) -> list[str]:
    return [
        *_PYTHON,
        "hrgr_core.model.worker",
        str(model),
        *(["--cache", str(cache)] if cache else []),
    ]


def tuning_command(run: Path, root: Path, cache: Path) -> list[str]:
    options = ["--root", str(root), "--cache", str(cache)]
    return [*_PYTHON, "hrgr_core.training.tuning.process", str(run), *options]


def device_command() -> list[str]:
    return [*_PYTHON, "hrgr_core.training.tuning.device_probe"]
