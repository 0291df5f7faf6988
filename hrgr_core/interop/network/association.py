"""DICOM associations.

pynetdicom runs here on our own sockets and without its logging. No other module uses its internals,
which make receiving faster and bound its memory.
"""

import logging
import socket
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydicom import uid
from pydicom.dataset import Dataset
from pynetdicom import AE, _config, build_context, build_role, evt
from pynetdicom.association import Association
from pynetdicom.dimse import DIMSEServiceProvider
from pynetdicom.events import Event
from pynetdicom.pdu_primitives import A_ASSOCIATE
from pynetdicom.presentation import PresentationContext
from pynetdicom.transport import T_CONNECT, AssociationSocket, RequestHandler

from hrgr_core.imaging.dicom.decoder_plugin import SYNTAXES as COMPRESSED
from hrgr_core.imaging.errors import MAX_FILE_BYTES, silence_decoders
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.nodes import LocalNode, RemoteNode
from hrgr_core.interop.network.queries import StoreHandler
from hrgr_core.interop.network.transport import (
    Cancellation,
    RefusedError,
    UnreachableError,
    connection_lost,
    open_connection,
)
from hrgr_core.translation import Message, mark

UNCOMPRESSED_SYNTAXES = (uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian)
_LOSSY = (
    uid.JPEGBaseline8Bit,
    uid.JPEGExtended12Bit,
    uid.JPEGLSNearLossless,
    uid.JPEG2000,
    uid.HTJ2K,
)
TRANSFER_SYNTAXES = (
    *UNCOMPRESSED_SYNTAXES,
    uid.DeflatedExplicitVRLittleEndian,
    uid.ExplicitVRBigEndian,
    *sorted(COMPRESSED, key=_LOSSY.__contains__),
)
"""Every syntax that the app decodes. The lossy ones are last, so that no sender prefers them."""

_PDU_BYTES = 2**20
"""The largest PDU. With the default of 16 kB, Python would handle an image in 400 fragments."""
# PS3.8, 9.3.5 and annex E.
_PDU_HEADER, _PDV_HEADER = struct.Struct(">BxL"), struct.Struct(">LxB")
_PDU_KINDS, _DATA_PDU, _MIDDLE_OF_DATASET = range(1, 8), 4, 0
_QUICK_ACK: int | None = getattr(socket, "TCP_QUICKACK", None)

VERIFICATION = "1.2.840.10008.1.1"
_REJECTED_TRANSIENT = 2


@contextmanager
def open_association(
    local: LocalNode,
    node: RemoteNode,
    sop_classes: Sequence[str],
    cancellation: Cancellation,
    *,
    incoming: Sequence[PresentationContext] = (),
    store: StoreHandler | None = None,
) -> Iterator[Association]:
    """Open an association in which the remote node must accept all of `sop_classes`.

    For C-GET, it may send instances back in the `incoming` contexts, and they go to `store`.
    """
    contexts = [
        *(build_context(sop_class, list(UNCOMPRESSED_SYNTAXES)) for sop_class in sop_classes),
        *incoming,
    ]
    incoming_classes = dict.fromkeys(str(context.abstract_syntax) for context in incoming)
    handlers = [(evt.EVT_C_STORE, lambda event: store(received_file(event)))] if store else []
    with open_connection(local, node, cancellation) as connection:
        try:
            address = connection.getpeername()[0]
        except OSError as error:
            raise connection_lost(node) from error
        association = ApplicationEntity(local.ae_title, connection).associate(
            address,
            node.port,
            contexts,
            node.ae_title,
            _PDU_BYTES,
            [build_role(sop_class, scp_role=True) for sop_class in incoming_classes],
            evt_handlers=[*handlers],
        )
        try:
            _check_accepted(local, node, association, sop_classes)
            with cancellation.interruptible(lambda: _end_waiting(association)):
                yield association
            association.release()
        except RuntimeError as error:  # What pynetdicom raises for a request after a loss.
            if association.is_established:
                raise
            raise connection_lost(node) from error
        finally:
            if association.is_established:
                association.abort()


def status_code(node: RemoteNode, status: Dataset) -> int:
    """Return a response's status.

    Raise if it has none, which means that the association was lost.
    """
    if "Status" not in status:
        raise connection_lost(node)
    return int(status.Status)


def received_file(event: Event) -> bytes:
    """Return the DICOM file of a C-STORE request.

    This frees pynetdicom's copy, which it would keep until the next garbage collection.
    """
    request: Any = event.request
    with request.DataSet:
        return event.encoded_dataset()


class ApplicationEntity(AE):
    """An application entity with the app's time-outs. As a requestor, it takes an open socket."""

    def __init__(self, ae_title: str, connection: socket.socket | None = None) -> None:
        _silence_logs()
        super().__init__(ae_title)
        self._connection = connection
        self.maximum_pdu_size = _PDU_BYTES
        self.acse_timeout = transport.CONNECT_SECONDS * 3
        self.dimse_timeout = transport.RESPONSE_SECONDS
        self.network_timeout = transport.RESPONSE_SECONDS * 5

    def _create_socket(self, assoc: Association, *_: Any, **__: Any) -> AssociationSocket:
        assoc.dimse = _RequestorDimse(assoc)
        return _RequestorSocket(assoc, self._connection)


class AssociationHandler(RequestHandler):
    """The handler of an incoming connection, which reads it through `_PduSocket`."""

    def _create_association(self) -> Association:
        association = super()._create_association()
        association.dul.socket = _PduSocket(association, self.request)
        association.bind(evt.EVT_CONN_CLOSE, _end_unrequested_association)
        return association


class _RequestorDimse(DIMSEServiceProvider):
    """A DIMSE provider that gives messages only to the request that waits for them.

    pynetdicom's own thread polls for them too, and discards responses. It is meant to pause during
    a request, but can miss that when one follows another closely.
    """

    def get_msg(self, block: bool = False) -> Any:
        return super().get_msg(block) if block else (None, None)


def _end_unrequested_association(event: Event) -> None:
    """Free the association of a connection that closed without a request.

    A monitor that only opens the port would otherwise hold one until its time-out.
    """
    association: Any = event.assoc
    if association.requestor.primitive is None:
        association.dul.to_user_queue.put(None)


def _rejection(association: Association) -> A_ASSOCIATE | None:
    """Return the A-ASSOCIATE-RJ, if any. pynetdicom leaves it unread if the remote node has
    disconnected by the time that it looks.
    """
    answer = association.acceptor.primitive or association.dul.peek_next_pdu()
    return answer if isinstance(answer, A_ASSOCIATE) and answer.result else None


def _end_waiting(association: Association) -> None:
    """Wake a request that waits for a response, which would otherwise have to time out."""
    association.dimse.msg_queue.put((None, None))


class _PduSocket(AssociationSocket):
    """A socket that reads each PDU whole, and drops a node that sends without end."""

    def __init__(self, association: Association, connection: socket.socket | None) -> None:
        super().__init__(association, client_socket=connection)
        self.event_queue.get_nowait()  # Drop the base class's incoming connection event.
        self._unanswered = 0
        self._body_start: bytearray | None = None
        """The bytes already read of the PDU whose header was returned last."""

    def recv(self, nr_bytes: int) -> bytearray:
        """Return a PDU's header or its body, for which pynetdicom asks in turn."""
        if self._body_start is None:
            header, start = self._next_header()
            # After a header of an unknown kind, it does not ask for the rest.
            self._body_start = start if header[0] in _PDU_KINDS else None
            return header
        start, self._body_start = self._body_start, None
        return start + self._read(nr_bytes - len(start))

    def _next_header(self) -> tuple[bytearray, bytearray]:
        """Return the next PDU header for pynetdicom, with any bytes already read of its body.

        Fragments from the middle of a dataset go straight to its buffer instead, since pynetdicom
        would copy each many times on its way through the state machine.
        """
        upper, message = self.assoc.dul, self.assoc.dimse.message
        is_caught_up = upper.state_machine.current_state == "Sta6" and upper.event_queue.empty()
        dataset = message.data_set if message and is_caught_up else None
        while True:
            header = self._read(_PDU_HEADER.size)
            kind, length = _PDU_HEADER.unpack(header)
            if dataset is None or kind != _DATA_PDU or length < _PDV_HEADER.size:
                return header, bytearray()
            pdv = self._read(_PDV_HEADER.size)
            # Any other PDV is a command, the last fragment, or one of several in its PDU.
            if _PDV_HEADER.unpack(pdv) != (length - 4, _MIDDLE_OF_DATASET):
                return header, pdv
            dataset.write(self._read(length - _PDV_HEADER.size))
            upper._idle_timer.restart()

    def _read(self, count: int) -> bytearray:
        self._unanswered += count
        is_too_much = count > 4 * _PDU_BYTES or self._unanswered > MAX_FILE_BYTES + _PDU_BYTES
        if is_too_much or (connection := self.socket) is None:
            raise ConnectionAbortedError
        content = bytearray(count)
        unfilled = memoryview(content)
        while unfilled:
            # A sender that uses Nagle's algorithm would wait 40 ms an image for our ACK.
            if _QUICK_ACK:
                connection.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
            if not (filled := connection.recv_into(unfilled)):
                raise ConnectionResetError
            unfilled = unfilled[filled:]
        return content

    def send(self, bytestream: bytes) -> None:
        self._unanswered = 0
        super().send(bytestream)


class _RequestorSocket(_PduSocket):
    """A `_PduSocket` whose connection is already open when pynetdicom asks to connect."""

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
    """Turn off pynetdicom's log, which would hold the patient's name of every query and match."""
    silence_decoders()
    _config.LOG_HANDLER_LEVEL = "none"
    _config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False
    logging.getLogger("pynetdicom").propagate = False


def _check_accepted(
    local: LocalNode, node: RemoteNode, association: Association, sop_classes: Sequence[str]
) -> None:
    if rejection := _rejection(association):
        if rejection.result == _REJECTED_TRANSIENT:
            raise UnreachableError(Message("{} is too busy to take the call.", (node.name,)))
        problem = mark(
            "{} rejected the call; check that it is titled {} and knows this station as {}."
        )
        raise UnreachableError(Message(problem, (node.name, node.ae_title, local.ae_title)))
    for context in association.rejected_contexts:
        if (sop_class := context.abstract_syntax) and sop_class in sop_classes:
            raise RefusedError(Message("{} does not offer “{}”.", (node.name, sop_class.name)))
    if not association.is_established:
        problem = mark("{} did not answer as a DICOM system; check its port and the TLS settings.")
        raise UnreachableError(Message(problem, (node.name,)))
