"""Reading the audit trail, and recording the actions that change nothing else."""

from collections.abc import Iterator

from hrgr_app.services.failures import log_error
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_db import audit, corrections
from hrgr_db.audit import AuditAction, AuditEntry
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


def study_trail(workspace: Workspace, study_id: int) -> list[tuple[AuditEntry, Identity | None]]:
    """Return a study's audit entries, each move with the patient that it was moved from."""
    with workspace.db.read() as tx:
        entries = audit.list_entries(tx, study_id)
        formers = (each.identity for each in corrections.moves(tx, study_id))
    return [
        (each, next(formers, None) if each.act is AuditAction.MOVED else None) for each in entries
    ]


def audit_trail(workspace: Workspace, study_id: int | None = None) -> Iterator[AuditEntry]:
    """Yield the entries of one study or of all, the oldest first, a batch at a time."""
    last = 0
    while True:
        with workspace.db.read() as tx:
            batch = audit.list_entries(tx, study_id, last, _BATCH)
        if not batch:
            return
        yield from batch
        last = batch[-1].id
