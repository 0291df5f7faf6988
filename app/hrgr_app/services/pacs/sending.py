"""Emptying the outbox. Any number of stations can do so at once."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from hrgr_app.services.export.releasing import Export, Format, IdentityConflictError
from hrgr_app.services.export.reports import PdfWriter, export_report
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.pacs.confirming import PatientCheck, PatientInDoubtError
from hrgr_app.services.pacs.connections import this_station
from hrgr_app.services.workspace import Workspace
from hrgr_core.interop.hl7 import UnencodableError
from hrgr_core.interop.network.calling import store_file
from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import CancelledError, RefusedError, UnreachableError
from hrgr_core.interop.network.mllp import send_message
from hrgr_core.interop.network.peers import PeerKind
from hrgr_core.translation import tr
from hrgr_db import audit, outbox, outbox_claims, reports
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.outbox_claims import ClaimLostError
from hrgr_db.outbox_records import OutboxEntry

_FIRST_WAIT = timedelta(seconds=10)
_LONGEST_WAIT = timedelta(minutes=10)


def send_due(
    workspace: Workspace,
    cancellation: Cancellation,
    write_pdf: PdfWriter | None = None,
    on_tried: Callable[[], object] = lambda: None,
) -> int:
    """Tries each entry that is due once, and returns how many were sent."""
    tried: list[int] = []
    sent, check = 0, PatientCheck(workspace, cancellation)
    while not cancellation.is_cancelled:
        with workspace.db.write() as tx:
            entry = outbox_claims.claim_next(tx, excluding=tried)
        if entry is None:
            break
        tried.append(entry.id)
        with suppress(ClaimLostError):
            try:
                _deliver(workspace, entry, check, cancellation, write_pdf)
                sent += 1
            except Exception as error:
                with workspace.db.write() as tx:
                    _record_failure(tx, entry, error)
        on_tried()
    return sent


def wait_after(attempts: int) -> timedelta:
    return min(_FIRST_WAIT * (1 << min(attempts - 1, 10)), _LONGEST_WAIT)


def _deliver(
    workspace: Workspace,
    entry: OutboxEntry,
    check: PatientCheck,
    cancellation: Cancellation,
    write_pdf: PdfWriter | None,
) -> None:
    _check_sendable(workspace, entry)
    station, peer, delivered = this_station(workspace), entry.peer, list(entry.delivered)
    is_checked = check.confirm(entry)
    send = store_file if peer.kind is PeerKind.PACS else send_message
    for form in _formats(workspace, entry):
        if form in delivered:
            continue
        export = Export(
            entry.study.id,
            form,
            entry.version,
            identity_checked=entry.is_vouched_for,
            receiving_application=peer.application,
            receiving_facility=peer.facility,
            character_set=peer.message_characters.value,
            outbox_entry=entry.id,
        )
        for content in export_report(workspace, export, write_pdf).contents:
            # Just before sending, so that a station that has slept learns that its claim lapsed.
            with workspace.db.write() as tx:
                outbox_claims.renew(tx, entry, delivered)
            send(station, peer, content, cancellation)
        delivered.append(form.value)
        with workspace.db.write() as tx:
            outbox_claims.renew(tx, entry, delivered)
    with workspace.db.write() as tx:
        outbox_claims.finish(tx, entry)
        unchecked = "" if is_checked else " unchecked"
        sent = f"outbox={entry.id} version={entry.version}{unchecked} to={peer.name}"
        audit.record(tx, Act.SENT, study_id=entry.study.id, detail=sent)


def _formats(workspace: Workspace, entry: OutboxEntry) -> list[Format]:
    peer = entry.peer
    if peer.kind is PeerKind.RIS:
        return [Format.HL7]
    with workspace.db.read() as tx:
        # Signing locks the annotations, so every version has the same presentation states.
        has_states = Format.PRESENTATION_STATE in outbox.delivered_with_any_version(tx, entry.id)
    wanted = {
        Format.SR: True,
        Format.DICOM_PDF: peer.takes_pdf,
        Format.PRESENTATION_STATE: peer.takes_annotations and not has_states,
    }
    return [form for form, is_wanted in wanted.items() if is_wanted]


def _check_sendable(workspace: Workspace, entry: OutboxEntry) -> None:
    with workspace.db.read() as tx:
        signed = reports.signed(tx, entry.study.id)
    if signed is None or signed[1].signer is None:
        raise RefusedError(
            tr(
                "This addendum belongs to an imported report, which is never sent. "
                "Pass it on another way, then withdraw it."
            )
        )
    if entry.peer.kind is PeerKind.RIS and not entry.study.patient.identity.patient_id:
        raise RefusedError(tr("The study has no patient ID, so a RIS could not file its report."))


def _record_failure(tx: Transaction, entry: OutboxEntry, error: Exception) -> None:
    failure, wait = describe_failure(error), wait_after(entry.attempts)
    match error:
        case CancelledError():
            outbox_claims.release(tx, entry)
        case PatientInDoubtError():
            outbox_claims.hold(tx, entry, failure, error.keys)
        case IdentityConflictError():  # One that has only just come about.
            outbox_claims.hold(tx, entry, failure, ())
        case RefusedError() | UnencodableError():
            outbox_claims.refuse(tx, entry, failure)
        case UnreachableError():
            outbox_claims.put_off_peer(tx, entry, failure, wait)
        case _:  # Another station may have the font, or the certificate, that this one lacks.
            outbox_claims.put_off(tx, entry, failure, wait)
