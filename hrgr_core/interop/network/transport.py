"""How an exchange fails, told apart by whether trying again can help."""

import socket
import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.interop.network.nodes import LocalNode, RemoteNode
from hrgr_core.translation import tr


# MERGED failures: How an exchange fails, told apart by whether trying again can help.
class RemoteNodeError(HrgrError):
    """This exchange failed, and may work later."""


class UnreachableError(RemoteNodeError):
    """No exchange with this peer can begin at present."""


class RefusedError(RemoteNodeError):
    """The peer understood and said no, and would say so again."""


class CancelledError(HrgrError):
    """This side broke off."""


# MERGED cancellation: Breaking off, from another thread, an exchange that is waiting for the network.
class Cancellation:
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
        if self.is_cancelled:
            raise CancelledError(tr("Stopped."))

    @contextmanager
    def calling(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """`interrupt` ends the block's waiting. Whatever then fails in it was cancelled."""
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


# MERGED tls: TLS 1.2 or newer, from a station's certificate files. A peer's certificate is always checked.
def _client_context(station: LocalNode) -> ssl.SSLContext:
    context = _context(ssl.PROTOCOL_TLS_CLIENT, station)
    if not station.authority:
        context.load_default_certs()
    return context


def server_tls_context(station: LocalNode) -> ssl.SSLContext:
    context = _context(ssl.PROTOCOL_TLS_SERVER, station)
    if station.authority:
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def _context(protocol: int, station: LocalNode) -> ssl.SSLContext:
    context = ssl.SSLContext(protocol)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    for name in filter(None, (station.authority, station.certificate, station.private_key)):
        if not Path(name).is_file():
            raise FileError(Path(name), tr("there is no such file"))
    if station.authority:
        try:
            context.load_verify_locations(station.authority)
        except OSError:
            cause = tr("this cannot be read as certificates in PEM form")
            raise FileError(Path(station.authority), cause) from None
    if station.certificate:
        try:
            # Given no password, OpenSSL would ask for one on the terminal, and wait.
            context.load_cert_chain(station.certificate, station.private_key or None, password="")
        except OSError:
            cause = tr("this needs to be a PEM certificate, with its own key and no password")
            raise FileError(Path(station.certificate), cause) from None
    return context


# MERGED connecting: A TCP or TLS connection to a peer, which can be cancelled and says why it failed.
CONNECT_SECONDS = 10
RESPONSE_SECONDS = 60


@contextmanager
def open_connection(
    station: LocalNode, peer: RemoteNode, cancellation: Cancellation
) -> Iterator[socket.socket]:
    tls = _client_context(station) if peer.uses_tls else None
    with (
        closing(_await_connection(peer, tls, cancellation)) as connection,
        cancellation.calling(lambda: shut_down_socket(connection)),
    ):
        yield connection


def configure_socket(connection: socket.socket) -> None:
    connection.settimeout(RESPONSE_SECONDS)
    # Each side waits for the other's last, short packet, which Nagle's algorithm holds back.
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def shut_down_socket(connection: socket.socket) -> None:
    """Wakes the thread that is using it."""
    with suppress(OSError):
        # An SSLSocket's own method would drop its encryption under that thread.
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


def _await_connection(
    peer: RemoteNode, tls: ssl.SSLContext | None, cancellation: Cancellation
) -> socket.socket:
    """On a thread that can be abandoned, since nothing interrupts the look-up of a name."""
    attempt: Future[socket.socket] = Future()
    is_over = Event()

    def run() -> None:
        try:
            attempt.set_result(_connect(peer, tls))
        except Exception as error:
            attempt.set_exception(error)
        is_over.set()

    with cancellation.calling(is_over.set):
        Thread(target=run, name="connecting", daemon=True).start()
        is_over.wait()
    if cancellation.is_cancelled:
        attempt.add_done_callback(lambda late: None if late.exception() else late.result().close())
        cancellation.check()
    try:
        return attempt.result()
    except OSError as error:
        reason = getattr(error, "verify_message", "").rstrip(".")
        message = _why_not(error).format(
            name=peer.name, host=peer.host, port=peer.port, reason=reason
        )
        raise UnreachableError(message) from error


def _connect(peer: RemoteNode, tls: ssl.SSLContext | None) -> socket.socket:
    connection = socket.create_connection((peer.host, peer.port), CONNECT_SECONDS)
    if tls:
        connection = tls.wrap_socket(connection, server_hostname=peer.host)
    configure_socket(connection)
    return connection


def _why_not(error: OSError) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return tr("The certificate of {name} is not trusted ({reason}).")
        case ssl.SSLError():
            return tr("{name} did not agree on TLS; check that port {port} uses it.")
        case socket.gaierror():
            return tr("{name} was not found: the host name {host} is not known.")
        case ConnectionRefusedError():
            return tr("{name} is not listening at {host}, port {port}.")
        case TimeoutError():
            return tr("{name} did not answer at {host}, port {port}.")
    return tr("{name} cannot be reached at {host}, port {port}.")
