"""An association with a PACS, and the two simplest things to do with one: echo and store."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO

from pydicom import dcmread
from pydicom.dataset import Dataset
from pynetdicom import build_context, build_role, evt
from pynetdicom.association import Association
from pynetdicom.presentation import PresentationContext
from pynetdicom.status import code_to_category

from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.connecting import connected
from hrgr_core.interop.network.failures import PeerError, RefusedError, UnreachableError
from hrgr_core.interop.network.peers import Peer, Station
from hrgr_core.interop.network.storage import PLAIN, Store
from hrgr_core.interop.network.wire import (
    PDU_BYTES,
    Entity,
    arrived_file,
    end_waiting,
    rejection_of,
)
from hrgr_core.translation import tr

VERIFICATION = "1.2.840.10008.1.1"
_REJECTED_FOR_NOW = 2
# Out of resources; and a processing failure, which is what a PACS with a full disk often says.
_PASSING_FAILURES = (*range(0xA700, 0xA800), 0x0110, 0x0213)


def echo(station: Station, peer: Peer, cancellation: Cancellation) -> None:
    with associated(station, peer, [VERIFICATION], cancellation) as association:
        if code := status_code(peer, association.send_c_echo()):
            raise PeerError(tr("{} answered with the status {:04X}.").format(peer.name, code))


def store_file(station: Station, peer: Peer, content: bytes, cancellation: Cancellation) -> None:
    """Returns only if the peer has it."""
    dataset = dcmread(BytesIO(content))
    with associated(station, peer, [dataset.SOPClassUID], cancellation) as association:
        code = status_code(peer, association.send_c_store(dataset))
    # 0111 says that it already has this instance, so an earlier answer was lost.
    if code_to_category(code) not in ("Success", "Warning") and code != 0x0111:
        failure = PeerError if code in _PASSING_FAILURES else RefusedError
        raise failure(tr("{} did not store the report (status {:04X}).").format(peer.name, code))


@contextmanager
def associated(
    station: Station,
    peer: Peer,
    services: Sequence[str],
    cancellation: Cancellation,
    *,
    incoming: Sequence[PresentationContext] = (),
    store: Store | None = None,
) -> Iterator[Association]:
    """The peer must offer all `services`. It may send `incoming` objects back, to `store`."""
    contexts = [*(build_context(service, list(PLAIN)) for service in services), *incoming]
    classes = dict.fromkeys(str(context.abstract_syntax) for context in incoming)
    handlers = [(evt.EVT_C_STORE, lambda event: store(arrived_file(event)))] if store else []
    with connected(station, peer, cancellation) as connection:
        try:
            address = connection.getpeername()[0]
        except OSError as error:
            raise _broken_off(peer) from error
        association = Entity(station.ae_title, connection).associate(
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


def status_code(peer: Peer, status: Dataset) -> int:
    if "Status" not in status:
        raise _broken_off(peer)
    return int(status.Status)


def _broken_off(peer: Peer) -> PeerError:
    return PeerError(tr("{} broke off, or stopped answering.").format(peer.name))


def _check_accepted(
    station: Station, peer: Peer, association: Association, services: Sequence[str]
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
