"""Sets up the project's virtual environment, and then runs the app or its tests in it."""

import hashlib
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from hrgr_core.system_libraries import as_shell_line, install_commands, missing_libraries

PROJECT = Path(__file__).resolve().parent.parent
_INTERRUPTED = 130
_VERSION_CHECK = "import sys; sys.exit(sys.version_info < (3, 11))"


def main(arguments: list[str]) -> int:
    """Install what is missing, run the app or the tests, and return the exit status."""
    testing = arguments[:1] == ["test"]
    environment = Environment(PROJECT)
    try:
        if sys.platform == "linux":
            _provide_qt_libraries(testing=testing)
        environment.prepare({"test"} if testing else set())
        if testing:
            os.chdir(PROJECT)
            return _exec(environment.program("python"), "-m", "pytest", *arguments[1:])
        return _exec(environment.program("hrgr"), *(arguments or ["--sample"]))
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED


class Environment:
    """The project's virtual environment, and the record of what was installed in it."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._folder = project / ".venv"
        self._record = self._folder / "installed.txt"

    def program(self, name: str) -> Path:
        """Return the path of one of the environment's programs."""
        if os.name == "nt":
            return self._folder / "Scripts" / f"{name}.exe"
        return self._folder / "bin" / name

    def prepare(self, extras: set[str]) -> None:
        """Install the project with these extras, unless that has already been done."""
        python = self.program("python")
        if not succeeds(python, "-c", _VERSION_CHECK, quiet=True):
            self._create()
        fingerprint = self._fingerprint()
        recorded = self._record.read_text("ascii", "replace") if self._record.exists() else ""
        if fingerprint in recorded.split():
            if extras <= set(recorded.split()):
                return
            extras = extras | set(recorded.split()[1:])
        # The record is absent while pip runs, so an install that is cut short is done again.
        self._record.unlink(missing_ok=True)
        self._install(extras)
        self._record.write_text("\n".join([fingerprint, *sorted(extras)]), "ascii")

    def _fingerprint(self) -> str:
        # An editable install points at the project's folder, so moving it needs a new one.
        settings = (self._project / "pyproject.toml").read_bytes()
        return hashlib.sha256(os.fsencode(self._project) + settings).hexdigest()

    def _create(self) -> None:
        if not (find_spec("venv") and find_spec("ensurepip")):
            raise SetupError(
                "This Python cannot make a virtual environment. On Debian or Ubuntu, run: sudo "
                f"apt-get install python{sys.version_info.major}.{sys.version_info.minor}-venv"
            )
        say(f"Creating {self._folder}")
        if not succeeds(sys.executable, "-m", "venv", "--clear", self._folder):
            raise SetupError(f"{self._folder} could not be created; the cause is shown above.")

    def _install(self, extras: set[str]) -> None:
        say("Installing HRGR and its libraries. The first time, this takes some minutes.")
        python = self.program("python")
        if not succeeds(python, "-c", "import pip", quiet=True):
            succeeds(python, "-m", "ensurepip")
        target = f"{self._project}[{','.join(sorted(extras))}]" if extras else self._project
        if not succeeds(python, "-m", "pip", "install", "--editable", target):
            raise SetupError(
                "The installation did not finish; pip shows the cause above. "
                "Run the same command to try again."
            )


def install_libraries(libraries: list[str]) -> None:
    """Install system libraries if that needs no password, or else raise with the line to run."""
    needs = f"Qt needs system libraries that are missing: {', '.join(libraries)}."
    commands = install_commands(libraries)
    if not commands:
        raise SetupError(f"{needs} Install them with this system's package manager.")
    if commands[0][0] != "sudo" or succeeds("sudo", "-n", "true", quiet=True):
        say(f"{needs} Installing them.")
        # One unreachable repository fails the update, and yet the install may work.
        *_, installed = (succeeds(*command) for command in commands)
        if installed:
            return
    raise SetupError(f"{needs} To install them, run:\n\n    {as_shell_line(commands)}\n")


class SetupError(Exception):
    """A failure whose message says what to do."""


def say(message: str) -> None:
    """Print a message on standard error. Standard output belongs to the program that is started."""
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    """Run a command, and return whether it succeeded."""
    output = subprocess.DEVNULL if quiet else sys.__stderr__
    try:
        return subprocess.call(command, stdout=output, stderr=output) == 0
    except OSError:
        return False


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


def _exec(program: Path, *arguments: str) -> int:
    """Replace this process with the program, so that signals reach it. On Windows, wait for it."""
    if not program.exists():
        raise SetupError(f"{program} is missing. Delete the .venv folder and run this again.")
    if os.name != "nt":
        os.execv(program, [str(program), *arguments])
    # Ctrl+C reaches both. Raised here, it would kill the program before it had saved.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([program, *arguments])
