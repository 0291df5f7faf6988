"""The storage SCP, which receives instances by C-STORE from the allowed callers."""

import errno
import socket
import ssl
from collections.abc import Callable
from socketserver import BaseServer
from threading import Condition, Thread
from typing import Any
from weakref import WeakSet

from pydicom.uid import UID
from pynetdicom import build_context, evt, register_uid
from pynetdicom.events import Event
from pynetdicom.service_class import ServiceClass, StorageServiceClass
from pynetdicom.sop_class import uid_to_service_class
from pynetdicom.transport import ThreadedAssociationServer

from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.association import (
    TRANSFER_SYNTAXES,
    VERIFICATION,
    ApplicationEntity,
    AssociationHandler,
    received_file,
)
from hrgr_core.interop.network.nodes import LocalNode
from hrgr_core.interop.network.queries import StoreHandler, StoreStatus
from hrgr_core.interop.network.transport import (
    configure_socket,
    server_tls_context,
    shut_down_socket,
)
from hrgr_core.translation import tr

_MAX_ASSOCIATIONS = 16
_POLL_SECONDS = 0.1
_STORAGE_ROOT = "1.2.840.10008.5.1.4.1.1."
# A permanent rejection by the service user, and its reason.
_CALLING_AE_UNKNOWN, _CALLED_AE_UNKNOWN = (1, 1, 3), (1, 1, 7)


class StorageScp:
    """A server that listens until it is closed.

    It calls `store` and `on_rejection` on its own threads.
    """

    def __init__(
        self, local: LocalNode, store: StoreHandler, on_rejection: Callable[[str], object]
    ) -> None:
        self._local = local
        self._store = store
        self._on_rejection = on_rejection
        self._storing = 0
        self._is_closed = False
        self._activity = Condition()
        entity = ApplicationEntity(local.ae_title)
        entity.maximum_associations = _MAX_ASSOCIATIONS
        tls = server_tls_context(local) if local.receives_over_tls else None
        try:
            self._server = _Server(entity, local, tls, on_rejection)
        except OSError as error:
            raise _cannot_listen(local, error) from error
        self._server.bind(evt.EVT_REQUESTED, self._on_association_request)
        self._server.bind(evt.EVT_C_STORE, self._on_store)
        serve = self._server.serve_forever
        Thread(target=serve, args=[_POLL_SECONDS], name="receiver", daemon=True).start()

    def close(self) -> None:
        """Stop listening and drop the callers, who will send again what was not acknowledged."""
        with self._activity:
            self._is_closed = True
        self._server.stop()
        with self._activity:
            self._activity.wait_for(lambda: not self._storing)

    def _on_association_request(self, event: Event) -> None:
        association = event.assoc
        request: Any = association.requestor.primitive
        title, address = request.calling_ae_title.strip(), association.requestor.address
        if not any(caller.matches(title, address) for caller in self._local.callers):
            rejection = _CALLING_AE_UNKNOWN
            problem = tr("{caller} at {address} was turned away: it is not an allowed sender.")
        elif request.called_ae_title.strip() != self._local.ae_title:
            rejection = _CALLED_AE_UNKNOWN
            problem = tr("{caller} at {address} was turned away: it called another AE title.")
        else:
            # No context is supported until here, so an error above admits nobody.
            asked = {each.abstract_syntax for each in request.presentation_context_definition_list}
            association.acceptor.supported_contexts = [
                build_context(kind, list(TRANSFER_SYNTAXES))
                for kind in asked
                if kind == VERIFICATION or _accept_as_storage(kind)
            ]
            return
        self._on_rejection(problem.format(caller=title, address=address))
        association.acse.send_reject(*rejection)
        association.kill()

    def _on_store(self, event: Event) -> StoreStatus:
        with self._activity:
            if self._is_closed:
                return StoreStatus.OUT_OF_RESOURCES
            self._storing += 1
        try:
            return self._store(received_file(event))
        finally:
            with self._activity:
                self._storing -= 1
                self._activity.notify_all()


class _Server(ThreadedAssociationServer):
    """A server that does each TLS handshake on the caller's thread, so a silent one blocks no
    other.
    """

    daemon_threads = True
    request_queue_size = _MAX_ASSOCIATIONS

    def __init__(
        self,
        entity: ApplicationEntity,
        local: LocalNode,
        tls: ssl.SSLContext | None,
        on_rejection: Callable[[str], object],
    ) -> None:
        self._tls = tls
        self._on_rejection = on_rejection
        self._connections: WeakSet[socket.socket] = WeakSet()
        address = (local.address, local.port)
        super().__init__(entity, address, local.ae_title, [], request_handler=AssociationHandler)

    def stop(self) -> None:
        BaseServer.shutdown(self)
        self.server_close()
        for connection in list(self._connections):
            shut_down_socket(connection)

    def server_bind(self) -> None:
        # pynetdicom's SO_REUSEADDR would let two programs share one port on Windows.
        self.server_close()
        self.socket = socket.create_server(self.address_info.as_tuple, family=self.address_family)
        self.server_address = self.socket.getsockname()

    def get_request(self) -> tuple[socket.socket, tuple[str, int]]:
        connection, address = super().get_request()
        configure_socket(connection)
        if self._tls:
            connection = self._tls.wrap_socket(
                connection, server_side=True, do_handshake_on_connect=False
            )
        self._connections.add(connection)
        return connection, address

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            if self._tls:
                request.do_handshake()
        except OSError as error:
            request.close()
            if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
                problem = tr("A caller at {} was turned away: it did not agree on TLS.")
                self._on_rejection(problem.format(client_address[0]))
        else:
            super().finish_request(request, client_address)

    def service_actions(self) -> None:
        """Do nothing. pynetdicom collects all garbage here, which would stall the window."""


def _accept_as_storage(sop_class: UID) -> bool:
    """Return whether a SOP class is a storage class, and register one that pynetdicom lacks.

    All are accepted, since many senders give up a whole study at the first refusal.
    """
    may_be_storage = sop_class.is_private or sop_class.startswith(_STORAGE_ROOT)
    if may_be_storage and sop_class.is_valid and uid_to_service_class(sop_class) is ServiceClass:
        register_uid(sop_class, f"Storage_{sop_class.replace('.', '_')}", StorageServiceClass)
    return issubclass(uid_to_service_class(sop_class), StorageServiceClass)


def _cannot_listen(local: LocalNode, error: OSError) -> HrgrError:
    if error.errno == errno.EADDRINUSE:
        return HrgrError(tr("Another program or window is using port {}.").format(local.port))
    problem = tr("This computer cannot listen at {}, port {}.")
    return HrgrError(problem.format(local.address, local.port))
