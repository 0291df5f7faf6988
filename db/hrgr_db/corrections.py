"""Corrections: removing a wrongly imported study, reinstating it, or moving it to another patient.

Nothing is deleted. Each correction first records how the study was, and raises its report revision,
so that no window can save over it from what it showed before.
"""

from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import bindparam, delete, select, update

from hrgr_core.reports.report import Report
from hrgr_core.this_computer import account_name
from hrgr_core.translation import mark
from hrgr_db import audit, leases, reports, studies
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction, last_id
from hrgr_db.records import Exam, Identity, Patient, Status, Study, User
from hrgr_db.tables.reports import WorkingReportRow
from hrgr_db.tables.studies import CorrectionRow, StudyRow

_OF_STUDY = select(CorrectionRow).filter_by(study_id=bindparam("study")).order_by(CorrectionRow.id)


@dataclass(frozen=True)
class Correction:
    """A correction, with the study as it was just before it."""

    act: AuditAction
    reason: str
    author: str
    made_at: datetime
    status: Status
    identity: Identity
    exam: Exam
    report: Report | None
    """The study's unsigned text."""


Author = User | Correction | None
"""Who corrects: a reader, None for the account, or the correction that a restore replays."""
SENT_AGAIN = mark("A new image of the study arrived.")
"""The reason for which an import brings a removed study back."""


def study_ids(tx: Transaction) -> list[int]:
    """Return the ids of the studies that have a correction."""
    return sorted(tx.scalars(select(CorrectionRow.study_id).distinct()))


def of_study(tx: Transaction, study_id: int) -> list[Correction]:
    """Return a study's corrections, the oldest first."""
    return [_correction(row) for row in tx.scalars(_OF_STUDY, {"study": study_id})]


def moves(tx: Transaction, study_id: int) -> list[Correction]:
    """Return a study's moves. The first holds the identity that the study's files give."""
    return [each for each in of_study(tx, study_id) if each.act is AuditAction.MOVED]


def former_study_dates(tx: Transaction, patient: Patient, named: Set[str]) -> frozenset[str]:
    """Return the ISO dates in `named` whose study the patient has lost to a correction."""
    if named:
        named = named - {
            str(study.exam.performed_on) for study in studies.of_patient(tx, patient.id)
        }
    if not named:  # This is the usual case, and spares reading every correction.
        return frozenset()
    every = map(_correction, tx.scalars(select(CorrectionRow)))
    own = (each for each in every if each.identity.key == patient.identity.key)
    return frozenset(named & {str(each.exam.performed_on) for each in own})


def revision(tx: Transaction) -> int:
    """Return a number that rises with each correction of any study."""
    return last_id(tx, CorrectionRow)


def removed(tx: Transaction) -> list[tuple[Study, Correction]]:
    """Return the removed studies with their removals, the latest first."""
    rows = tx.scalars(select(StudyRow).filter_by(status=Status.REMOVED))
    found = [(studies.study_from_row(row), of_study(tx, row.id)[-1]) for row in rows.all()]
    return sorted(found, key=lambda pair: pair[1].made_at, reverse=True)


def signed_under(tx: Transaction, study: Study) -> Identity | None:
    """Return the other patient, if any, under whom the report or an addendum was signed."""
    later = [each for each in moves(tx, study.id) if each.status is Status.SIGNED]
    then = later[:1]
    for addendum in reports.addenda_of(tx, study.id) if later else ():
        then += [each for each in later if each.made_at > addendum.written_at][:1]
    present = study.patient.identity.key
    return next((each.identity for each in then if each.identity.key != present), None)


def remove(tx: Transaction, study: Study, reason: str, by: Author) -> None:
    """Mark a study as removed, and end its lease."""
    _record(tx, AuditAction.REMOVED, study, reason, by)
    _update_study(tx, study, status=Status.REMOVED)
    leases.revoke(tx, study.id)


def reinstate(tx: Transaction, study: Study, reason: str, by: Author) -> None:
    """Give a removed study back the status that it had."""
    former = of_study(tx, study.id)[-1].status
    _record(tx, AuditAction.BROUGHT_BACK, study, reason, by)
    _update_study(tx, study, status=former, is_rated=False, is_sent_again=reason == SENT_AGAIN)


def move(
    tx: Transaction,
    study: Study,
    patient: Patient,
    exam: Exam,
    report: Report | None,
    reason: str,
    by: Author,
) -> None:
    """File a study under another patient.

    `report` replaces the unsigned text, and a preliminary report goes back to being in progress.
    """
    _record(tx, AuditAction.MOVED, study, reason, by)
    is_moved = patient.identity.key != moves(tx, study.id)[0].identity.key
    _update_study(tx, study, **studies.study_columns(patient, exam), is_moved=is_moved)
    if study.status is not Status.SIGNED:
        _reset_unsigned(tx, study, report)
    studies.delete_patient_if_unused(tx, study.patient.id)


def _reset_unsigned(tx: Transaction, study: Study, report: Report | None) -> None:
    """Replace the unsigned text, and raise the image revision.

    That outdates every draft and rating, including those still being made.
    """
    values: dict[str, Any] = {
        "image_revision": StudyRow.image_revision + 1,
        "reported_image_revision": StudyRow.reported_image_revision + 1,
        "is_rated": False,
        "abnormality": None,
    }
    if report:
        reports.rewrite_working(tx, study, report)
        reports.await_cosigning(tx, study.id, None)
        values["status"] = Status.IN_PROGRESS
    elif study.status.has_report:
        tx.execute(delete(WorkingReportRow).filter_by(study_id=study.id))
        values |= {"status": Status.UNREAD, "reported_image_revision": None}
    tx.execute(update(StudyRow).filter_by(id=study.id).values(**values))


def _update_study(tx: Transaction, study: Study, **values: Any) -> None:
    values |= {"report_revision": StudyRow.report_revision + 1, "triaged_at": now()}
    tx.execute(update(StudyRow).filter_by(id=study.id).values(**values))


def _record(tx: Transaction, act: AuditAction, study: Study, reason: str, by: Author) -> None:
    if isinstance(by, Correction):
        author, made_at, by = by.author, by.made_at, None
    else:
        author, made_at = by.name if by else account_name(), now()
    row = CorrectionRow(
        study_id=study.id,
        act=act.value,
        reason=reason,
        author=author,
        made_at=made_at,
        status=study.status,
        identity=msgspec.to_builtins(study.patient.identity),
        exam=msgspec.to_builtins(study.exam),
        report=msgspec.to_builtins(reports.working_report(tx, study.id)),
    )
    tx.add(row)
    tx.flush()
    audit.record(tx, act, by, study_id=study.id, sealed_id=row.id)


def _correction(row: CorrectionRow) -> Correction:
    return Correction(
        AuditAction(row.act),
        row.reason,
        row.author,
        row.made_at,
        row.status,
        msgspec.convert(row.identity, Identity),
        msgspec.convert(row.exam, Exam),
        msgspec.convert(row.report, Report | None),
    )
