"""The virtual environment that HRGR is installed in, and running programs for the user to see."""

import ast
import os
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

EMPTY_LIST = " "
"""Overrides a list in pip's configuration files. pip would ignore an empty variable."""
_VERSION_CHECK = "import sys; sys.exit(sys.version_info < (3, 11))"


class SetupError(Exception):
    """A failure whose message says what to do."""


class Environment:
    """The virtual environment in a folder's `.venv`."""

    def __init__(self, home: Path, pip_variables: Mapping[str, str] = {}) -> None:
        self.folder = home / ".venv"
        self.python = self.program("python")
        self._pip_variables = pip_variables

    def program(self, name: str) -> Path:
        """Return the path of one of the environment's programs."""
        if os.name == "nt":
            return self.folder / "Scripts" / f"{name}.exe"
        return self.folder / "bin" / name

    def exists(self) -> bool:
        """Return whether it is there, with a Python that still starts."""
        return succeeds(self.python, "-c", _VERSION_CHECK, quiet=True)

    def create(self) -> None:
        """Create it, with pip, unless it exists."""
        if self.exists():
            if not succeeds(self.python, "-c", "import pip", quiet=True):
                succeeds(self.python, "-m", "ensurepip")
            return
        if not (find_spec("venv") and find_spec("ensurepip")):
            raise SetupError(
                "This Python cannot make a virtual environment. On Debian or Ubuntu, run: sudo "
                f"apt-get install python{sys.version_info.major}.{sys.version_info.minor}-venv"
            )
        say(f"Creating {self.folder}")
        if not succeeds(sys.executable, "-m", "venv", "--clear", self.folder):
            raise SetupError(f"{self.folder} could not be created; the cause is shown above.")

    def pip(
        self, *arguments: str | Path, variables: Mapping[str, str] = {}, quiet: bool = False
    ) -> bool:
        """Run pip, and return whether it succeeded."""
        variables = {**self._pip_variables, **variables}
        return succeeds(self.python, "-m", "pip", *arguments, variables=variables, quiet=quiet)

    def has(self, *requirements: str) -> bool:
        """Return whether the requirements are installed, with all that they need."""
        trial = ("install", "--dry-run", "--no-index", *requirements)
        return self.pip(*trial, variables={"PIP_FIND_LINKS": EMPTY_LIST}, quiet=True)

    def pip_settings(self) -> dict[str, str]:
        """Return what the site has configured for `pip install`, by the options' names."""
        listing = self.output_of("-m", "pip", "config", "list") or ""
        lines = [line.partition("=") for line in listing.splitlines()]
        return {
            key.removeprefix(section): ast.literal_eval(value)
            for section in ("global.", "install.", ":env:.")  # Each overrides the one before.
            for key, _, value in lines
            if key.startswith(section)
        }

    def output_of(self, *arguments: str) -> str | None:
        """Return what the environment's Python prints, or None if it fails."""
        variables = os.environ | {"PYTHONIOENCODING": "utf-8"}
        done = subprocess.run([self.python, *arguments], env=variables, capture_output=True)
        return None if done.returncode else done.stdout.decode(errors="replace").strip()


def say(message: str) -> None:
    """Print a message on standard error. Standard output belongs to the program that is started."""
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, variables: Mapping[str, str] = {}, quiet: bool = False) -> bool:
    """Run a command, and return whether it succeeded."""
    output = subprocess.DEVNULL if quiet else sys.__stderr__
    try:
        status = subprocess.call(
            command, stdout=output, stderr=output, env={**os.environ, **variables}
        )
    except OSError:
        return False
    return status == 0
