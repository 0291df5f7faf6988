"""The settings of the site's remote nodes (PACS and RIS), and of this station's local node."""

from dataclasses import replace

from hrgr_app.services.pacs.secrets import forget_unused_secret, keep_secret, secret_of
from hrgr_app.services.roles import Permission, require, require_of_reader
from hrgr_app.services.settings import Setting
from hrgr_app.services.stations import inherited_setting, put_station_setting, station_setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.archive import Archive
from hrgr_core.interop.network.nodes import LocalNode, NodeKind, RemoteNode
from hrgr_core.interop.network.transport import Cancellation, open_connection, server_tls_context
from hrgr_core.translation import tr
from hrgr_db import audit, outbox
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction

_LOCAL_NODE = Setting("department.station", LocalNode())


def local_node(workspace: Workspace) -> LocalNode:
    """Return this station's own DICOM settings."""
    if inherited := inherited_setting(workspace, _LOCAL_NODE):
        # Keep the AE title, which the PACS knows, but listen only when asked to on this computer.
        return replace(inherited, receives=False)
    return station_setting(workspace, _LOCAL_NODE)


def save_local_node(workspace: Workspace, local: LocalNode) -> None:
    """Check and store this station's own DICOM settings."""
    require_of_reader(workspace, Permission.CONFIGURE)
    local.check()
    server_tls_context(local)  # Load the certificates now, so that a bad one is reported at once.
    with workspace.db.write() as tx:
        put_station_setting(tx, _LOCAL_NODE, local)
        audit.record(tx, AuditAction.CONFIGURED, workspace.reader, detail="station")


def remote_nodes(workspace: Workspace, kind: NodeKind | None = None) -> list[RemoteNode]:
    """Return the site's remote nodes, or those of one kind."""
    with workspace.db.read() as tx:
        return [
            remote for remote in outbox.remote_nodes(tx).values() if kind in (None, remote.kind)
        ]


def remote_node_named(workspace: Workspace, name: str) -> RemoteNode:
    """Return the remote node with this name, whatever its case."""
    with workspace.db.read() as tx:
        return outbox.remote_nodes(tx)[_required_id(tx, name)]


def save_remote_node(
    workspace: Workspace, remote: RemoteNode, replacing: str | None = None
) -> None:
    """Add a remote node, or replace the one that `replacing` names.

    A new node gets only the reports that are signed from now on. A change makes the waiting reports
    due at once.
    """
    remote.check()
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CONFIGURE)
        node_id = None if replacing is None else _required_id(tx, replacing)
        if _id_of(tx, remote.name) not in (None, node_id):
            raise HrgrError(tr("There is already a connection named {}.").format(remote.name))
        _record_change(tx, workspace, "connection", remote.name)
        former = None if node_id is None else outbox.remote_nodes(tx)[node_id]
        if remote.sends_unchecked and not (former and former.sends_unchecked):
            audit.record(
                tx,
                AuditAction.ALLOWED_UNCHECKED,
                workspace.reader,
                detail=f"reports to={remote.name}",
            )
        if node_id is None:
            outbox.add_remote_node(tx, remote)
        else:
            outbox.update_remote_node(tx, node_id, remote)
            outbox.make_all_due(tx)
    if former:
        forget_unused_secret(former, remote_nodes(workspace))


def remove_remote_node(workspace: Workspace, name: str) -> None:
    """Remove a remote node, unless reports still wait for it."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CONFIGURE)
        node_id = _required_id(tx, name)
        if outbox.counts(tx, node_id).unsent:
            problem = tr("Reports still wait for {}; send or withdraw them in the outbox first.")
            raise HrgrError(problem.format(name))
        former = outbox.remote_nodes(tx)[node_id]
        outbox.remove_remote_node(tx, node_id)
        _record_change(tx, workspace, "removed", name)
    forget_unused_secret(former, remote_nodes(workspace))


def archive_of(
    workspace: Workspace, remote: RemoteNode, cancellation: Cancellation, secret: str = ""
) -> Archive:
    """Return the means to use a PACS, in its protocol. A `secret` replaces the one that is kept."""
    # Both are imported here, since their libraries would slow the window's launch.
    if remote.uses_dicomweb:
        from hrgr_core.interop.network.dicomweb import DicomWebArchive

        known = secret or secret_of(remote)
        return DicomWebArchive(local_node(workspace), remote, cancellation, known)
    from hrgr_core.interop.network.dimse import DimseArchive

    return DimseArchive(local_node(workspace), remote, cancellation)


def verify_remote_node(
    workspace: Workspace, remote: RemoteNode, cancellation: Cancellation, secret: str = ""
) -> str:
    """Test a node, or for a RIS only connect to it, and return a sentence on what worked.

    Nothing about any patient is sent.
    """
    remote.check()
    if remote.kind is NodeKind.PACS:
        archive_of(workspace, remote, cancellation, secret).verify()
        return tr("{} answered.").format(remote.name)
    with open_connection(local_node(workspace), remote, cancellation):
        return tr("{} took the connection. No message was sent.").format(remote.name)


def sign_in_to_pacs(
    workspace: Workspace, remote: RemoteNode, secret: str, cancellation: Cancellation
) -> str:
    """Keep a password or token once the PACS has accepted it. Return `keep_secret`'s warning.

    Any user may, since it goes only into their own keyring.
    """
    if not secret:
        raise HrgrError(tr("No password or token was given."))
    verify_remote_node(workspace, remote, cancellation, secret)
    warning = keep_secret(remote, secret)
    with workspace.db.write() as tx:
        outbox.make_all_due(tx)
    return warning


def _record_change(tx: Transaction, workspace: Workspace, change: str, name: str) -> None:
    audit.record(tx, AuditAction.CONFIGURED, workspace.reader, detail=f"{change} to={name}")


def _id_of(tx: Transaction, name: str) -> int | None:
    named = outbox.remote_nodes(tx).items()
    return next((key for key, remote in named if remote.name.casefold() == name.casefold()), None)


def _required_id(tx: Transaction, name: str) -> int:
    if (node_id := _id_of(tx, name)) is None:
        raise HrgrError(tr("There is no connection named {}.").format(name))
    return node_id
