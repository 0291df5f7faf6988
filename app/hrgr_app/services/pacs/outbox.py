"""Looking at the outbox, and what a person can do about an entry."""

from collections.abc import Collection

from hrgr_app.services.export.doubts import doubts_here
from hrgr_app.services.pacs.queueing import is_the_departments, queue_report
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db import outbox, outbox_claims, peers, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.outbox_records import OutboxCounts, OutboxEntry
from hrgr_db.records import Status

_MOST_FINISHED = 200


def outbox_entries(workspace: Workspace) -> list[OutboxEntry]:
    with workspace.db.read() as tx:
        return outbox.entries(tx, _MOST_FINISHED)


def outbox_counts(workspace: Workspace) -> OutboxCounts:
    with workspace.db.read() as tx:
        return outbox.counts(tx)


def has_due_entry(workspace: Workspace) -> bool:
    with workspace.db.read() as tx:
        return outbox_claims.next_due(tx) is not None


def retry_entries(
    workspace: Workspace,
    entry_ids: Collection[int],
    *,
    identity_checked: bool = False,
    patient_id: str | None = None,
) -> int:
    """Return how many are now due. Those that are held stay so, unless `identity_checked`.

    `patient_id` is of the patient who was checked. If a held entry is another's, none is released.
    """
    with workspace.db.write() as tx:
        for entry in outbox.held(tx, entry_ids) if identity_checked else ():
            _check_named(entry, patient_id)
            _release(tx, entry)
        return outbox.retry(tx, entry_ids)


def vouch_for(workspace: Workspace, seen: OutboxEntry) -> None:
    """Release a held entry, unless its patient or its cause is not what the person checked."""
    with workspace.db.write() as tx:
        if studies.get(tx, seen.study.id).patient != seen.study.patient:
            raise HrgrError(tr("This study has been moved to another patient."))
        for entry in outbox.held(tx, [seen.id]):
            if entry.failure != seen.failure:
                raise HrgrError(
                    tr("This study has changed in the meantime; look at it and try again.")
                )
            _release(tx, entry)


def _check_named(entry: OutboxEntry, patient_id: str | None) -> None:
    if patient_id is None and entry.needs_patient_id:
        words = tr(
            "The study of entry {} was moved after it was held. "
            "Check its patient again, and give their ID with --patient-id."
        )
        raise HrgrError(words.format(entry.id))
    if patient_id not in (None, entry.study.patient.identity.patient_id):
        raise HrgrError(tr("The study of entry {} is another patient's.").format(entry.id))


def _release(tx: Transaction, entry: OutboxEntry) -> None:
    outbox.vouch_for(tx, entry.id, [doubt.key for doubt in doubts_here(tx, entry.study)])


def withdraw_entries(workspace: Workspace, entry_ids: Collection[int]) -> None:
    with workspace.db.write() as tx:
        if outbox.withdraw(tx, entry_ids) < len(set(entry_ids)):
            raise HrgrError(
                tr("Only a report that waits, and is not being sent, can be withdrawn.")
            )


def send_earlier_report(workspace: Workspace, study_id: int) -> int:
    """For one that was signed before a peer took reports. Returns how many entries that made."""
    with workspace.db.write() as tx:
        signed = reports.signed(tx, study_id)
        if signed is None or signed[1].signer is None:
            raise HrgrError(tr("Only a report that was signed here can be sent."))
        if (study := studies.get(tx, study_id)).status is Status.REMOVED:
            raise HrgrError(tr("This study has been removed."))
        if not is_the_departments(study):
            raise HrgrError(tr("Reports of pictures, collections and the sample are not sent."))
        if not any(peer.takes_reports for peer in peers.in_use(tx).values()):
            raise HrgrError(tr("No connection is set to take reports."))
        return queue_report(tx, study_id)
