"""Starting the app's child processes, whose tasks are in `hrgr_app.child`.

`run_child` waits for a child. The window uses `hrgr_app.jobs.child_process`, which does not.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

_POLL_SECONDS = 0.2


def module_command(module: str, *arguments: str | Path) -> list[str]:
    """Return the command that runs a module with this very Python."""
    # -P keeps a stray .py file in the current folder from being imported.
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def child_command(task: str, *arguments: str | Path) -> list[str]:
    """Return the command that runs one of the tasks of `hrgr_app.child`."""
    return module_command("hrgr_app.child", task, *arguments)


def worker_command(model: Path, cache: Path | None = None) -> list[str]:
    """Return the command that serves drafts from a model's folder."""
    return child_command("serve-model", model, *(("--cache", cache) if cache else ()))


def tuning_command(run: Path, root: Path, cache: Path, device: str) -> list[str]:
    """Return the command that fine-tunes in a run's folder, on images stored under `root`."""
    return child_command("fine-tune", run, "--root", root, "--cache", cache, "--device", device)


def device_command(device: str) -> list[str]:
    """Return the command that finds where fine-tuning would run, if `device` is asked for."""
    return child_command("probe-device", device)


def real_program(program: str) -> tuple[str, dict[str, str]]:
    """Return what to start for a command's program, and the variables to add to its environment.

    On Windows, a virtual environment's Python only starts the real one, which would keep its usual
    priority and briefly outlive a kill. So the real one is started, as `multiprocessing` does it.
    """
    if sys.platform == "win32" and program == sys.executable and sys.prefix != sys.base_prefix:
        return vars(sys)["_base_executable"], {"__PYVENV_LAUNCHER__": program}
    return program, {}


def run_child(
    command: Sequence[str],
    timeout: float,
    *,
    stdin: bytes = b"",
    variables: Mapping[str, str] = {},
    is_stopped: Callable[[], bool] = lambda: False,
) -> subprocess.CompletedProcess[bytes] | None:
    """Run a command to its end and return its output, or None if it timed out or was stopped.

    `variables` are added to the environment. The child never outlives the call.
    """
    deadline, pipe = monotonic() + timeout, subprocess.PIPE
    program, its_variables = real_program(command[0])
    environment = {**os.environ, **variables, **its_variables}
    unsent: bytes | None = stdin
    with subprocess.Popen(
        [program, *command[1:]], stdin=pipe, stdout=pipe, stderr=pipe, env=environment
    ) as child:
        try:
            while not is_stopped() and monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(unsent, _POLL_SECONDS)
                    return subprocess.CompletedProcess(command, child.returncode, output, errors)
                unsent = None
        finally:
            child.kill()
    return None
