"""Keeping the passwords and tokens with which this station signs in to other systems.

They are in the system's keyring or, where there is none, in this process's memory. They never enter
the workspace.
"""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

_SERVICE = "hrgr"
_session_secrets: dict[str, str] = {}
"""The secrets that no keyring took, so that a program asks only once."""


def known_secret(account: str, variable: str) -> str | None:
    """Return an account's secret: from memory, the environment's `variable` or the keyring."""
    if secret := _session_secrets.get(account) or os.environ.get(variable):
        return secret
    with suppress(Exception):  # A locked or absent keyring fails in its backend's own way.
        return keyring.get_password(_SERVICE, account) if (keyring := _keyring()) else None
    return None


def remember_secret(account: str, secret: str) -> None:
    """Keep an account's secret in the keyring, or else until the program ends."""
    _session_secrets[account] = secret
    with suppress(Exception):
        if keyring := _keyring():
            keyring.set_password(_SERVICE, account, secret)
            del _session_secrets[account]


def forget_secret(account: str) -> None:
    """Delete an account's secret, if one is kept."""
    _session_secrets.pop(account, None)
    with suppress(Exception):
        if keyring := _keyring():
            keyring.delete_password(_SERVICE, account)


def is_forgotten_on_exit(account: str) -> bool:
    """Return whether a secret is kept only in memory, because no keyring took it."""
    return account in _session_secrets


def _keyring() -> "KeyringBackend | None":
    """Return a secure keyring. Those below priority 1 keep nothing, or keep it in a plain file."""
    import keyring
    from keyring.backends.chainer import ChainerBackend

    chosen = keyring.get_keyring()
    backends = chosen.backends if isinstance(chosen, ChainerBackend) else [chosen]
    return next((backend for backend in backends if backend.priority >= 1), None)
