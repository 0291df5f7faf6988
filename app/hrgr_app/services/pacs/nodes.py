"""The site's PACS and RIS connections, and this station's own end of them."""

from dataclasses import replace

from hrgr_app.services.settings import Setting
from hrgr_app.services.stations import inherited_setting, station_setting, store_station_setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.nodes import LocalNode, NodeKind, RemoteNode
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.translation import tr
from hrgr_db import audit, outbox
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction

_STATION = Setting("department.station", LocalNode())


def local_node(workspace: Workspace) -> LocalNode:
    if inherited := inherited_setting(workspace, _STATION):
        # The PACS knows its AE title. But nobody has asked this computer to listen.
        return replace(inherited, receives=False)
    return station_setting(workspace, _STATION)


def save_local_node(workspace: Workspace, station: LocalNode) -> None:
    from hrgr_core.interop.network.transport import server_tls_context

    station.check()
    server_tls_context(station)  # Reads the certificates, while whoever chose them is looking.
    store_station_setting(workspace, _STATION, station)


def remote_nodes(workspace: Workspace, kind: NodeKind | None = None) -> list[RemoteNode]:
    with workspace.db.read() as tx:
        return [peer for peer in outbox.remote_nodes(tx).values() if kind in (None, peer.kind)]


def remote_node_named(workspace: Workspace, name: str) -> RemoteNode:
    with workspace.db.read() as tx:
        return outbox.remote_nodes(tx)[_required_id(tx, name)]


def save_remote_node(workspace: Workspace, peer: RemoteNode, replacing: str | None = None) -> None:
    """Only reports that are signed from now on go to it; those that wait are tried now."""
    peer.check()
    with workspace.db.write() as tx:
        peer_id = None if replacing is None else _required_id(tx, replacing)
        if _id_of(tx, peer.name) not in (None, peer_id):
            raise HrgrError(tr("There is already a connection named {}.").format(peer.name))
        had_consent = peer_id is not None and outbox.remote_nodes(tx)[peer_id].sends_unchecked
        if peer.sends_unchecked and not had_consent:
            audit.record(
                tx,
                AuditAction.ALLOWED_UNCHECKED,
                workspace.reader,
                detail=f"reports to={peer.name}",
            )
        if peer_id is None:
            outbox.add_remote_node(tx, peer)
        else:
            outbox.update_remote_node(tx, peer_id, peer)
            outbox.make_all_due(tx)


def remove_remote_node(workspace: Workspace, name: str) -> None:
    with workspace.db.write() as tx:
        peer_id = _required_id(tx, name)
        if outbox.counts(tx, peer_id).unsent:
            words = tr("Reports still wait for {}; send or withdraw them in the outbox first.")
            raise HrgrError(words.format(name))
        outbox.remove_remote_node(tx, peer_id)


def verify_remote_node(workspace: Workspace, peer: RemoteNode, cancellation: Cancellation) -> str:
    """Sends nothing about any patient, and says what was shown to work."""
    from hrgr_core.interop.network import association, transport

    peer.check()
    station = local_node(workspace)
    if peer.kind is NodeKind.PACS:
        association.c_echo(station, peer, cancellation)
        return tr("{} answered.").format(peer.name)
    with transport.open_connection(station, peer, cancellation):
        return tr("{} took the connection. No message was sent.").format(peer.name)


def _id_of(tx: Transaction, name: str) -> int | None:
    named = outbox.remote_nodes(tx).items()
    return next((key for key, peer in named if peer.name.casefold() == name.casefold()), None)


def _required_id(tx: Transaction, name: str) -> int:
    if (peer_id := _id_of(tx, name)) is None:
        raise HrgrError(tr("There is no connection named {}.").format(name))
    return peer_id
