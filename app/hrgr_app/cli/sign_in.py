"""Signing in for a command: from the environment for a script, or else in the terminal."""

import getpass
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hrgr_app.services.database_login import ask_in_terminal
from hrgr_app.services.sign_in import SignInError, has_passwords, sign_in
from hrgr_app.services.terminal import has_terminal, piped_line
from hrgr_app.services.users import lone_user
from hrgr_app.services.workspace import Workspace

USER_VARIABLE, PASSWORD_VARIABLE = "HRGR_USER", "HRGR_PASSWORD"
_NEEDED = (
    "This workspace has passwords; run the command in a terminal to be asked for yours, "
    f"or set {USER_VARIABLE} and {PASSWORD_VARIABLE}."
)


@contextmanager
def signed_in(workspace: Workspace) -> Iterator[Workspace]:
    """Sign in if the workspace has passwords, and close it after the block."""
    with workspace:
        identify(workspace)
        yield workspace


def identify(workspace: Workspace) -> None:
    """Make the command's user the workspace's reader, if it has passwords."""
    if not has_passwords(workspace):
        return
    if not os.environ.get(USER_VARIABLE) and (alone := lone_user(workspace)):
        workspace.reader = alone
    else:
        sign_in(workspace, *name_and_password())


def read_secret(reason: str) -> str | None:
    """Ask for another system's password or token in the terminal, or read it from a pipe."""
    return ask_in_terminal(reason) if has_terminal() else piped_line()


def name_and_password(name: str = "") -> tuple[str, str]:
    """Return who is signing in, and their password. Neither is ever taken from a pipe."""
    name = name or os.environ.get(USER_VARIABLE, "")
    password = os.environ.get(PASSWORD_VARIABLE, "")
    if not (name and password) and not has_terminal():
        raise SignInError(_NEEDED)
    if not name:
        print("Your name: ", end="", file=sys.stderr, flush=True)
        name = sys.stdin.readline().strip()
    return name, password or getpass.getpass(f"Password of {name}: ")
