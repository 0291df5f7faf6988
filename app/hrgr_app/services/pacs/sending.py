"""Sending the outbox's reports, after asking the PACS whose study each one is.

Any number of stations can send at once, since each claims an entry first.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from hrgr_app.services.export.release import (
    ExportFormat,
    ExportRequest,
    HoldReason,
    IdentityConflictError,
    describe_hold_reasons,
    local_hold_reasons,
)
from hrgr_app.services.export.reports import PdfWriter, export_report
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.pacs.nodes import archive_of, local_node, remote_nodes
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.interop.hl7 import UnencodableError, send_mllp
from hrgr_core.interop.identifiers import short_id
from hrgr_core.interop.network.archive import MAX_MATCHES
from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from hrgr_core.interop.network.queries import StudyMatch, StudyQuery
from hrgr_core.interop.network.transport import (
    Cancellation,
    CancelledError,
    RefusedError,
    RemoteNodeError,
    UnreachableError,
)
from hrgr_core.translation import Message, mark
from hrgr_db import audit, outbox, reports
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.outbox import ClaimLostError, OutboxEntry
from hrgr_db.records import Identity, Study

_FIRST_RETRY_DELAY = timedelta(seconds=10)
_MAX_RETRY_DELAY = timedelta(minutes=10)


class _ReportHeldError(IdentityConflictError):
    """Raised when a person must check the patient before the report goes."""

    def __init__(self, reasons: list[HoldReason]) -> None:
        super().__init__(describe_hold_reasons(reasons))
        self.keys = [reason.key for reason in reasons]


@dataclass
class _PatientQuery:
    """What one PACS said about a report's patient."""

    reasons: list[HoldReason] = field(default_factory=list)
    has_study: bool = False
    failure: HrgrError | None = None
    """Why the query did not finish. What it had found by then still counts."""


def send_due(
    workspace: Workspace,
    cancellation: Cancellation,
    write_pdf: PdfWriter | None = None,
    on_tried: Callable[[], object] = lambda: None,
) -> int:
    """Try each entry that is due once, and return how many were sent."""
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
    """Return the delay after this many attempts. It doubles each time, up to ten minutes."""
    return min(_FIRST_RETRY_DELAY * (1 << min(attempts - 1, 10)), _MAX_RETRY_DELAY)


class PatientCheck:
    """Checks by a search that the PACS has each report's study under the same patient."""

    def __init__(self, workspace: Workspace, cancellation: Cancellation) -> None:
        self._workspace = workspace
        self._cancellation = cancellation
        self._unreachable: dict[RemoteNode, _PatientQuery] = {}
        """The nodes that could not be reached, so that later reports do not wait for them."""

    def confirm(self, entry: OutboxEntry) -> bool:
        """Raise unless the report may go. Return whether every PACS that was asked has answered.

        A RIS cannot be asked, so each PACS is asked for it.
        """
        with self._workspace.db.read() as tx:
            reasons = local_hold_reasons(tx, entry.study)
        is_pacs = entry.node.kind is NodeKind.PACS
        archives = [entry.node] if is_pacs else remote_nodes(self._workspace, NodeKind.PACS)
        unreachable = {} if is_pacs else self._unreachable
        results = {node: unreachable.get(node) or self._query(node, entry) for node in archives}
        # Where one PACS has the study, another may well use its patient ID for someone else.
        holders = [result for result in results.values() if result.has_study]
        reasons += [reason for result in holders or results.values() for reason in result.reasons]
        waived = entry.checked_doubts if entry.is_released else ()
        if any(reason.key not in waived for reason in reasons):
            raise _ReportHeldError(reasons)
        for node, result in results.items():
            if is_pacs and isinstance(result.failure, UnreachableError):
                raise result.failure
            if result.failure and not node.sends_unchecked:
                text = mark(
                    "The patient could not be checked, so the report waits. {} "
                    "If {} never answers searches, its connection can allow unchecked sending."
                )
                raise RemoteNodeError(Message(text, (_failure_message(result.failure), node.name)))
        return not any(each.failure for each in results.values())

    def _query(self, node: RemoteNode, entry: OutboxEntry) -> _PatientQuery:
        """Query a PACS for the study or, failing that, for its patient ID.

        A study can be moved to another patient there, and a disc's ID can be someone else's.
        """
        study, result = entry.study, _PatientQuery()
        identity, filed, same_id = study.patient.identity, list[StudyMatch](), list[StudyMatch]()
        try:
            # Whoever released a moved study's report knows that the PACS has the former patient.
            if not (study.is_moved and entry.is_released):
                self._find(node, StudyQuery(uid=study.exam.uid), filed)
            if identity.patient_id and not _of_study(filed, study):
                self._find(node, StudyQuery(patient_id=identity.patient_id), same_id)
        except CancelledError:
            raise
        except HrgrError as error:
            result.failure = error
            if isinstance(error, UnreachableError):
                self._unreachable[node] = _PatientQuery(failure=error)
        for found in _of_study(filed, study):
            result.has_study = True
            if text := _difference(identity, found):
                result.reasons.append(_hold_reason(text, node, found))
        if other := _other_patient(identity, same_id):
            text = mark(
                "{} does not have this study, and has another birth date for its patient ID."
            )
            result.reasons.append(_hold_reason(text, node, other))
        return result

    def _find(self, node: RemoteNode, query: StudyQuery, found: list[StudyMatch]) -> None:
        """Add each match to `found` as it arrives, so that a failure loses none."""

        def keep(study: StudyMatch) -> bool:
            found.append(study)
            return len(found) > MAX_MATCHES

        archive_of(self._workspace, node, self._cancellation).for_each_match(query, keep)
        if query.uid and len(found) > MAX_MATCHES:
            raise RemoteNodeError(
                Message("{} does not search by Study Instance UID.", (node.name,))
            )


def _deliver(
    workspace: Workspace,
    entry: OutboxEntry,
    check: PatientCheck,
    cancellation: Cancellation,
    write_pdf: PdfWriter | None,
) -> None:
    _check_sendable(workspace, entry)
    node, delivered = entry.node, list(entry.delivered)
    is_checked = check.confirm(entry)
    for export_format in _formats(workspace, entry):
        if export_format in delivered:
            continue
        request = ExportRequest(
            entry.study.id,
            export_format,
            entry.version,
            identity_checked=entry.is_released,
            receiving_application=node.application,
            receiving_facility=node.facility,
            character_set=node.message_characters.value,
            outbox_entry=entry.id,
        )
        for content in export_report(workspace, request, write_pdf).contents:
            # Just before sending, so that a station that has slept learns that its claim lapsed.
            with workspace.db.write() as tx:
                outbox.renew_claim(tx, entry, delivered)
            _send(workspace, node, content, cancellation)
        delivered.append(export_format.value)
        with workspace.db.write() as tx:
            outbox.renew_claim(tx, entry, delivered)
    with workspace.db.write() as tx:
        outbox.mark_sent(tx, entry)
        unchecked = "" if is_checked else " unchecked"
        sent = f"outbox={entry.id} version={entry.version}{unchecked} to={node.name}"
        audit.record(tx, AuditAction.SENT, study_id=entry.study.id, detail=sent)


def _send(
    workspace: Workspace, node: RemoteNode, content: bytes, cancellation: Cancellation
) -> None:
    if node.kind is NodeKind.PACS:
        archive_of(workspace, node, cancellation).store(content)
    else:
        send_mllp(local_node(workspace), node, content, cancellation)


def _formats(workspace: Workspace, entry: OutboxEntry) -> list[ExportFormat]:
    """Return the formats that an entry's remote node is to get."""
    node = entry.node
    if node.kind is NodeKind.RIS:
        return [ExportFormat.HL7]
    with workspace.db.read() as tx:
        # Signing locks the annotations, so every version has the same presentation states.
        has_states = ExportFormat.PRESENTATION_STATE in outbox.delivered_formats(tx, entry.id)
    is_signed = entry.version != outbox.PRELIMINARY
    wanted = {
        ExportFormat.SR: True,
        ExportFormat.DICOM_PDF: node.takes_pdf,
        ExportFormat.PRESENTATION_STATE: node.takes_annotations and is_signed and not has_states,
    }
    return [export_format for export_format, is_wanted in wanted.items() if is_wanted]


def _check_sendable(workspace: Workspace, entry: OutboxEntry) -> None:
    with workspace.db.read() as tx:
        signed = reports.signed_report(tx, entry.study.id)
    if entry.version != outbox.PRELIMINARY and (signed is None or signed[1].signer is None):
        raise RefusedError(
            Message(
                "This addendum belongs to an imported report, which is never sent. "
                "Pass it on another way, then withdraw it."
            )
        )
    if entry.node.kind is NodeKind.RIS and not entry.study.patient.identity.patient_id:
        raise RefusedError(
            Message("The study has no patient ID, so a RIS could not file its report.")
        )


def _record_failure(tx: Transaction, entry: OutboxEntry, error: Exception) -> None:
    failure, wait = _failure_message(error).encode(), retry_delay(entry.attempts)
    match error:
        case CancelledError():
            outbox.release_claim(tx, entry)
        case _ReportHeldError():
            outbox.mark_held(tx, entry, failure, error.keys)
        case IdentityConflictError():  # A conflict arose after the check.
            outbox.mark_held(tx, entry, failure, ())
        case RefusedError() | UnencodableError():
            outbox.mark_refused(tx, entry, failure)
        case UnreachableError():
            outbox.postpone_node(tx, entry, failure, wait)
        case _:  # Another station may have the font, or the certificate, that this one lacks.
            outbox.postpone(tx, entry, failure, wait)


def _failure_message(error: Exception) -> Message:
    """Return an error as a message, which each reader of the outbox sees in their own language."""
    if isinstance(error, FileError):
        return Message("{}: {}", (str(error.path), Message(error.cause)))
    if error.args and isinstance(error.args[0], Message):
        return error.args[0]
    return Message(describe_failure(error))


def _of_study(found: list[StudyMatch], study: Study) -> list[StudyMatch]:
    """Return the matches of this study. A PACS may ignore the UID, or leave it out."""
    return [each for each in found if each.uid in (study.exam.uid, "")]


def _difference(identity: Identity, found: StudyMatch) -> str:
    """Return the sentence that says how the PACS's patient differs, or "" if they agree."""
    if found.patient_id != identity.patient_id or _differ(found.issuer, identity.issuer):
        return mark("{} now has this study under another patient ID.")
    if _differ(found.birth_date, identity.birth_date):
        return mark("{} has this study under a patient with another birth date.")
    return ""


def _other_patient(identity: Identity, found: list[StudyMatch]) -> StudyMatch | None:
    """Return a match that shows the patient ID to be someone else's in the PACS.

    It goes by birth date alone, since two hospitals seldom spell a name alike.
    """
    dated = [
        each
        for each in found
        if each.patient_id == identity.patient_id
        and each.birth_date
        and not _differ(each.issuer, identity.issuer)
    ]
    is_another = dated and all(_differ(each.birth_date, identity.birth_date) for each in dated)
    return min(dated, key=lambda each: str(each.birth_date)) if is_another else None


def _differ(one: object, other: object) -> bool:
    return bool(one and other) and one != other


def _hold_reason(text: str, node: RemoteNode, found: StudyMatch) -> HoldReason:
    theirs = short_id(found.patient_id, found.issuer or "", str(found.birth_date))
    return HoldReason(f"pacs {theirs}", Message(text, (node.name,)))
