"""Checking a password with the hospital's directory, over LDAP with TLS.

HRGR binds as the person who signs in, so it stores no password of the directory's.
"""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from hrgr_app.services.settings import Setting
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from ldap3 import Connection

_PORTS = {"ldaps": 636, "ldap": 389}
_TIMEOUT_SECONDS = 8
_SUCCESS, _INVALID_CREDENTIALS = 0, 49
_LOGIN = "{}"


class DirectoryError(HrgrError):
    """The directory did not say whether the password is right."""


@dataclass(frozen=True)
class Directory:
    """An LDAP server, and how it names people. Without a URL, there is none."""

    url: str = ""
    """`ldaps://HOST[:PORT]`, or `ldap://HOST[:PORT]` for StartTLS."""
    bind_as: str = ""
    """A distinguished name or user principal name, with `{}` in place of the login."""
    authority: str = ""
    """The certificates to trust, as PEM text. If it is empty, the system's are trusted."""

    def check(self) -> None:
        """Raise unless the settings are well formed and the server proves who it is."""
        if self.bind_as.count(_LOGIN) != 1:
            raise HrgrError(tr("The name to bind as needs {} once, where the login goes."))
        with self._connection():
            pass

    def accepts(self, login: str, password: str) -> bool:
        """Return whether the directory takes this password for this login."""
        from ldap3.utils.dn import escape_rdn

        if not password:  # A bind without one is anonymous, and succeeds.
            return False
        name = self.bind_as.replace(_LOGIN, escape_rdn(login) if "=" in self.bind_as else login)
        # As bytes, or ldap3 would normalise a password that the directory stores as it was typed.
        with self._connection(name, password.encode("utf-8", "replace")) as connection:
            connection.bind()
            answer = connection.result
        if answer["result"] not in (_SUCCESS, _INVALID_CREDENTIALS):
            refusal = tr("The directory {} refused to check the password ({}).")
            raise DirectoryError(refusal.format(self.url, answer["description"]))
        return bool(answer["result"] == _SUCCESS)

    @contextmanager
    def _connection(
        self, name: str | None = None, password: bytes | None = None
    ) -> Iterator["Connection"]:
        """Yield a connection that is encrypted and verified, and has not yet bound."""
        import ldap3
        from ldap3.core.exceptions import LDAPException

        scheme, host, port = self._address()
        context = self._tls_context()

        class VerifiedTls(ldap3.Tls):  # type: ignore[misc]
            """Leaves the host name's check to OpenSSL. ldap3 would turn it off for its own."""

            def wrap_socket(self, connection: "Connection", do_handshake: bool = False) -> None:
                plain: socket.socket = connection.socket
                connection.socket = context.wrap_socket(plain, server_hostname=host)

        server = ldap3.Server(
            host,
            port,
            use_ssl=scheme == "ldaps",
            get_info=ldap3.NONE,
            tls=VerifiedTls(),
            connect_timeout=_TIMEOUT_SECONDS,
        )
        connection = ldap3.Connection(
            server, name, password, auto_referrals=False, receive_timeout=_TIMEOUT_SECONDS
        )
        try:
            connection.open(read_server_info=False)
            if scheme == "ldap" and not connection.start_tls(read_server_info=False):
                raise OSError(tr("StartTLS was refused"))
            yield connection
        except (LDAPException, OSError) as error:
            problem = tr("There is no secure connection to the directory {} ({}).")
            raise DirectoryError(problem.format(self.url, connection.last_error or error)) from None
        finally:
            with suppress(LDAPException, OSError):
                connection.unbind()

    def _address(self) -> tuple[str, str, int]:
        with suppress(ValueError):
            parts = urlsplit(self.url)
            is_bare = not (parts.path.strip("/") or parts.query or "@" in parts.netloc)
            if parts.scheme in _PORTS and parts.hostname and is_bare:
                return parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme]
        raise HrgrError(tr("A directory's address is ldaps://HOST, or ldap://HOST for StartTLS."))

    def _tls_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cadata=self.authority or None)
        except (ssl.SSLError, TypeError):
            raise HrgrError(tr("The certificates to trust are not in PEM form.")) from None
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        return context


DIRECTORY = Setting("directory", Directory(), for_site=True)
