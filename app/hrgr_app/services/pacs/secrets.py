"""The password or token with which this station signs in to a DICOMweb PACS."""

import re

from hrgr_app.services.secret_store import (
    forget_secret,
    is_forgotten_on_exit,
    known_secret,
    remember_secret,
)
from hrgr_core.interop.network.nodes import Login, RemoteNode
from hrgr_core.translation import tr


def secret_of(node: RemoteNode) -> str | None:
    """Return a connection's secret, if it needs one and this station has it."""
    return known_secret(_account(node), _variable(node)) if node.needs_secret else None


def keep_secret(node: RemoteNode, secret: str) -> str:
    """Keep a connection's secret. Return a warning if HRGR will not go on using it, or else ""."""
    remember_secret(_account(node), secret)
    if is_forgotten_on_exit(_account(node)):
        warning = tr(
            "There is no keyring here that could keep the password or token, "
            "so HRGR forgets it when it ends. To avoid that, set {}."
        )
    elif secret_of(node) != secret:
        warning = tr("HRGR will use the variable {} in its place; change or remove that variable.")
    else:
        return ""
    return warning.format(_variable(node))


def forget_unused_secret(former: RemoteNode, remaining: list[RemoteNode]) -> None:
    """Delete the secret of a connection that was changed or removed, unless another needs it."""
    in_use = {_account(node) for node in remaining if node.needs_secret}
    if former.needs_secret and _account(former) not in in_use:
        forget_secret(_account(former))


def _variable(node: RemoteNode) -> str:
    """Return the name of the environment variable that can hold a connection's secret.

    It names the host, for the reason that `_account` does, and tells a-b.org from a.b.org.
    """
    return "HRGR_PACS_SECRET_" + re.sub(r"\W", "_", node.host.replace("-", "__")).upper()


def _account(node: RemoteNode) -> str:
    """Return the name under which a secret is kept.

    It holds the URL, so that whoever changes a connection cannot make stations send it elsewhere.
    """
    return f"{node.url} as {node.user}" if node.login is Login.PASSWORD else f"{node.url} by token"
