"""The project's virtual environment, and the record of what was installed in it."""

import hashlib
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from launcher.console import SetupError, say, succeeds

_VERSION_CHECK = "import sys; sys.exit(sys.version_info < (3, 11))"


class Environment:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._folder = project / ".venv"
        self._record = self._folder / "installed.txt"

    def program(self, name: str) -> Path:
        if os.name == "nt":
            return self._folder / "Scripts" / f"{name}.exe"
        return self._folder / "bin" / name

    def prepare(self, extras: set[str]) -> None:
        """Installs the project with these extras, unless that has been done to the end already."""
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
