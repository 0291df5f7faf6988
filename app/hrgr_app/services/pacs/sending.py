"""Asking a PACS whom it knows by a report's identifiers, before the report is filed by them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from hrgr_app.services.export.holds import HoldReason, describe_hold_reasons, local_hold_reasons
from hrgr_app.services.export.release import ExportFormat, ExportRequest, IdentityConflictError
from hrgr_app.services.export.reports import PdfWriter, export_report
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.pacs.nodes import local_node, remote_nodes
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.hl7 import UnencodableError, send_mllp
from hrgr_core.interop.identifiers import short_id
from hrgr_core.interop.network.association import store_file
from hrgr_core.interop.network.dimse import StudyMatch, StudyQuery
from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from hrgr_core.interop.network.query_retrieve import MAX_MATCHES, for_each_match
from hrgr_core.interop.network.transport import (
    Cancellation,
    CancelledError,
    RefusedError,
    RemoteNodeError,
    UnreachableError,
)
from hrgr_core.translation import tr
from hrgr_db import audit, outbox, reports
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.outbox import ClaimLostError, OutboxEntry
from hrgr_db.records import Identity, Study


# MERGED confirming: Asking a PACS whom it knows by a report's identifiers, before the report is filed by them.
class ReportHeldError(IdentityConflictError):
    """A person must look at these doubts before the report goes."""

    def __init__(self, doubts: list[HoldReason]) -> None:
        super().__init__(describe_hold_reasons(doubts))
        self.keys = [doubt.key for doubt in doubts]


@dataclass
class _Answer:
    doubts: list[HoldReason] = field(default_factory=list)
    has_study: bool = False
    failure: HrgrError | None = None
    """Why the search did not end. What it had found by then still counts."""


class PatientCheck:
    """Checks the entries of one round of sending."""

    def __init__(self, workspace: Workspace, cancellation: Cancellation) -> None:
        self._workspace = workspace
        self._cancellation = cancellation
        self._away: dict[RemoteNode, _Answer] = {}
        """Those that could not be reached, so that each report does not wait for them anew."""

    def confirm(self, entry: OutboxEntry) -> bool:
        """Raise unless the report may go. Return whether every PACS that was asked has answered.

        A RIS cannot be asked, so each PACS is asked for it.
        """
        with self._workspace.db.read() as tx:
            doubts = local_hold_reasons(tx, entry.study)
        is_pacs = entry.peer.kind is NodeKind.PACS
        archives = [entry.peer] if is_pacs else remote_nodes(self._workspace, NodeKind.PACS)
        away = {} if is_pacs else self._away
        answers = {peer: away.get(peer) or self._ask(peer, entry) for peer in archives}
        # Where one PACS has the study, another may well use its patient ID for someone else.
        holders = [answer for answer in answers.values() if answer.has_study]
        doubts += [doubt for answer in holders or answers.values() for doubt in answer.doubts]
        waived = entry.checked_doubts if entry.is_vouched_for else ()
        if any(doubt.key not in waived for doubt in doubts):
            raise ReportHeldError(doubts)
        for peer, answer in answers.items():
            if is_pacs and isinstance(answer.failure, UnreachableError):
                raise answer.failure
            if answer.failure and not peer.sends_unchecked:
                words = tr(
                    "The patient could not be checked, so the report waits. {failure} "
                    "If {name} never answers searches, its connection can allow unchecked sending."
                )
                raise RemoteNodeError(words.format(failure=answer.failure, name=peer.name))
        return not any(each.failure for each in answers.values())

    def _ask(self, peer: RemoteNode, entry: OutboxEntry) -> _Answer:
        """Search a PACS for the study or, failing that, for its patient ID.

        A study can be moved to another patient there, and a disc's ID can be someone else's.
        """
        study, answer = entry.study, _Answer()
        who, filed, namesakes = study.patient.identity, list[StudyMatch](), list[StudyMatch]()
        try:
            # Whoever released a moved study's report knows that the PACS has the former patient.
            if not (study.is_moved and entry.is_vouched_for):
                self._search(peer, StudyQuery(uid=study.exam.uid), filed)
            if who.patient_id and not _of_study(filed, study):
                self._search(peer, StudyQuery(patient_id=who.patient_id), namesakes)
        except CancelledError:
            raise
        except HrgrError as error:
            answer.failure = error
            if isinstance(error, UnreachableError):
                self._away[peer] = _Answer(failure=error)
        for found in _of_study(filed, study):
            answer.has_study = True
            if words := _difference(who, found):
                answer.doubts.append(_doubt(words, peer, found))
        if stranger := _stranger(who, namesakes):
            words = tr(
                "{} does not have this study, and has another birth date for its patient ID."
            )
            answer.doubts.append(_doubt(words, peer, stranger))
        return answer

    def _search(self, peer: RemoteNode, search: StudyQuery, found: list[StudyMatch]) -> None:
        """Add each answer to `found` as it comes, so that a failure loses none."""

        def keep(study: StudyMatch) -> bool:
            found.append(study)
            return len(found) > MAX_MATCHES

        for_each_match(local_node(self._workspace), peer, search, self._cancellation, keep)
        if search.uid and len(found) > MAX_MATCHES:
            raise RemoteNodeError(tr("{} does not search by Study Instance UID.").format(peer.name))


def _of_study(found: list[StudyMatch], study: Study) -> list[StudyMatch]:
    """Return the answers that are about this study.

    A PACS may ignore the UID that it was asked for, or leave it out of its answer.
    """
    return [each for each in found if each.uid in (study.exam.uid, "")]


def _difference(who: Identity, found: StudyMatch) -> str:
    if found.patient_id != who.patient_id or _differ(found.issuer, who.issuer):
        return tr("{} now has this study under another patient ID.")
    if _differ(found.birth_date, who.birth_date):
        return tr("{} has this study under a patient with another birth date.")
    return ""


def _stranger(who: Identity, found: list[StudyMatch]) -> StudyMatch | None:
    """By birth date alone, since two hospitals seldom spell a name alike."""
    dated = [
        each
        for each in found
        if each.patient_id == who.patient_id
        and each.birth_date
        and not _differ(each.issuer, who.issuer)
    ]
    is_another = dated and all(_differ(each.birth_date, who.birth_date) for each in dated)
    return min(dated, key=lambda each: str(each.birth_date)) if is_another else None


def _differ(one: object, other: object) -> bool:
    return bool(one and other) and one != other


def _doubt(words: str, peer: RemoteNode, found: StudyMatch) -> HoldReason:
    theirs = short_id(found.patient_id, found.issuer or "", str(found.birth_date))
    return HoldReason(f"pacs {theirs}", words.format(peer.name))


# MERGED sending: Emptying the outbox. Any number of stations can do so at once.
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
            entry = outbox.claim_next(tx, excluding=tried)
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


def retry_delay(attempts: int) -> timedelta:
    return min(_FIRST_WAIT * (1 << min(attempts - 1, 10)), _LONGEST_WAIT)


def _deliver(
    workspace: Workspace,
    entry: OutboxEntry,
    check: PatientCheck,
    cancellation: Cancellation,
    write_pdf: PdfWriter | None,
) -> None:
    _check_sendable(workspace, entry)
    station, peer, delivered = local_node(workspace), entry.peer, list(entry.delivered)
    is_checked = check.confirm(entry)
    send = store_file if peer.kind is NodeKind.PACS else send_mllp
    for form in _formats(workspace, entry):
        if form in delivered:
            continue
        export = ExportRequest(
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
                outbox.renew_claim(tx, entry, delivered)
            send(station, peer, content, cancellation)
        delivered.append(form.value)
        with workspace.db.write() as tx:
            outbox.renew_claim(tx, entry, delivered)
    with workspace.db.write() as tx:
        outbox.mark_sent(tx, entry)
        unchecked = "" if is_checked else " unchecked"
        sent = f"outbox={entry.id} version={entry.version}{unchecked} to={peer.name}"
        audit.record(tx, AuditAction.SENT, study_id=entry.study.id, detail=sent)


def _formats(workspace: Workspace, entry: OutboxEntry) -> list[ExportFormat]:
    peer = entry.peer
    if peer.kind is NodeKind.RIS:
        return [ExportFormat.HL7]
    with workspace.db.read() as tx:
        # Signing locks the annotations, so every version has the same presentation states.
        has_states = ExportFormat.PRESENTATION_STATE in outbox.delivered_formats(tx, entry.id)
    wanted = {
        ExportFormat.SR: True,
        ExportFormat.DICOM_PDF: peer.takes_pdf,
        ExportFormat.PRESENTATION_STATE: peer.takes_annotations and not has_states,
    }
    return [form for form, is_wanted in wanted.items() if is_wanted]


def _check_sendable(workspace: Workspace, entry: OutboxEntry) -> None:
    with workspace.db.read() as tx:
        signed = reports.signed_report(tx, entry.study.id)
    if signed is None or signed[1].signer is None:
        raise RefusedError(
            tr(
                "This addendum belongs to an imported report, which is never sent. "
                "Pass it on another way, then withdraw it."
            )
        )
    if entry.peer.kind is NodeKind.RIS and not entry.study.patient.identity.patient_id:
        raise RefusedError(tr("The study has no patient ID, so a RIS could not file its report."))


def _record_failure(tx: Transaction, entry: OutboxEntry, error: Exception) -> None:
    failure, wait = describe_failure(error), retry_delay(entry.attempts)
    match error:
        case CancelledError():
            outbox.release_claim(tx, entry)
        case ReportHeldError():
            outbox.mark_held(tx, entry, failure, error.keys)
        case IdentityConflictError():  # One that has only just come about.
            outbox.mark_held(tx, entry, failure, ())
        case RefusedError() | UnencodableError():
            outbox.mark_refused(tx, entry, failure)
        case UnreachableError():
            outbox.postpone_node(tx, entry, failure, wait)
        case _:  # Another station may have the font, or the certificate, that this one lacks.
            outbox.postpone(tx, entry, failure, wait)
