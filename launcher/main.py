"""From a bare Python to the running app or its tests."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from launcher.console import SetupError, say
from launcher.environment import Environment
from launcher.qt_libraries import install_libraries, missing_libraries

PROJECT = Path(__file__).resolve().parent.parent
_INTERRUPTED = 130


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    environment = Environment(PROJECT)
    try:
        if sys.platform == "linux":
            _provide_qt_libraries(testing=testing)
        environment.prepare({"test"} if testing else set())
        if testing:
            os.chdir(PROJECT)
            return _hand_over(environment.program("python"), "-m", "pytest", *arguments[1:])
        return _hand_over(environment.program("hrgr"), *(arguments or ["--sample"]))
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED


def _provide_qt_libraries(*, testing: bool) -> None:
    missing = missing_libraries(x11=not testing and bool(os.environ.get("DISPLAY")))
    if not missing:
        return
    try:
        install_libraries(missing)
    except SetupError as error:
        if testing or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
            raise
        # No window could open here anyway, and the command line may still be of use.
        say(str(error))


def _hand_over(program: Path, *arguments: str) -> int:
    """Becomes the program, so that signals reach it. Windows cannot, and waits for it instead."""
    if not program.exists():
        raise SetupError(f"{program} is missing. Delete the .venv folder and run this again.")
    if os.name != "nt":
        os.execv(program, [str(program), *arguments])
    # Ctrl+C reaches both. Raised here, it would kill the program before it had saved.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([program, *arguments])
