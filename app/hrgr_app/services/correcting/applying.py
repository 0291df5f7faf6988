"""Carrying out a removal or a move that a person has confirmed, and undoing a removal."""

from dataclasses import replace

from hrgr_app.services.backup.journal import journalled_write
from hrgr_app.services.correcting.consequences import of_removal
from hrgr_app.services.correcting.planning import Move, Removal, consequences_of, known_patient
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db import corrections, leases, outbox_corrections, patients, reports, studies
from hrgr_db.corrections import Author, Correction
from hrgr_db.database import Transaction
from hrgr_db.records import Status, Study

LONGEST_REASON = 500


def remove_study(workspace: Workspace, removal: Removal, reason: str, holder: str = "") -> None:
    """`holder` is the token of the window that asks, which may have the study open."""
    with journalled_write(workspace) as (tx, journal):
        study = _as_seen(tx, removal.study, holder)
        _check_unchanged(tuple(of_removal(tx, study)) == removal.consequences)
        corrections.remove(tx, study, _checked(reason), workspace.reader)
        outbox_corrections.withdraw_after_removal(tx, study.id)
        journal.note_study(tx, study.id)


def move_study(workspace: Workspace, move: Move, reason: str, holder: str = "") -> None:
    with journalled_write(workspace) as (tx, journal):
        study = _as_seen(tx, move.study, holder)
        _check_unchanged(consequences_of(tx, move) == move.consequences)
        if move.patient and patients.get(tx, move.patient.id) != move.patient:
            raise HrgrError(tr("That patient has changed in the meantime; choose again."))
        carry_out_move(tx, replace(move, study=study), _checked(reason), workspace.reader)
        journal.note_study(tx, study.id)


def carry_out_move(tx: Transaction, move: Move, reason: str, by: Author) -> None:
    """Store a move that has been checked, with what follows for its text and the outbox."""
    patient = move.patient or known_patient(tx, move.identity) or patients.add(tx, move.identity)
    report = move.carried_over(reports.working(tx, move.study.id))
    corrections.move(tx, move.study, patient, move.exam, report, reason, by)
    outbox_corrections.hold_after_move(tx, move.study.id)


def bring_back_study(workspace: Workspace, study_id: int, reason: str) -> None:
    with journalled_write(workspace) as (tx, journal):
        study = studies.get(tx, study_id)
        if study.status is not Status.REMOVED:
            raise HrgrError(tr("This study is not removed."))
        corrections.bring_back(tx, study, _checked(reason), workspace.reader)
        outbox_corrections.hold_after_return(tx, study_id)
        journal.note_study(tx, study_id)


def removed_studies(workspace: Workspace) -> list[tuple[Study, Correction]]:
    with workspace.db.read() as tx:
        return corrections.removed(tx)


def _as_seen(tx: Transaction, seen: Study, holder: str) -> Study:
    """Whoever confirmed must have seen the study as it is, and nobody else may be using it."""
    study = studies.get(tx, seen.id)
    if (lease := leases.current(tx).get(study.id)) and lease.holder.token != holder:
        message = tr("This study is open at {}. Have it closed there, or take it over first.")
        who = ", ".join(filter(None, (lease.holder.station, lease.holder.reader)))
        raise HrgrError(message.format(who))
    if outbox_corrections.is_being_sent(tx, study.id):
        raise HrgrError(tr("Its report is being sent at this moment; try again shortly."))
    shown = ("patient", "exam", "status", "image_revision")
    _check_unchanged(all(getattr(study, name) == getattr(seen, name) for name in shown))
    return study


def _check_unchanged(is_unchanged: bool) -> None:
    """The consequences count too: the report may have gone to a RIS while they were read."""
    if not is_unchanged:
        raise HrgrError(tr("This study has changed in the meantime; look at it and try again."))


def _checked(reason: str) -> str:
    reason = " ".join(reason.encode("utf-8", "replace").decode().split())
    if not reason:
        raise HrgrError(tr("A reason is needed, for the record."))
    if len(reason) > LONGEST_REASON:
        raise HrgrError(tr("A reason can have at most {} characters.").format(LONGEST_REASON))
    return reason
