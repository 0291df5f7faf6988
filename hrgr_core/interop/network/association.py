"""Which DICOM objects are taken in, in which encodings, and what their sender is told."""

import logging
import socket
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from io import BytesIO
from typing import Any

from pydicom import dcmread, uid
from pydicom.dataset import Dataset
from pynetdicom import AE, _config, build_context, build_role, evt
from pynetdicom.association import Association
from pynetdicom.dimse import DIMSEServiceProvider
from pynetdicom.events import Event
from pynetdicom.pdu_primitives import A_ASSOCIATE
from pynetdicom.presentation import PresentationContext
from pynetdicom.status import code_to_category
from pynetdicom.transport import T_CONNECT, AssociationSocket, RequestHandler

from hrgr_core.imaging.dicom.decoder_plugin import SYNTAXES as COMPRESSED
from hrgr_core.imaging.errors import MAX_FILE_BYTES, silence_decoders
from hrgr_core.interop.dicom.structured_report import SR_CLASSES
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.nodes import LocalNode, RemoteNode
from hrgr_core.interop.network.transport import (
    Cancellation,
    RefusedError,
    RemoteNodeError,
    UnreachableError,
    open_connection,
)
from hrgr_core.translation import tr


# MERGED storage: Which DICOM objects are taken in, in which encodings, and what their sender is told.
class StoreStatus(IntEnum):
    """The status of a C-STORE."""

    STORED = 0x0000
    OUT_OF_RESOURCES = 0xA700
    NOT_UNDERSTOOD = 0xC000


StoreHandler = Callable[[bytes], StoreStatus]
"""Takes a whole DICOM file, and returns once it is safe or has failed."""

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
"""All that the app reads. The lossy ones are last, so that no sender compresses for our sake."""

RADIOGRAPH_CLASSES = (
    uid.ComputedRadiographyImageStorage,
    uid.DigitalXRayImageStorageForPresentation,
    uid.DigitalXRayImageStorageForProcessing,
    uid.SecondaryCaptureImageStorage,
)
DOCUMENT_CLASSES = (*SR_CLASSES, uid.KeyObjectSelectionDocumentStorage)
"""What the app reads besides images: reports, and the notes that may reject an image."""


def is_image_class(sop_class: str) -> bool:
    return "Image Storage" in uid.UID(sop_class).name


def may_be_image_class(sop_class: str) -> bool:
    """Return whether it is an image class, or a private one, as some vendors use."""
    return not sop_class or is_image_class(sop_class) or uid.UID(sop_class).is_private


# MERGED wire: pynetdicom on our own sockets, and without its logging. Only this module uses its insides.
PDU_BYTES = 2**20
"""The default is 16 kB, which has Python handle a film in 400 pieces."""
# PS3.8, 9.3.5 and annex E.
_PDU_HEADER, _PIECE_HEADER = struct.Struct(">BxL"), struct.Struct(">LxB")
_PDU_KINDS, _DATA_PDU, _MIDDLE_OF_DATASET = range(1, 8), 4, 0
_QUICK_ACK: int | None = getattr(socket, "TCP_QUICKACK", None)


class ApplicationEntity(AE):
    def __init__(self, ae_title: str, connection: socket.socket | None = None) -> None:
        """To call a peer, it takes a connection that is already open."""
        _silence_logs()
        super().__init__(ae_title)
        self._connection = connection
        self.maximum_pdu_size = PDU_BYTES
        self.acse_timeout = transport.CONNECT_SECONDS * 3
        self.dimse_timeout = transport.RESPONSE_SECONDS
        self.network_timeout = transport.RESPONSE_SECONDS * 5

    def _create_socket(self, assoc: Association, *_: Any, **__: Any) -> AssociationSocket:
        assoc.dimse = _CallersMessages(assoc)
        return _CallingWire(assoc, self._connection)


class _CallersMessages(DIMSEServiceProvider):
    """Gives messages only to the request that waits for them.

    pynetdicom's own thread polls for them too, and discards answers. It is meant to pause during
    a request, but can miss that when one follows another closely.
    """

    def get_msg(self, block: bool = False) -> Any:
        return super().get_msg(block) if block else (None, None)


class AssociationHandler(RequestHandler):
    def _create_association(self) -> Association:
        association = super()._create_association()
        association.dul.socket = _Wire(association, self.request)
        association.bind(evt.EVT_CONN_CLOSE, _end_unbegun_call)
        return association


def _end_unbegun_call(event: Event) -> None:
    """A monitor that only opens the port would hold one of the callers' places until time-out."""
    association: Any = event.assoc
    if association.requestor.primitive is None:
        association.dul.to_user_queue.put(None)


def rejection_of(association: Association) -> A_ASSOCIATE | None:
    """pynetdicom leaves one unread, if the peer has hung up by the time that it looks."""
    answer = association.acceptor.primitive or association.dul.peek_next_pdu()
    return answer if isinstance(answer, A_ASSOCIATE) and answer.result else None


def end_waiting(association: Association) -> None:
    """A connection that is lost between two requests would leave the second to time out."""
    association.dimse.msg_queue.put((None, None))


def received_file(event: Event) -> bytes:
    """Frees pynetdicom's own copy, which it would keep until the next garbage collection."""
    request: Any = event.request
    with request.DataSet:
        return event.encoded_dataset()


class _Wire(AssociationSocket):
    """Reads a PDU whole, not 4 kB at a time, and drops a peer that sends without end."""

    def __init__(self, association: Association, connection: socket.socket | None) -> None:
        super().__init__(association, client_socket=connection)
        self.event_queue.get_nowait()  # The base class has announced a call that came in.
        self._unanswered = 0
        self._body_start: bytearray | None = None
        """What has been read of the PDU whose header was given out last."""

    def recv(self, nr_bytes: int) -> bytearray:
        """pynetdicom asks for a PDU's header, and then for the rest."""
        if self._body_start is None:
            header, start = self._next_header()
            # After a header of an unknown kind, it does not ask for the rest.
            self._body_start = start if header[0] in _PDU_KINDS else None
            return header
        start, self._body_start = self._body_start, None
        return start + self._read(nr_bytes - len(start))

    def _next_header(self) -> tuple[bytearray, bytearray]:
        """Pieces from the middle of a dataset go straight to its buffer.

        pynetdicom would copy each many times on its way through the state machine.
        """
        upper, message = self.assoc.dul, self.assoc.dimse.message
        is_caught_up = upper.state_machine.current_state == "Sta6" and upper.event_queue.empty()
        dataset = message.data_set if message and is_caught_up else None
        while True:
            header = self._read(_PDU_HEADER.size)
            kind, length = _PDU_HEADER.unpack(header)
            if dataset is None or kind != _DATA_PDU or length < _PIECE_HEADER.size:
                return header, bytearray()
            piece = self._read(_PIECE_HEADER.size)
            # Else it is a command, the last piece, or one of several in its PDU.
            if _PIECE_HEADER.unpack(piece) != (length - 4, _MIDDLE_OF_DATASET):
                return header, piece
            dataset.write(self._read(length - _PIECE_HEADER.size))
            upper._idle_timer.restart()

    def _read(self, count: int) -> bytearray:
        self._unanswered += count
        is_too_much = count > 4 * PDU_BYTES or self._unanswered > MAX_FILE_BYTES + PDU_BYTES
        if is_too_much or (connection := self.socket) is None:
            raise ConnectionAbortedError
        content = bytearray(count)
        room = memoryview(content)
        while room:
            # A sender that uses Nagle's algorithm would wait 40 ms an image for our ACK.
            if _QUICK_ACK:
                connection.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
            if not (filled := connection.recv_into(room)):
                raise ConnectionResetError
            room = room[filled:]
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


# MERGED calling: An association with a PACS, and the two simplest things to do with one: echo and store.
VERIFICATION = "1.2.840.10008.1.1"
_REJECTED_FOR_NOW = 2
# Out of resources; and a processing failure, which is what a PACS with a full disk often says.
_PASSING_FAILURES = (*range(0xA700, 0xA800), 0x0110, 0x0213)


def c_echo(station: LocalNode, peer: RemoteNode, cancellation: Cancellation) -> None:
    with open_association(station, peer, [VERIFICATION], cancellation) as association:
        if code := status_code(peer, association.send_c_echo()):
            raise RemoteNodeError(tr("{} answered with the status {:04X}.").format(peer.name, code))


def store_file(
    station: LocalNode, peer: RemoteNode, content: bytes, cancellation: Cancellation
) -> None:
    """Returns only if the peer has it."""
    dataset = dcmread(BytesIO(content))
    with open_association(station, peer, [dataset.SOPClassUID], cancellation) as association:
        code = status_code(peer, association.send_c_store(dataset))
    # 0111 says that it already has this instance, so an earlier answer was lost.
    if code_to_category(code) not in ("Success", "Warning") and code != 0x0111:
        failure = RemoteNodeError if code in _PASSING_FAILURES else RefusedError
        raise failure(tr("{} did not store the report (status {:04X}).").format(peer.name, code))


@contextmanager
def open_association(
    station: LocalNode,
    peer: RemoteNode,
    services: Sequence[str],
    cancellation: Cancellation,
    *,
    incoming: Sequence[PresentationContext] = (),
    store: StoreHandler | None = None,
) -> Iterator[Association]:
    """The peer must offer all `services`. It may send `incoming` objects back, to `store`."""
    contexts = [
        *(build_context(service, list(UNCOMPRESSED_SYNTAXES)) for service in services),
        *incoming,
    ]
    classes = dict.fromkeys(str(context.abstract_syntax) for context in incoming)
    handlers = [(evt.EVT_C_STORE, lambda event: store(received_file(event)))] if store else []
    with open_connection(station, peer, cancellation) as connection:
        try:
            address = connection.getpeername()[0]
        except OSError as error:
            raise _broken_off(peer) from error
        association = ApplicationEntity(station.ae_title, connection).associate(
            address,
            peer.port,
            contexts,
            peer.ae_title,
            PDU_BYTES,
            [build_role(sop_class, scp_role=True) for sop_class in classes],
            evt_handlers=[*handlers],
        )
        try:
            _check_accepted(station, peer, association, services)
            with cancellation.calling(lambda: end_waiting(association)):
                yield association
            association.release()
        except RuntimeError as error:  # What pynetdicom raises for a request after a loss.
            if association.is_established:
                raise
            raise _broken_off(peer) from error
        finally:
            if association.is_established:
                association.abort()


def status_code(peer: RemoteNode, status: Dataset) -> int:
    if "Status" not in status:
        raise _broken_off(peer)
    return int(status.Status)


def _broken_off(peer: RemoteNode) -> RemoteNodeError:
    return RemoteNodeError(tr("{} broke off, or stopped answering.").format(peer.name))


def _check_accepted(
    station: LocalNode, peer: RemoteNode, association: Association, services: Sequence[str]
) -> None:
    if rejection := rejection_of(association):
        if rejection.result == _REJECTED_FOR_NOW:
            raise UnreachableError(tr("{} is too busy to take the call.").format(peer.name))
        words = tr("{} rejected the call; check that it is titled {} and knows this station as {}.")
        raise UnreachableError(words.format(peer.name, peer.ae_title, station.ae_title))
    for context in association.rejected_contexts:
        if (service := context.abstract_syntax) and service in services:
            raise RefusedError(tr("{} does not offer “{}”.").format(peer.name, service.name))
    if not association.is_established:
        words = tr("{} did not answer as a DICOM system; check its port and the TLS settings.")
        raise UnreachableError(words.format(peer.name))
