"""Critical results: raising them from a report's text, recording calls, and listing the open ones.

Saving a text notes its results, which go again if the text drops them. Signing it, even as
preliminary, makes them outstanding, and from then on only a call or an attending closes them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from hrgr_app.services.roles import Permission, require
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.header import Referral
from hrgr_core.interop.dicom.instances import read_referral
from hrgr_core.interop.plain_text import one_line
from hrgr_core.reports.critical import (
    UNNAMED,
    Call,
    CriticalRecord,
    Method,
    Outcome,
    checked_sections,
    critical_findings,
    is_unanswered,
    subjects_of,
    told_sentence,
    unconfirmed,
    untold,
)
from hrgr_core.reports.report import Communication, Report
from hrgr_core.reports.rules import CRITICAL
from hrgr_core.translation import tr
from hrgr_db import audit, corrections, critical_results, reports, studies
from hrgr_db.audit import AuditAction, AuditEntry, AuditFilter
from hrgr_db.columns import now
from hrgr_db.critical_results import CriticalResult, RecordedCall
from hrgr_db.database import Transaction
from hrgr_db.records import CriticalState, Status, Study, User
from hrgr_db.reports import ReportVersion

MAX_PERSON_LENGTH = 200
_CLOCK_TOLERANCE = timedelta(minutes=5)
_LEAVING = AuditFilter(acts=(AuditAction.EXPORTED, AuditAction.PRINTED, AuditAction.COPIED))


@dataclass(frozen=True)
class CriticalStatus:
    """Where a study's critical results stand."""

    record: CriticalRecord = field(default_factory=CriticalRecord)
    calls: tuple[RecordedCall, ...] = ()
    """The calls since the study came to its present patient."""
    open: tuple[str, ...] = ()
    """The subjects of its open results, with those that only an unsigned text states."""


@dataclass(frozen=True)
class OpenResult:
    """A study whose critical result nobody has been told of."""

    study: Study
    subjects: tuple[str, ...]
    since: datetime
    attempts: tuple[RecordedCall, ...]
    referral: Referral


def critical_status(tx: Transaction, study_id: int) -> CriticalStatus:
    """Return a study's calls and open results, and what the checks need to know of them."""
    if not critical_results.has_record(tx, study_id):  # The usual study costs one query.
        return CriticalStatus()
    results = critical_results.results_of(tx, study_id)
    signed = reports.signed_report(tx, study_id)
    report = signed[0] if signed else reports.working_report(tx, study_id)
    calls, marked = critical_results.calls_of(tx, study_id), _preliminary_versions(tx, study_id)
    moves = corrections.moves(tx, study_id)
    earlier = [*(each.report for each in marked), *filter(None, (each.report for each in moves))]
    for move in moves[-1:]:
        calls = [each for each in calls if each.recorded_at > move.made_at]
        marked = [each for each in marked if each.written_at > move.made_at]
    version = _version_being_written(tx, study_id)
    own = [each for each in results if each.version == version]
    record = CriticalRecord(
        outstanding=_subjects(results, CriticalState.OUTSTANDING),
        closed=frozenset(_subjects(own, CriticalState.TOLD, CriticalState.NOT_NEEDED)),
        earlier_texts=tuple("\n".join(each.sections.values()) for each in earlier),
        told=frozenset(_subjects(own, CriticalState.TOLD)),
    )
    if report and report.told:
        calls.insert(0, _earlier_releases_call(report.told))
    if report and not signed:
        record = replace(record, closed=record.closed | _told_by_earlier_release(report, marked))
    if marked and not signed:
        gone_out = last_gone_out(tx, study_id)
        record = replace(
            record, preliminary=marked[-1].report, gone_out=gone_out.report if gone_out else None
        )
    if signed and record.told and _has_several_addenda(tx, study_id):
        record = replace(record, told=frozenset())  # One need not repeat what another says.
    still_open = _subjects(results, CriticalState.NOTED, CriticalState.OUTSTANDING)
    return CriticalStatus(record, tuple(calls), still_open)


def last_gone_out(
    tx: Transaction, study_id: int, counts: Callable[[AuditEntry], bool] = lambda _: True
) -> ReportVersion | None:
    """Return the last preliminary report that has left under the study's present patient.

    The outbox's tries count as exports. `counts` narrows the ways of leaving.
    """
    marked = [each for each in _preliminary_versions(tx, study_id) if not each.is_addendum]
    if not marked:
        return None
    for move in corrections.moves(tx, study_id)[-1:]:
        marked = [each for each in marked if each.written_at > move.made_at]
    entries = audit.list_entries(tx, study_id, only=_LEAVING)
    left_at = [each.at for each in entries if "preliminary" in each.facts and counts(each)]
    earlier = [each for each in marked if left_at and each.written_at <= left_at[-1]]
    return earlier[-1] if earlier else None


def note_report(tx: Transaction, study_id: int, report: Report) -> None:
    """Note the critical results of an unsigned report that has just been saved."""
    _note(tx, study_id, [report])


def note_addenda(tx: Transaction, study_id: int) -> None:
    """Note the critical results of a study's unsigned addenda, whoever is writing them.

    Without any, a finding that somebody was told of from one counts as withdrawn.
    """
    texts = list(reports.working_addenda(tx, study_id).values()) or [""]
    _note(tx, study_id, [Report.of_addendum(each) for each in texts])


def raise_results(
    tx: Transaction, study_id: int, text: Report, author: User, *, is_major: bool = False
) -> None:
    """Make the results of a text that is about to be signed outstanding, unless they are closed.

    A sentence that says who was told is entered as a call, and closes all that is open.
    """
    status, sections = critical_status(tx, study_id), checked_sections(text)
    record = replace(status.record, is_major=is_major)
    subjects = [each for each in subjects_of(sections, record) if each not in record.closed]
    if not (subjects or status.open):
        return
    version = _version_being_written(tx, study_id)
    critical_results.set_state(tx, study_id, version, subjects, CriticalState.OUTSTANDING)
    critical_results.note(tx, study_id, version, ())
    waiting = tuple(dict.fromkeys([*record.outstanding, *subjects]))
    if waiting and (sentence := told_sentence(sections, record)):
        call = Call(one_line(sentence), now(), Method.IN_REPORT, Outcome.REACHED, waiting)
        critical_results.add_call(tx, study_id, version, call, author)


def record_call(workspace: Workspace, seen: Study, call: Call, author: User) -> CriticalStatus:
    """Record a call about the subjects that its author saw, and return where the study then stands.

    Words such as "no answer" make it an attempt, whatever its outcome says. A failed attempt
    without a subject opens a result of its own.
    """
    call = replace(call, person=" ".join(one_line(call.person).split()))
    is_waived = call.outcome is Outcome.NOT_NEEDED
    if not call.person:
        raise HrgrError(
            tr("Say why no call is needed.") if is_waived else tr("Say whom you called.")
        )
    if len(call.person) > MAX_PERSON_LENGTH:
        raise HrgrError(
            tr("A call's record can have at most {} characters.").format(MAX_PERSON_LENGTH)
        )
    if call.outcome is Outcome.REACHED and is_unanswered(call.person):
        call = replace(call, outcome=Outcome.NOT_REACHED)
    with workspace.db.write() as tx:
        require(tx, author, Permission.WAIVE_CALL if is_waived else Permission.REPORT)
        study, status = studies.get_study(tx, seen.id), critical_status(tx, seen.id)
        if study.status is Status.REMOVED:
            raise HrgrError(tr("This study has been removed."))
        if study.patient.id != seen.patient.id:
            raise HrgrError(tr("This study has been moved to another patient."))
        if call.at > now() + _CLOCK_TOLERANCE:
            raise HrgrError(tr("The time of the call is in the future."))
        # What somebody else has closed meanwhile must not count for a later addendum.
        is_signed = study.status is Status.SIGNED
        subjects = tuple(each for each in call.subjects if each in status.open or not is_signed)
        if not call.subjects and call.outcome is Outcome.NOT_REACHED:
            subjects = (UNNAMED,)
        call = replace(call, subjects=subjects, method=None if is_waived else call.method)
        critical_results.add_call(tx, study.id, _version_being_written(tx, study.id), call, author)
        return critical_status(tx, study.id)


def count_open(workspace: Workspace) -> int:
    """Return how many studies have a critical result that is still open."""
    with workspace.db.read() as tx:
        return len(critical_results.open_results(tx))


def list_open(workspace: Workspace) -> list[OpenResult]:
    """Return the studies whose critical results are still open, the longest wait first."""
    found, encoding = [], fallback_encoding(workspace)
    with workspace.db.read() as tx:
        for study_id, results in critical_results.open_results(tx).items():
            study, since = studies.get_study(tx, study_id), results[0].raised_at
            calls = critical_results.calls_of(tx, study_id)
            attempts = [each for each in calls if each.call.outcome is Outcome.NOT_REACHED]
            # A moved study's files carry another patient's order.
            images = [] if study.is_moved else studies.images_of(tx, study_id)
            files = (workspace.image_file(each) for each in images if each.instance.path)
            subjects = tuple(each.subject for each in results)
            recent = tuple(each for each in attempts if set(each.call.subjects) & set(subjects))
            found.append(OpenResult(study, subjects, since, recent, read_referral(files, encoding)))
    return found


def _note(tx: Transaction, study_id: int, texts: Sequence[Report]) -> None:
    status = critical_status(tx, study_id)
    subjects = [
        each
        for text in texts
        for each in untold(checked_sections(text), status.record)
        if each not in unconfirmed(text)
    ]
    if subjects or status.open:
        critical_results.note(tx, study_id, _version_being_written(tx, study_id), subjects)


def _version_being_written(tx: Transaction, study_id: int) -> int:
    """Return 1 until the report is signed, and then the version that the next addendum makes."""
    return 2 + len(reports.addenda_of(tx, study_id)) if reports.signed_report(tx, study_id) else 1


def _preliminary_versions(tx: Transaction, study_id: int) -> list[ReportVersion]:
    return [each for each in reports.versions_of(tx, study_id) if each.status is Status.PRELIMINARY]


def _has_several_addenda(tx: Transaction, study_id: int) -> bool:
    """Return whether unrelated addenda are unsigned. An attending's edit of one is no other."""
    waiting = reports.addenda_awaiting_cosigning(tx, study_id)
    own = reports.working_addenda(tx, study_id).keys() - waiting.keys()
    return len(own) + len({each.id for each in waiting.values()}) > 1


def _subjects(results: Sequence[CriticalResult], *states: CriticalState) -> tuple[str, ...]:
    return tuple(each.subject for each in results if each.state in states)


def _earlier_releases_call(told: Communication) -> RecordedCall:
    """Return the call that an earlier release kept in the report, as who was told and when."""
    outcome = Outcome.NOT_REACHED if is_unanswered(told.person) else Outcome.REACHED
    return RecordedCall(Call(told.person, told.at, None, outcome), "", told.at)


def _told_by_earlier_release(report: Report, marked: Sequence[ReportVersion]) -> set[str]:
    """Return what a call of an earlier release covers: its preliminary report, or else anything."""
    for each in [version.report for version in marked] or [report]:
        if each.told and not is_unanswered(each.told.person):
            return set(critical_findings(each.sections) if marked else CRITICAL)
    return set()
