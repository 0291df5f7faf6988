"""TCP and TLS connections to remote nodes, their cancellation, and the ways in which they fail.

TLS is version 1.2 or newer, and a remote node's certificate is always checked. The errors carry a
`Message`, which the outbox stores, and their classes tell whether trying again can help.
"""

import socket
import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.interop.network.nodes import LocalNode, RemoteNode
from hrgr_core.translation import Message, tr

CONNECT_SECONDS = 10
RESPONSE_SECONDS = 60


class RemoteNodeError(HrgrError):
    """Raised when an exchange with a remote node fails, and may work later."""


class UnreachableError(RemoteNodeError):
    """Raised when no exchange with a remote node can begin at present."""


class RefusedError(RemoteNodeError):
    """Raised when a request is refused, and would be refused again."""


class CancelledError(HrgrError):
    """Raised when this side has cancelled an exchange."""


class Cancellation:
    """A token by which another thread stops an exchange that is waiting for the network."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self._lock = Lock()
        self._interruptions: list[Callable[[], object]] = []

    def cancel(self) -> None:
        with self._lock:
            self.is_cancelled = True
            for interrupt in self._interruptions:
                interrupt()

    def check(self) -> None:
        """Raise CancelledError if the exchange has been cancelled."""
        if self.is_cancelled:
            raise CancelledError(tr("Stopped."))

    @contextmanager
    def interruptible(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Run a block whose waiting `interrupt` ends.

        After a cancellation, any error in the block becomes CancelledError.
        """
        with self._lock:
            self.check()
            self._interruptions.append(interrupt)
        try:
            yield
        except Exception:
            self.check()
            raise
        finally:
            with self._lock:
                self._interruptions.remove(interrupt)


@contextmanager
def open_connection(
    local: LocalNode, node: RemoteNode, cancellation: Cancellation
) -> Iterator[socket.socket]:
    """Connect to a remote node, over TLS if it is set up so, for the length of a block."""
    tls = _client_context(local) if node.uses_tls else None
    with (
        closing(_await_connection(node, tls, cancellation)) as connection,
        cancellation.interruptible(lambda: shut_down_socket(connection)),
    ):
        yield connection


def connection_lost(node: RemoteNode) -> RemoteNodeError:
    """Return the error for a connection that ended, or fell silent, during an exchange."""
    return RemoteNodeError(Message("{} broke off, or stopped answering.", (node.name,)))


def unreadable_answer(node: RemoteNode) -> RemoteNodeError:
    """Return the error for an answer that cannot be parsed."""
    return RemoteNodeError(Message("{} gave an answer that cannot be read.", (node.name,)))


def server_tls_context(local: LocalNode) -> ssl.SSLContext:
    """Return the TLS context of the storage SCP. With an authority, callers need a certificate."""
    context = _tls_context(ssl.PROTOCOL_TLS_SERVER, local)
    if local.authority:
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def configure_socket(connection: socket.socket) -> None:
    """Set a new connection's time-out, and have it send short packets at once."""
    connection.settimeout(RESPONSE_SECONDS)
    # Each side waits for the other's last, short packet, which Nagle's algorithm holds back.
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def shut_down_socket(connection: socket.socket) -> None:
    """Shut a connection down, which wakes the thread that is waiting on it."""
    with suppress(OSError):
        # An SSLSocket's own method would drop its encryption under that thread.
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


def _client_context(local: LocalNode) -> ssl.SSLContext:
    context = _tls_context(ssl.PROTOCOL_TLS_CLIENT, local)
    if not local.authority:
        context.load_default_certs()
    return context


def _tls_context(protocol: int, local: LocalNode) -> ssl.SSLContext:
    context = ssl.SSLContext(protocol)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    for name in filter(None, (local.authority, local.certificate, local.private_key)):
        if not Path(name).is_file():
            raise FileError(Path(name), tr("there is no such file"))
    if local.authority:
        try:
            context.load_verify_locations(local.authority)
        except OSError:
            cause = tr("this cannot be read as certificates in PEM form")
            raise FileError(Path(local.authority), cause) from None
    if local.certificate:
        try:
            # Given no password, OpenSSL would ask for one on the terminal, and wait.
            context.load_cert_chain(local.certificate, local.private_key or None, password="")
        except OSError:
            cause = tr("this needs to be a PEM certificate, with its own key and no password")
            raise FileError(Path(local.certificate), cause) from None
    return context


def _await_connection(
    node: RemoteNode, tls: ssl.SSLContext | None, cancellation: Cancellation
) -> socket.socket:
    """Connect on a thread that can be abandoned, since nothing interrupts a DNS look-up."""
    attempt: Future[socket.socket] = Future()
    is_over = Event()

    def run() -> None:
        try:
            attempt.set_result(_connect(node, tls))
        except Exception as error:
            attempt.set_exception(error)
        is_over.set()

    with cancellation.interruptible(is_over.set):
        Thread(target=run, name="connecting", daemon=True).start()
        is_over.wait()
    if cancellation.is_cancelled:
        attempt.add_done_callback(lambda late: None if late.exception() else late.result().close())
        cancellation.check()
    try:
        return attempt.result()
    except OSError as error:
        raise UnreachableError(_connect_failure(node, error)) from error


def _connect(node: RemoteNode, tls: ssl.SSLContext | None) -> socket.socket:
    connection = socket.create_connection((node.host, node.port), CONNECT_SECONDS)
    if tls:
        connection = tls.wrap_socket(connection, server_hostname=node.host)
    configure_socket(connection)
    return connection


def _connect_failure(node: RemoteNode, error: OSError) -> Message:
    name, host, port = node.name, node.host, str(node.port)
    match error:
        case ssl.SSLCertVerificationError():
            reason = getattr(error, "verify_message", "").rstrip(".")
            return Message("The certificate of {} is not trusted ({}).", (name, reason))
        case ssl.SSLError():
            return Message("{} did not agree on TLS; check that port {} uses it.", (name, port))
        case socket.gaierror():
            return Message("{} was not found: the host name {} is not known.", (name, host))
        case ConnectionRefusedError():
            return Message("{} is not listening at {}, port {}.", (name, host, port))
        case TimeoutError():
            return Message("{} did not answer at {}, port {}.", (name, host, port))
    return Message("{} cannot be reached at {}, port {}.", (name, host, port))
