"""A TCP or TLS connection to a peer, which can be cancelled and says why it failed."""

import socket
import ssl
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from threading import Event, Thread

from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import UnreachableError
from hrgr_core.interop.network.peers import Peer, Station
from hrgr_core.interop.network.tls import calling_context
from hrgr_core.translation import tr

CONNECT_SECONDS = 10
ANSWER_SECONDS = 60


@contextmanager
def connected(station: Station, peer: Peer, cancellation: Cancellation) -> Iterator[socket.socket]:
    tls = calling_context(station) if peer.uses_tls else None
    with (
        closing(_await_connection(peer, tls, cancellation)) as connection,
        cancellation.calling(lambda: sever(connection)),
    ):
        yield connection


def prepare(connection: socket.socket) -> None:
    connection.settimeout(ANSWER_SECONDS)
    # Each side waits for the other's last, short packet, which Nagle's algorithm holds back.
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def sever(connection: socket.socket) -> None:
    """Wakes the thread that is using it."""
    with suppress(OSError):
        # An SSLSocket's own method would drop its encryption under that thread.
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


def _await_connection(
    peer: Peer, tls: ssl.SSLContext | None, cancellation: Cancellation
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


def _connect(peer: Peer, tls: ssl.SSLContext | None) -> socket.socket:
    connection = socket.create_connection((peer.host, peer.port), CONNECT_SECONDS)
    if tls:
        connection = tls.wrap_socket(connection, server_hostname=peer.host)
    prepare(connection)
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
