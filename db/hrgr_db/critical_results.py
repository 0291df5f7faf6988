"""A study's critical results, and the calls that were made about them.

A result's row says how far it has got, and changes. The calls are the record: they are append-only,
and sealed in the audit trail.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, bindparam, delete, exists, or_, select, update

from hrgr_core.reports.critical import UNNAMED, Call, Method, Outcome
from hrgr_db import audit
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import CriticalState, Status, User
from hrgr_db.tables.critical_results import CallRow, CriticalResultRow
from hrgr_db.tables.reports import ReportVersionRow, SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import CorrectionRow, StudyRow

_IS_OPEN = CriticalResultRow.state.in_([state for state in CriticalState if state.is_open])
_STUDY = bindparam("study_id", type_=StudyRow.id.type)
_HAS_RECORD = select(  # It is built once, since every opening and every save runs it.
    or_(
        *(
            exists().where(t.study_id == _STUDY)
            for t in (CriticalResultRow, CallRow, CorrectionRow)
        ),
        *(
            exists().where(t.study_id == _STUDY, t.told_to.is_not(None))
            for t in (WorkingReportRow, SignedReportRow)
        ),
        exists().where(
            ReportVersionRow.study_id == _STUDY, ReportVersionRow.status == Status.PRELIMINARY
        ),
    )
)
_STATE_AFTER = {
    Outcome.REACHED: CriticalState.TOLD,
    Outcome.NOT_REACHED: CriticalState.OUTSTANDING,
    Outcome.NOT_NEEDED: CriticalState.NOT_NEEDED,
}


@dataclass(frozen=True)
class CriticalResult:
    """One thing that somebody must be told about one version of a report."""

    version: int
    subject: str
    state: CriticalState
    raised_at: datetime


@dataclass(frozen=True)
class RecordedCall:
    """A call, with who recorded it and when."""

    call: Call
    author: str
    recorded_at: datetime


def has_record(tx: Transaction, study_id: int) -> bool:
    """Return whether a study has a result, a call, a preliminary version or a correction."""
    return bool(tx.scalar(_HAS_RECORD, {"study_id": study_id}))


def results_of(tx: Transaction, study_id: int) -> list[CriticalResult]:
    """Return a study's critical results, open or closed, the oldest first."""
    query = select(CriticalResultRow).filter_by(study_id=study_id).order_by(CriticalResultRow.id)
    return [_result(row) for row in tx.scalars(query)]


def open_results(
    tx: Transaction, study_ids: Collection[int] | None = None
) -> dict[int, list[CriticalResult]]:
    """Return the open results by study, the longest wait first. Removed studies are left out."""
    query = _open().order_by(CriticalResultRow.raised_at, CriticalResultRow.id)
    found: dict[int, list[CriticalResult]] = {}
    for row in tx.scalars(query):
        if study_ids is None or row.study_id in study_ids:
            found.setdefault(row.study_id, []).append(_result(row))
    return found


def note(tx: Transaction, study_id: int, version: int, subjects: Collection[str]) -> None:
    """Make the noted results those of an unsigned text. The others stay as they are."""
    known = results_of(tx, study_id)
    noted = {each.subject for each in known if each.state is CriticalState.NOTED}
    if gone := noted - set(subjects):
        rows = delete(CriticalResultRow).filter_by(study_id=study_id, state=CriticalState.NOTED)
        tx.execute(rows.where(CriticalResultRow.subject.in_(gone)))
        _touch(tx, study_id)
    have = {each.subject for each in known if each.version == version or each.state.is_open}
    if new := [subject for subject in subjects if subject not in have]:
        set_state(tx, study_id, version, new, CriticalState.NOTED)


def set_state(
    tx: Transaction, study_id: int, version: int, subjects: Iterable[str], state: CriticalState
) -> None:
    """Put the open results on these subjects in a state, and add those that the version lacks."""
    rows = tx.scalars(select(CriticalResultRow).filter_by(study_id=study_id)).all()
    for subject in dict.fromkeys(subjects):
        own = [row for row in rows if row.subject == subject]
        # An unnamed result stands for whatever a reader calls about, so it can open again.
        changing = [r for r in own if r.state.is_open or (subject, r.version) == (UNNAMED, version)]
        for row in changing:
            row.raised_at, row.state = row.raised_at if row.state.is_open else now(), state
        if not (changing or any(row.version == version for row in own)):
            tx.add(
                CriticalResultRow(study_id=study_id, version=version, subject=subject, state=state)
            )
        _touch(tx, study_id)


def add_call(tx: Transaction, study_id: int, version: int, call: Call, author: User) -> None:
    """Record a call, seal it in the audit trail, and close its subjects unless it failed."""
    row = CallRow(
        study_id=study_id,
        person=call.person,
        called_at=call.at,
        method=call.method,
        outcome=call.outcome,
        subjects=list(call.subjects),
        author_id=author.id,
        author_name=author.name,
    )
    tx.add(row)
    tx.flush()
    detail = f"{call.outcome} method={call.method}" if call.method else call.outcome.value
    audit.record(tx, AuditAction.CALLED, author, study_id=study_id, detail=detail, sealed_id=row.id)
    set_state(tx, study_id, version, call.subjects, _STATE_AFTER[call.outcome])
    _touch(tx, study_id)


def calls_of(tx: Transaction, study_id: int) -> list[RecordedCall]:
    """Return a study's calls, in the order in which they were recorded."""
    rows = tx.scalars(select(CallRow).filter_by(study_id=study_id).order_by(CallRow.id))
    return [
        RecordedCall(
            Call(row.person, row.called_at, row.method, row.outcome, tuple(row.subjects)),
            row.author_name,
            row.written_at,
        )
        for row in rows
    ]


def people_called(tx: Transaction, study_id: int) -> list[str]:
    """Return whom a study's calls name, so that those names can be masked."""
    named = select(CallRow.person).filter_by(study_id=study_id)
    return list(tx.scalars(named.where(CallRow.method != Method.IN_REPORT)))


def open_again(tx: Transaction, study_id: int) -> None:
    """Open the results that somebody was told of, since they were told of the wrong patient."""
    told = update(CriticalResultRow).filter_by(study_id=study_id, state=CriticalState.TOLD)
    tx.execute(told.values(state=CriticalState.OUTSTANDING, raised_at=now()))


def _open() -> Select[CriticalResultRow]:
    status = select(StudyRow.status).where(StudyRow.id == CriticalResultRow.study_id)
    return select(CriticalResultRow).where(_IS_OPEN, status.scalar_subquery() != Status.REMOVED)


def _touch(tx: Transaction, study_id: int) -> None:
    """Let the other windows notice that the study's row has changed."""
    tx.execute(update(StudyRow).filter_by(id=study_id).values(triaged_at=now()))


def _result(row: CriticalResultRow) -> CriticalResult:
    return CriticalResult(row.version, row.subject, row.state, row.raised_at)
