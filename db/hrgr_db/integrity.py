"""Integrity checks of a database, in queries that hold little in memory."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import msgspec
from sqlalchemy import (
    ColumnElement,
    Text,
    and_,
    cast,
    create_engine,
    exists,
    func,
    inspect,
    select,
    text,
)

from hrgr_core.reports.provenance import Span
from hrgr_db import migrations, studies
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction, is_sqlite
from hrgr_db.records import Exam, Identity, Status
from hrgr_db.reports import IS_NOT_REOPENED
from hrgr_db.tables.audit import AuditRow
from hrgr_db.tables.base import Base
from hrgr_db.tables.reports import OutsideReportRow, SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import CorrectionRow, ImageRow, OtherObjectRow, PatientRow, StudyRow

_BATCH = 1000
_SQLITE_TRIGGERS = text("SELECT tbl_name, sql FROM sqlite_master WHERE type = 'trigger'")
_GUARDED_ON_SERVER = text(
    "SELECT tgrelid::regclass::text FROM pg_trigger WHERE NOT tgisinternal AND tgenabled <> 'D'"
)
_SPANS = msgspec.json.Decoder(list[Span])


@dataclass(frozen=True)
class StoredFile:
    """A file that the database refers to."""

    path: str
    study: str
    """Its study, as `hrgr list` names it."""


class StudyProblem(StrEnum):
    """How a study contradicts its own records. It completes "The study X …"."""

    STATUS = "has a status that HRGR does not know"
    NO_REPORT = "is marked as signed, but has no signed report"
    NOT_MARKED = "has a signed report, but is not marked as signed"
    TEXT_LOST = "is marked as begun, but has no text"
    REMOVAL = "was removed or brought back without a record"
    VIEWS = "has lost an image, or has one that never arrived for it"
    PATIENT = "has another name, patient ID or number than it was filed under"
    SPANS = "has a report whose text and record of sources disagree"
    DELETED = "is in the audit trail, but no longer in the database"


def incomplete_tables(tx: Transaction) -> list[str]:
    """Return the tables that are missing or lack a column. The other checks need them all."""
    there = inspect(tx.connection())
    lacking = {*Base.metadata.tables, "report_search"} - set(there.get_table_names())
    for name, expected in Base.metadata.tables.items():
        if name not in lacking:
            columns = {each["name"] for each in there.get_columns(name)}
            if not columns.issuperset(expected.c.keys()):
                lacking.add(name)
    return sorted(lacking)


def broken_references(tx: Transaction) -> Iterator[tuple[str, str, int]]:
    """Yield each child table, its parent, and how many of its rows refer to nothing there."""
    for child in Base.metadata.sorted_tables:
        for key in child.foreign_key_constraints:
            parent = key.referred_table.alias()
            matches = (parent.c[each.column.name] == each.parent for each in key.elements)
            is_set = and_(*(each.is_not(None) for each in key.columns))
            broken = select(func.count()).select_from(child).where(is_set)
            if count := tx.scalar(broken.where(~exists().where(*matches))):
                yield child.name, key.referred_table.name, count


def unguarded_tables(tx: Transaction) -> list[str]:
    """Return the tables that have lost a trigger which the migrations gave them."""
    if is_sqlite(tx):
        present = {tuple(row) for row in tx.execute(_SQLITE_TRIGGERS)}
        return sorted({name for name, _ in _expected_triggers() - present})
    guarded = set(tx.scalars(_GUARDED_ON_SERVER))
    return sorted({name for name, _ in _expected_triggers()} - guarded)


def study_problems(tx: Transaction) -> Iterator[tuple[str, StudyProblem]]:
    """Yield each inconsistent study, as `hrgr list` names it, with its problem."""
    for problem, condition in _problem_conditions().items():
        yield from (
            (uid, problem) for uid in tx.scalars(select(StudyRow.uid).where(condition)).all()
        )
    yield from ((uid, StudyProblem.PATIENT) for uid in _with_changed_identity(tx))
    yield from ((uid, StudyProblem.SPANS) for uid in _with_wrong_spans(tx))
    is_gone = AuditRow.study_id.is_not(None) & ~exists().where(StudyRow.id == AuditRow.study_id)
    for study_id in tx.scalars(select(AuditRow.study_id).where(is_gone).distinct()).all():
        yield f"#{study_id}", StudyProblem.DELETED


def count_studies(tx: Transaction) -> tuple[int, int]:
    """Return the number of all studies, and of signed ones."""
    studies = select(func.count(StudyRow.id))
    signed = select(func.count(SignedReportRow.id)).where(IS_NOT_REOPENED)
    return tx.execute(studies).scalar_one(), tx.execute(signed).scalar_one()


def count_stored_files(tx: Transaction) -> int:
    """Return how many files `stored_files` yields."""
    counts = (
        select(func.count(rows.path)).where(rows.path != "")
        for rows in (ImageRow, OutsideReportRow, OtherObjectRow)
    )
    return sum(tx.execute(each).scalar_one() for each in counts)


def stored_files(tx: Transaction) -> Iterator[StoredFile]:
    """Yield every image, outside report and other received object that has a file."""
    images = select(ImageRow.path, StudyRow.uid).join(StudyRow).where(ImageRow.path.is_not(None))
    others = (
        select(rows.path, rows.study_uid).where(rows.path != "")
        for rows in (OutsideReportRow, OtherObjectRow)
    )
    for query in (images, *others):
        for path, study in tx.execute(query.execution_options(yield_per=_BATCH)):
            yield StoredFile(str(path), study)


def _with_changed_identity(tx: Transaction) -> Iterator[str]:
    """Yield the studies whose patient no longer matches the search text stored at filing."""
    exams = select(StudyRow.search_text, StudyRow.uid, StudyRow.kind, StudyRow.accession)
    query = exams.add_columns(PatientRow.external_id, PatientRow.name).join(StudyRow.patient)
    rows = tx.execute(query.execution_options(yield_per=_BATCH))
    for filed, uid, kind, accession, patient_id, name in rows:
        present = studies.search_text(Identity(patient_id, name=name), Exam(uid, kind, accession))
        if present != filed.replace("\0", " "):  # The first release kept a NUL.
            yield uid


def _covers(stored: str, findings: str) -> bool:
    """Return whether the stored spans cover the findings exactly, in order."""
    try:
        spans = _SPANS.decode(stored)
    except msgspec.DecodeError:
        return False
    ends = [0, *(span.end for span in spans)]
    return [*(span.start for span in spans), len(findings)] == ends == sorted(ends)


@cache
def _expected_triggers() -> set[tuple[str, str]]:
    with closing(create_engine("sqlite://").connect()) as connection:
        migrations.upgrade_if_known(connection)
        return {(name, sql) for name, sql in connection.execute(_SQLITE_TRIGGERS)}


def _problem_conditions() -> dict[StudyProblem, ColumnElement[bool]]:
    status = StudyRow.status
    has_signed = exists().where(SignedReportRow.study_id == StudyRow.id, IS_NOT_REOPENED)
    has_text = exists().where(WorkingReportRow.study_id == StudyRow.id)
    is_begun = status.in_((Status.IN_PROGRESS, Status.PRELIMINARY))
    is_removed = _count_corrections(
        CorrectionRow.act == AuditAction.REMOVED.value
    ) > _count_corrections(CorrectionRow.act == AuditAction.BROUGHT_BACK.value)
    # Only a view's arrival or rejection, and a move before signing, raise the image revision.
    rejected = func.count(ImageRow.path).filter(ImageRow.rejection.is_not(None))
    views = select(func.count(ImageRow.path) + rejected).where(ImageRow.study_id == StudyRow.id)
    moves = _count_corrections(
        CorrectionRow.act == AuditAction.MOVED.value, CorrectionRow.status != Status.SIGNED
    )
    return {
        StudyProblem.STATUS: status.not_in(list(Status)),
        StudyProblem.NO_REPORT: (status == Status.SIGNED) & ~has_signed,
        StudyProblem.NOT_MARKED: status.not_in((Status.SIGNED, Status.REMOVED)) & has_signed,
        StudyProblem.TEXT_LOST: is_begun & ~has_text & ~has_signed,
        StudyProblem.REMOVAL: (status == Status.REMOVED) != is_removed,
        StudyProblem.VIEWS: StudyRow.image_revision != views.scalar_subquery() + moves,
    }


def _count_corrections(*conditions: ColumnElement[bool]) -> ColumnElement[int]:
    """How many the study has."""
    own = select(func.count(CorrectionRow.id)).where(CorrectionRow.study_id == StudyRow.id)
    return own.where(*conditions).scalar_subquery()


def _with_wrong_spans(tx: Transaction) -> Iterator[str]:
    for rows in (SignedReportRow, WorkingReportRow):
        reports = select(StudyRow.uid, rows.findings, cast(rows.spans, Text))
        joined = reports.join_from(rows, StudyRow, rows.study_id == StudyRow.id)
        for uid, findings, spans in tx.execute(joined.execution_options(yield_per=_BATCH)):
            if not _covers(spans, findings):
                yield uid
