"""Reading the audit trail, and recording the actions that change nothing else."""

from collections.abc import Iterator

from hrgr_app.services.failures import log_error
from hrgr_app.services.roles import Permission, require, require_of_reader
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db import audit, corrections, users
from hrgr_db.audit import AuditAction, AuditEntry, AuditFilter
from hrgr_db.records import Identity

_BATCH = 2000


def record_viewing(workspace: Workspace, study_id: int, *, for_comparison: bool = False) -> None:
    """Record that a study is on screen. A failure is only logged, so that reading can go on."""
    try:
        with workspace.db.write() as tx:
            detail = "for_comparison" if for_comparison else ""
            audit.record(tx, AuditAction.VIEWED, workspace.reader, study_id=study_id, detail=detail)
    except HrgrError as error:
        log_error(error)


def record_export(workspace: Workspace, act: AuditAction, detail: str) -> None:
    """Record an export of templates or of a model, before its file is written."""
    with workspace.db.write() as tx:
        audit.record(tx, act, workspace.reader, detail=detail)


def filtered_trail(
    workspace: Workspace, study_id: int | None, only: AuditFilter, limit: int | None = None
) -> list[tuple[AuditEntry, Identity | None]]:
    """Return the newest entries of a study or of all, the oldest of them first.

    In one study's trail, each move comes with the patient that it was moved from.
    """
    with workspace.db.read() as tx:
        if study_id is None:
            require(tx, workspace.reader, Permission.AUDIT)
        entries = audit.list_entries(tx, study_id, limit=limit, only=only, newest=True)
        formers = {}
        if study_id is not None:
            moved = audit.list_entries(tx, study_id, only=AuditFilter(acts=(AuditAction.MOVED,)))
            moves = zip(moved, corrections.moves(tx, study_id), strict=False)
            formers = {entry.id: move.identity for entry, move in moves}
    return [(each, formers.get(each.id)) for each in entries]


def readers_named(workspace: Workspace, name: str) -> tuple[int, ...]:
    """Return the ids of the users with this name, whatever its case, or raise if there is none."""
    wanted = " ".join(name.split()).casefold()
    with workspace.db.read() as tx:
        found = tuple(each.id for each in users.list_users(tx) if each.name.casefold() == wanted)
    if not found:
        raise HrgrError(tr("There is no user named “{}”.").format(name))
    return found


def audit_trail(
    workspace: Workspace, study_id: int | None = None, only: AuditFilter | None = None
) -> Iterator[AuditEntry]:
    """Yield the entries of one study or of all, the oldest first, a batch at a time."""
    if study_id is None:
        require_of_reader(workspace, Permission.AUDIT)
    last = 0
    while True:
        with workspace.db.read() as tx:
            batch = audit.list_entries(tx, study_id, last, _BATCH, only)
        if not batch:
            return
        yield from batch
        last = batch[-1].id
