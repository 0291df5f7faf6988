"""The database's password: from the environment, the system's keyring, or whoever is there."""

import getpass
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hrgr_core.translation import mark
from hrgr_db.server_address import ServerAddress

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

PASSWORD_VARIABLE = "HRGR_DATABASE_PASSWORD"
NO_KEYRING = mark(
    "There is no keyring here that could keep the password. HRGR will ask for it at each start, "
    "unless HRGR_DATABASE_PASSWORD is set."
)
_SERVICE = "hrgr"

AskPassword = Callable[[str], str | None]
"""Takes the reason for asking. None if nobody answers."""

_unkept: dict[str, str] = {}
"""By URL, those that no keyring took, so that a command asks only once."""


def known_password(address: ServerAddress) -> str | None:
    if password := _unkept.get(address.url) or os.environ.get(PASSWORD_VARIABLE):
        return password
    with suppress(Exception):  # A locked or absent keyring fails in its backend's own way.
        return keyring.get_password(_SERVICE, address.url) if (keyring := _keyring()) else None
    return None


def remember_password(address: ServerAddress, password: str) -> None:
    _unkept[address.url] = password
    with suppress(Exception):
        if keyring := _keyring():
            keyring.set_password(_SERVICE, address.url, password)
            del _unkept[address.url]


def is_forgotten_on_exit(url: str) -> bool:
    return url in _unkept


def ask_in_terminal(reason: str) -> str | None:
    if sys.stdin is None or not sys.stdin.isatty():
        return None
    print(reason, file=sys.stderr)
    try:
        return getpass.getpass("Password: ") or None
    except EOFError:
        return None


def _keyring() -> "KeyringBackend | None":
    """Below priority 1 are those that keep nothing, and those that keep it in a plain file."""
    import keyring
    from keyring.backends.chainer import ChainerBackend

    chosen = keyring.get_keyring()
    backends = chosen.backends if isinstance(chosen, ChainerBackend) else [chosen]
    return next((backend for backend in backends if backend.priority >= 1), None)
