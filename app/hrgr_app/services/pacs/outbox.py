"""The outbox: queueing signed reports for remote nodes, and retrying, releasing or withdrawing
them.
"""

from collections.abc import Collection

from hrgr_app.services.export.release import local_hold_reasons
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db import outbox, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.outbox import OutboxCounts, OutboxEntry
from hrgr_db.records import Status, Study, StudyKind

_SAMPLE_STUDY_UID = "1.3.6.1.4.1.5962.1.2.9.20040826185059.5457"

_MAX_FINISHED = 200


def queue_report(tx: Transaction, study_id: int) -> int:
    """Queue a report's newest version for each node that is to get it, and return for how many.

    Signing calls this within its transaction, so no crash can come between the two.
    """
    # A node that no longer takes reports still gets the addenda to those that it has.
    previous_recipients = outbox.recipient_ids(tx, study_id)
    recipients = [
        key
        for key, remote in outbox.remote_nodes(tx).items()
        if remote.takes_reports or key in previous_recipients
    ]
    if not recipients or not is_clinical_study(studies.get_study(tx, study_id)):
        return 0
    signed, added = reports.signed_report(tx, study_id), reports.addenda_of(tx, study_id)
    # An addendum to an imported report is entered, so that someone sees that it cannot go.
    if signed is None or (signed[1].signer is None and not added):
        return 0
    version, not_before = 1 + len(added), None if added else signed[1].reopenable_until
    queued = sum(outbox.enqueue(tx, study_id, each, version, not_before) for each in recipients)
    outbox.withdraw_preliminary(tx, study_id)
    return queued


def queue_preliminary(tx: Transaction, study: Study) -> None:
    """Queue a report that has just been marked preliminary, for each node that takes those."""
    for key, remote in outbox.remote_nodes(tx).items():
        if remote.takes_reports and remote.takes_preliminary and is_clinical_study(study):
            outbox.enqueue_preliminary(tx, study.id, key)


def end_sending_delay(workspace: Workspace, study_ids: Collection[int]) -> None:
    """Let these studies' reports go now, since their signer has left and will not reopen them."""
    with workspace.db.write() as tx:
        outbox.end_delay(tx, study_ids)


def is_clinical_study(study: Study) -> bool:
    """Return whether a PACS or RIS could know a study, unlike a picture, collection or sample."""
    return study.exam.kind is StudyKind.DICOM and study.exam.uid != _SAMPLE_STUDY_UID


def outbox_entries(workspace: Workspace) -> list[OutboxEntry]:
    """Return every unsent entry, and then the latest of the others."""
    with workspace.db.read() as tx:
        return outbox.list_entries(tx, _MAX_FINISHED)


def outbox_counts(workspace: Workspace) -> OutboxCounts:
    """Return how many entries are unsent, and how many of those have failed."""
    with workspace.db.read() as tx:
        return outbox.counts(tx)


def has_due_entry(workspace: Workspace) -> bool:
    """Return whether any entry is due to be sent."""
    with workspace.db.read() as tx:
        return outbox.next_due(tx) is not None


def retry_entries(
    workspace: Workspace,
    entry_ids: Collection[int],
    *,
    identity_checked: bool = False,
    patient_id: str | None = None,
) -> int:
    """Make entries due, and return how many are. Held ones stay held unless `identity_checked`.

    `patient_id` is that of the patient who was checked. If a held entry is another patient's, none
    is released.
    """
    with workspace.db.write() as tx:
        if identity_checked:
            require(tx, workspace.reader, Permission.CORRECT)
        for entry in outbox.held_entries(tx, entry_ids) if identity_checked else ():
            _check_patient_id(entry, patient_id)
            _release(tx, entry)
        return outbox.retry(tx, entry_ids)


def release_held_entry(workspace: Workspace, seen: OutboxEntry) -> None:
    """Release a held entry, unless its patient or its reason is not what the person checked."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CORRECT)
        if studies.get_study(tx, seen.study.id).patient != seen.study.patient:
            raise HrgrError(tr("This study has been moved to another patient."))
        for entry in outbox.held_entries(tx, [seen.id]):
            if entry.failure != seen.failure:
                raise HrgrError(
                    tr("This study has changed in the meantime; look at it and try again.")
                )
            _release(tx, entry)


def withdraw_entries(workspace: Workspace, entry_ids: Collection[int]) -> None:
    """Withdraw unsent entries. If one of them cannot be withdrawn, none is."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.WITHDRAW)
        if outbox.withdraw(tx, entry_ids) < len(set(entry_ids)):
            raise HrgrError(
                tr("Only a report that waits, and is not being sent, can be withdrawn.")
            )


def queue_signed_report(workspace: Workspace, study_id: int) -> int:
    """Queue a report that was signed before a node took reports. Return the number of entries."""
    with workspace.db.write() as tx:
        signed = reports.signed_report(tx, study_id)
        if signed is None or signed[1].signer is None:
            raise HrgrError(tr("Only a report that was signed here can be sent."))
        if (study := studies.get_study(tx, study_id)).status is Status.REMOVED:
            raise HrgrError(tr("This study has been removed."))
        if not is_clinical_study(study):
            raise HrgrError(tr("Reports of pictures, collections and the sample are not sent."))
        if not any(remote.takes_reports for remote in outbox.remote_nodes(tx).values()):
            raise HrgrError(tr("No connection is set to take reports."))
        return queue_report(tx, study_id)


def _check_patient_id(entry: OutboxEntry, patient_id: str | None) -> None:
    if patient_id is None and entry.needs_patient_id:
        problem = tr(
            "The study of entry {} was moved after it was held. "
            "Check its patient again, and give their ID with --patient-id."
        )
        raise HrgrError(problem.format(entry.id))
    if patient_id not in (None, entry.study.patient.identity.patient_id):
        raise HrgrError(tr("The study of entry {} is another patient's.").format(entry.id))


def _release(tx: Transaction, entry: OutboxEntry) -> None:
    outbox.release_held(
        tx, entry.id, [reason.key for reason in local_hold_reasons(tx, entry.study)]
    )
