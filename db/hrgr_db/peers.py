"""The site's PACS and RIS connections."""

import msgspec
from sqlalchemy import select, update

from hrgr_core.interop.network.nodes import RemoteNode
from hrgr_db.database import Transaction
from hrgr_db.tables.outbox import PeerRow


def in_use(tx: Transaction) -> dict[int, RemoteNode]:
    """By id, the oldest first."""
    rows = tx.scalars(select(PeerRow).filter_by(is_removed=False).order_by(PeerRow.id))
    return {row.id: from_row(row) for row in rows}


def add(tx: Transaction, peer: RemoteNode) -> None:
    tx.add(PeerRow(details=msgspec.to_builtins(peer)))


def change(tx: Transaction, peer_id: int, peer: RemoteNode) -> None:
    tx.execute(update(PeerRow).filter_by(id=peer_id).values(details=msgspec.to_builtins(peer)))


def remove(tx: Transaction, peer_id: int) -> None:
    tx.execute(update(PeerRow).filter_by(id=peer_id).values(is_removed=True))


def from_row(row: PeerRow) -> RemoteNode:
    return msgspec.convert(row.details, RemoteNode)
