"""What removing or moving a study would do, for a person to read before they confirm it."""

from dataclasses import dataclass, replace
from datetime import date

from hrgr_app.services.correcting.as_filed import is_of_child
from hrgr_app.services.correcting.consequences import of_move, of_removal
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Source
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.header import age_on
from hrgr_core.reports.report import Report
from hrgr_core.translation import tr
from hrgr_db import corrections, exports, intake, patients, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Patient, Status, Study

MOST_FOUND = 30
LONGEST_NAME = 64  # In DICOM.


@dataclass(frozen=True)
class Removal:
    study: Study
    consequences: tuple[str, ...]


@dataclass(frozen=True)
class Move:
    study: Study
    identity: Identity
    patient: Patient | None
    """None for somebody who is not in the workspace yet."""
    exam: Exam
    keeps_order: bool
    consequences: tuple[str, ...] = ()

    @property
    def outcome(self) -> Study:
        return replace(self.study, patient=Patient(0, self.identity), exam=self.exam)

    def carried_over(self, report: Report | None) -> Report | None:
        """Findings go with the images. What was said of the former patient stays behind."""
        if report is None or (is_of_child(self.exam) and _has_drafted_text(report)):
            return None
        indication = report.indication if self.keeps_order else self.exam.indication
        told = report.told if self.keeps_order else None
        draft_id = None if is_of_child(self.exam) else report.draft_id
        return replace(report, indication=indication, comparison="", told=told, draft_id=draft_id)


def find_patients(workspace: Workspace, search: str) -> list[Patient]:
    words = studies.fold(search).replace(",", " ").split()
    with workspace.db.read() as tx:
        return patients.matching(tx, words, MOST_FOUND) if words else []


def patients_with_id(workspace: Workspace, patient_id: str, issuer: str | None) -> list[Patient]:
    """With None, whoever issued it."""
    with workspace.db.read() as tx:
        found = intake.patients_with_ids(tx, [patient_id.strip()])
    return [each for each in found if issuer in (None, each.identity.issuer)]


def parse_birth_date(typed: str) -> date | None:
    """Year first only: 03/04 is two different days in two countries."""
    try:
        return date.fromisoformat(typed.strip()) if typed.strip() else None
    except ValueError:
        raise HrgrError(tr("Write the birth date year first, as in 1950-12-31.")) from None


def plan_removal(workspace: Workspace, study_id: int) -> Removal:
    with workspace.db.read() as tx:
        study = _correctable(tx, study_id)
        return Removal(study, tuple(of_removal(tx, study)))


def plan_move(
    workspace: Workspace, study_id: int, to: Patient | Identity, *, keeps_order: bool = False
) -> Move:
    """`keeps_order` says that the accession number and the indication are the right patient's."""
    with workspace.db.read() as tx:
        study = _correctable(tx, study_id)
        identity = to.identity if isinstance(to, Patient) else _checked(to)
        patient = to if isinstance(to, Patient) else known_patient(tx, identity)
        identity = patient.identity if patient else identity
        if identity.key == study.patient.identity.key:
            raise HrgrError(tr("The study is filed under this patient already."))
        move = Move(study, identity, patient, _exam(tx, study, identity, keeps_order), keeps_order)
        return replace(move, consequences=consequences_of(tx, move))


def consequences_of(tx: Transaction, move: Move) -> tuple[str, ...]:
    working = reports.working(tx, move.study.id)
    is_text_dropped = working is not None and move.carried_over(working) is None
    return tuple(of_move(tx, move.study, move.outcome, is_text_dropped=is_text_dropped))


def known_patient(tx: Transaction, who: Identity) -> Patient | None:
    """As on import, nobody is recognised without an ID."""
    namesakes = patients.with_id(tx, who.patient_id, who.issuer) if who.patient_id else []
    return next((each for each in namesakes if each.identity.key == who.key), None)


def _correctable(tx: Transaction, study_id: int) -> Study:
    study = studies.get(tx, study_id)
    if study.status is Status.REMOVED:
        raise HrgrError(tr("This study has been removed."))
    return study


def _checked(typed: Identity) -> Identity:
    texts = (typed.patient_id, typed.issuer, typed.name)
    patient_id, issuer, name = (" ".join(text.split()) for text in texts)
    if not (patient_id or name):
        raise HrgrError(tr("The patient needs an ID or a name."))
    if typed.sex not in ("", "F", "M", "O"):
        raise HrgrError(tr("The sex is F, M or O."))
    # These divide a DICOM value, so another system would read the rest as something else.
    if set(name) & set("^="):
        raise HrgrError(tr("Write the name as Family, Given, without ^ or =."))
    if "\\" in (whole := patient_id + issuer + name) or not whole.isprintable():
        raise HrgrError(tr("An ID or a name cannot hold a backslash or a control character."))
    if max(map(len, (patient_id, issuer, name))) > LONGEST_NAME:
        raise HrgrError(tr("An ID or a name can have at most {} characters.").format(LONGEST_NAME))
    return replace(typed, patient_id=patient_id, issuer=issuer, name=name)


def _exam(tx: Transaction, study: Study, who: Identity, keeps_order: bool) -> Exam:
    for first in corrections.moves(tx, study.id)[:1]:
        if first.identity.key == who.key:
            return first.exam
    exam = study.exam if keeps_order else replace(study.exam, accession="", indication="")
    if who.birth_date is None:
        return replace(exam, age_years=None)
    day = exam.performed_on or exports.received_at(tx, study.id).astimezone().date()
    if who.birth_date > day:
        raise HrgrError(tr("This patient was born after the study's date, {}.").format(day))
    return replace(exam, age_years=age_on(day, who.birth_date))


def _has_drafted_text(report: Report) -> bool:
    return any(span.origin.source is not Source.USER for span in report.findings.spans)
