"""pynetdicom on our own sockets, and without its logging. Only this module uses its insides."""

import logging
import socket
from typing import Any

from pynetdicom import AE, _config
from pynetdicom.association import Association
from pynetdicom.transport import T_CONNECT, AssociationSocket, RequestHandler

from hrgr_core.exchange.network import connecting
from hrgr_core.imaging.limits import MAX_FILE_BYTES
from hrgr_core.imaging.quiet import silence_decoders

PDU_BYTES = 2**20
"""The default is 16 kB, which has Python handle a film in 400 pieces."""
_QUICK_ACK: int | None = getattr(socket, "TCP_QUICKACK", None)


class Entity(AE):
    def __init__(self, ae_title: str, connection: socket.socket | None = None) -> None:
        """To call a peer, it takes a connection that is already open."""
        _silence_logs()
        super().__init__(ae_title)
        self._connection = connection
        self.maximum_pdu_size = PDU_BYTES
        self.acse_timeout = connecting.CONNECT_SECONDS * 3
        self.dimse_timeout = connecting.ANSWER_SECONDS
        self.network_timeout = connecting.ANSWER_SECONDS * 5

    def _create_socket(self, assoc: Association, *_: Any, **__: Any) -> AssociationSocket:
        return _CallingWire(assoc, self._connection)


class CallHandler(RequestHandler):
    def _create_association(self) -> Association:
        association = super()._create_association()
        association.dul.socket = _Wire(association, self.request)
        return association


def end_waiting(association: Association) -> None:
    """A connection that is lost between two requests would leave the second to time out."""
    association.dimse.msg_queue.put((None, None))


class _Wire(AssociationSocket):
    """Reads a PDU whole, not 4 kB at a time, and drops a peer that sends without end."""

    def __init__(self, association: Association, connection: socket.socket | None) -> None:
        super().__init__(association, client_socket=connection)
        self.event_queue.get_nowait()  # The base class has announced a call that came in.
        self._unanswered = 0

    def recv(self, nr_bytes: int) -> bytearray:
        self._unanswered += nr_bytes
        is_too_much = nr_bytes > 4 * PDU_BYTES or self._unanswered > MAX_FILE_BYTES + PDU_BYTES
        if is_too_much or (connection := self.socket) is None:
            raise ConnectionAbortedError
        content, filled = bytearray(nr_bytes), 0
        with memoryview(content) as view:
            while filled < nr_bytes:
                # A sender that uses Nagle's algorithm would wait 40 ms an image for our ACK.
                if _QUICK_ACK:
                    connection.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
                if not (count := connection.recv_into(view[filled:])):
                    break
                filled += count
        del content[filled:]
        return content

    def send(self, bytestream: bytes) -> None:
        self._unanswered = 0
        super().send(bytestream)


class _CallingWire(_Wire):
    def __init__(self, association: Association, connection: socket.socket | None) -> None:
        super().__init__(association, connection)
        self._is_connected = False
        self._ready.clear()

    def connect(self, primitive: T_CONNECT) -> None:
        self._is_connected = True
        primitive.result = "Evt2"  # The state machine's "transport connection confirmed".
        self.provider_queue.put(primitive)
        self._ready.set()


def _silence_logs() -> None:
    """pynetdicom logs each query and each answer, with its patient's name."""
    silence_decoders()
    _config.LOG_HANDLER_LEVEL = "none"
    _config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False
    logging.getLogger("pynetdicom").propagate = False
