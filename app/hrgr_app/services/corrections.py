"""Removing a wrongly imported study, reinstating it, or moving it to the right patient.

A correction is first planned, so that a person can read its consequences, and is carried out only
if the study is still as the plan found it. A moved study's files still name the former patient, so
what is loaded from them is corrected here too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from hrgr_app.services.correction_journal import journalled_write
from hrgr_app.services.critical_results import note_report
from hrgr_app.services.reasons import tidy_reason
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft, DraftWarning, Source, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.header import age_on
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.model.manifest import MIN_AGE
from hrgr_core.nlp.languages import language_of
from hrgr_core.reports.follow_up import without_carried
from hrgr_core.reports.report import Report
from hrgr_core.translation import Message, mark, tr
from hrgr_db import audit, corrections, critical_results, leases, outbox, reports, studies
from hrgr_db.audit import AuditAction
from hrgr_db.corrections import Author, Correction
from hrgr_db.database import Transaction
from hrgr_db.records import CriticalState, Exam, Identity, Patient, Status, Study

_MAX_PATIENTS_FOUND = 30
MAX_NAME_LENGTH = 64  # In DICOM.
_COPYING = (AuditAction.EXPORTED, AuditAction.PRINTED, AuditAction.COPIED)


@dataclass(frozen=True)
class RemovalPlan:
    """A removal for a person to confirm, with its consequences as sentences."""

    study: Study
    consequences: tuple[str, ...]


@dataclass(frozen=True)
class MovePlan:
    """A move for a person to confirm, with its consequences as sentences."""

    study: Study
    identity: Identity
    patient: Patient | None
    """None for somebody who is not in the workspace yet."""
    exam: Exam
    keeps_order: bool
    consequences: tuple[str, ...] = ()

    @property
    def outcome(self) -> Study:
        """The study as it will be after the move."""
        return replace(self.study, patient=Patient(0, self.identity), exam=self.exam)

    def carried_over(self, report: Report | None) -> Report | None:
        """Return the unsigned report as it will be after the move, or None if it is dropped.

        The findings go with the images. What was said of the former patient stays behind.
        """
        if report is None or (_is_of_child(self.exam) and _has_drafted_text(report)):
            return None
        indication = report.indication if self.keeps_order else self.exam.indication
        told = report.told if self.keeps_order else None
        draft_id = None if _is_of_child(self.exam) else report.draft_id
        findings = without_carried(report.findings, language_of(report.findings.text))
        report = replace(report, findings=findings, comparison="")
        return replace(report, indication=indication, told=told, draft_id=draft_id)


def plan_removal(workspace: Workspace, study_id: int) -> RemovalPlan:
    """Return what removing a study would do."""
    with workspace.db.read() as tx:
        study = _correctable_study(tx, study_id)
        return RemovalPlan(study, tuple(_removal_consequences(tx, study)))


def plan_move(
    workspace: Workspace, study_id: int, to: Patient | Identity, *, keeps_order: bool = False
) -> MovePlan:
    """Return what moving a study to another patient would do.

    `keeps_order` says that the accession number and the indication are the right patient's.
    """
    with workspace.db.read() as tx:
        study = _correctable_study(tx, study_id)
        identity = to.identity if isinstance(to, Patient) else _checked_identity(to)
        patient = to if isinstance(to, Patient) else known_patient(tx, identity)
        identity = patient.identity if patient else identity
        if identity.key == study.patient.identity.key:
            raise HrgrError(tr("The study is filed under this patient already."))
        move = MovePlan(
            study,
            identity,
            patient,
            _exam_after_move(tx, study, identity, keeps_order),
            keeps_order,
        )
        return replace(move, consequences=tuple(_move_consequences(tx, move)))


def remove_study(workspace: Workspace, removal: RemovalPlan, reason: str, holder: str = "") -> None:
    """Carry out a removal. `holder` is the token of the asking window, which may have it open."""
    with journalled_write(workspace) as (tx, journal):
        require(tx, workspace.reader, Permission.CORRECT)
        study = _study_as_seen(tx, removal.study, holder)
        _check_unchanged(tuple(_removal_consequences(tx, study)) == removal.consequences)
        corrections.remove(tx, study, _checked_reason(reason), workspace.reader)
        outbox.withdraw_after_removal(tx, study.id)
        journal.record_study(tx, study.id)


def move_study(workspace: Workspace, move: MovePlan, reason: str, holder: str = "") -> None:
    """Carry out a move. `holder` is the token of the asking window, which may have it open."""
    with journalled_write(workspace) as (tx, journal):
        require(tx, workspace.reader, Permission.CORRECT)
        study = _study_as_seen(tx, move.study, holder)
        _check_unchanged(tuple(_move_consequences(tx, move)) == move.consequences)
        if move.patient and studies.get_patient(tx, move.patient.id) != move.patient:
            raise HrgrError(tr("That patient has changed in the meantime; choose again."))
        apply_move(tx, replace(move, study=study), _checked_reason(reason), workspace.reader)
        journal.record_study(tx, study.id)


def apply_move(tx: Transaction, move: MovePlan, reason: str, by: Author) -> None:
    """Store a move that has been checked, with what follows for its text and the outbox."""
    patient = (
        move.patient or known_patient(tx, move.identity) or studies.add_patient(tx, move.identity)
    )
    report = move.carried_over(reports.working_report(tx, move.study.id))
    corrections.move(tx, move.study, patient, move.exam, report, reason, by)
    outbox.hold_after_move(tx, move.study.id)
    critical_results.open_again(tx, move.study.id)
    if move.study.status is not Status.SIGNED:
        note_report(tx, move.study.id, report or Report())


def reinstate_study(workspace: Workspace, study_id: int, reason: str) -> None:
    """Bring a removed study back."""
    with journalled_write(workspace) as (tx, journal):
        require(tx, workspace.reader, Permission.CORRECT)
        study = studies.get_study(tx, study_id)
        if study.status is not Status.REMOVED:
            raise HrgrError(tr("This study is not removed."))
        corrections.reinstate(tx, study, _checked_reason(reason), workspace.reader)
        outbox.hold_after_reinstatement(tx, study_id)
        journal.record_study(tx, study_id)


def removed_studies(workspace: Workspace) -> list[tuple[Study, Correction]]:
    """Return the removed studies with their removals, the latest first."""
    with workspace.db.read() as tx:
        return corrections.removed(tx)


def find_patients(workspace: Workspace, search: str) -> list[Patient]:
    """Return the newest patients whose name, ID or accession number has every word."""
    words = studies.fold(search).replace(",", " ").split()
    with workspace.db.read() as tx:
        return studies.search_patients(tx, words, _MAX_PATIENTS_FOUND) if words else []


def patients_with_id(workspace: Workspace, patient_id: str, issuer: str | None) -> list[Patient]:
    """Return the patients with this ID from this issuer or, for None, from any."""
    with workspace.db.read() as tx:
        found = studies.patients_with_ids(tx, [patient_id.strip()])
    return [each for each in found if issuer in (None, each.identity.issuer)]


def known_patient(tx: Transaction, who: Identity) -> Patient | None:
    """Return the stored patient with this identity. As on import, that takes an ID."""
    namesakes = studies.patients_with_id(tx, who.patient_id, who.issuer) if who.patient_id else []
    return next((each for each in namesakes if each.identity.key == who.key), None)


def parse_birth_date(typed: str) -> date | None:
    """Parse a date written year first, since 03/04 is two different days in two countries."""
    try:
        return date.fromisoformat(typed.strip()) if typed.strip() else None
    except ValueError:
        raise HrgrError(tr("Write the birth date year first, as in 1950-12-31.")) from None


def demographics_table(*studies: Study) -> list[tuple[str, ...]]:
    """Return rows of a label and each study's value, to compare a study before and after.

    Empty rows are left out, except the name and the ID.
    """
    columns = [_demographics(study) for study in studies]
    rows = [(label, *(column[label] for column in columns)) for label in columns[0]]
    return [row for place, row in enumerate(rows) if place < 2 or any(row[1:])]


def with_corrected_header(picture: "Radiograph", study: Study) -> "Radiograph":
    """Return an image whose header names the patient that its study has been moved to."""
    if not study.is_moved:
        return picture
    who, exam = study.patient.identity, study.exam
    header = replace(
        picture.header,
        patient_id=who.patient_id,
        issuer=who.issuer,
        patient_name=who.name,
        birth_date=who.birth_date,
        sex=who.sex,
        age_years=exam.age_years,
        accession=exam.accession,
        indication=exam.indication,
    )
    return replace(picture, header=header)


def draft_for_corrected_age(draft: Draft, study: Study) -> Draft:
    """Withhold a moved study's draft if either its files or its patient give a child's age.

    The model itself sees only the age in the files.
    """
    if not study.is_moved:
        return draft
    if _is_of_child(study.exam):
        why = mark("No draft: the model was trained on adults, and the patient is under {}.")
    elif any(warning.kind is WarningKind.CHILD for warning in draft.warnings):
        why = mark("No draft: this study was moved, and its files give an age under {}.")
    else:
        return draft
    warning = DraftWarning(WarningKind.CHILD, Message(why, (str(MIN_AGE),)))
    return Draft(draft.model, views=draft.views, warnings=(warning,), language=draft.language)


def _study_as_seen(tx: Transaction, seen: Study, holder: str) -> Study:
    """Return the study, or raise if it has changed since the plan or is in use elsewhere."""
    study = studies.get_study(tx, seen.id)
    if (lease := leases.current(tx).get(study.id)) and lease.holder.token != holder:
        message = tr("This study is open at {}. Have it closed there, or take it over first.")
        who = ", ".join(filter(None, (lease.holder.station, lease.holder.reader)))
        raise HrgrError(message.format(who))
    if outbox.is_being_sent(tx, study.id):
        raise HrgrError(tr("Its report is being sent at this moment; try again shortly."))
    shown = ("patient", "exam", "status", "image_revision")
    _check_unchanged(all(getattr(study, name) == getattr(seen, name) for name in shown))
    return study


def _check_unchanged(is_unchanged: bool) -> None:
    """Raise if something has changed since the plan, such as the report going to a RIS."""
    if not is_unchanged:
        raise HrgrError(tr("This study has changed in the meantime; look at it and try again."))


def _removal_consequences(tx: Transaction, study: Study) -> Iterator[str]:
    """Say what a person must know before removing a study, a sentence for each thing."""
    yield tr(
        "The study leaves every list, and nothing learns from it any more. "
        "Its images and reports are kept, and it can be brought back."
    )
    if study.status is Status.SIGNED:
        yield tr("It has a signed report.")
    elif study.status.has_report:
        yield tr("It has a report that is not signed.")
    if critical_results.open_results(tx, [study.id]):
        yield tr("It has a critical result that nobody has been told of, which leaves the list.")
    if outbox.has_unsent(tx, study.id):
        yield tr("Its report is withdrawn from the outbox.")
    yield from _outside_consequences(tx, study)


def _move_consequences(tx: Transaction, move: MovePlan) -> Iterator[str]:
    """Say what a person must know before moving a study, a sentence for each thing."""
    study, working = move.study, reports.working_report(tx, move.study.id)
    if study.status is Status.SIGNED:
        yield tr(
            "The signed report stays as it is, and will say that it was signed under another "
            "identity. Check its indication and comparison, and add an addendum."
        )
    elif working and move.carried_over(working) is None:
        yield tr(
            "The unsigned report was begun from a draft for an adult. "
            "It goes into the history, and the study is unread again."
        )
    elif study.status.has_report:
        yield tr(
            "The unsigned findings and impression are kept, and the comparison is cleared. "
            "The whole text as it is now goes into the history."
        )
    if working and any(span.origin.carried for span in working.findings.spans):
        yield tr("Sentences carried from the former patient's prior go. Check the impression.")
    if study.status is Status.PRELIMINARY:
        yield tr("The report is no longer preliminary. Tell whoever has acted on it.")
    if any(each.state is CriticalState.TOLD for each in critical_results.results_of(tx, study.id)):
        yield tr("Its critical result was told under the former patient, so it needs a new call.")
    receivers = outbox.receiver_names(tx, study.id)
    if study.status is Status.SIGNED and (receivers or outbox.has_unsent(tx, study.id)):
        yield tr("The report is held in the outbox until you send it under the new identity.")
    if _shares_id(tx, study, move.identity):
        yield tr("This patient ID is also in use with another name or birth date.")
    yield from _outside_consequences(tx, study)
    yield tr("The image files are not changed. Correct the study in the PACS too.")


def _outside_consequences(tx: Transaction, study: Study) -> Iterator[str]:
    """Name the copies and later reports that a correction here cannot reach."""
    for name in outbox.receiver_names(tx, study.id):
        yield tr("{} has already received the report. Correct it there.").format(name)
    # Deliveries through the outbox have been named above.
    copies = [
        entry
        for entry in audit.list_entries(tx, study.id)
        if entry.act in _COPYING and "outbox" not in entry.facts
    ]
    if copies:
        message = tr(
            "Times that the report was exported, printed or copied: {}, last on {}. "
            "Recall those copies; the audit trail lists them."
        )
        yield message.format(len(copies), f"{copies[-1].at.astimezone():%Y-%m-%d %H:%M}")
    if days := _later_reports(tx, study):
        message = tr("The former patient's later reports may compare with this study: {}.")
        yield message.format(", ".join(days))


def _exam_after_move(tx: Transaction, study: Study, who: Identity, keeps_order: bool) -> Exam:
    """Return the exam for the new patient. A move back restores what the files say."""
    for first in corrections.moves(tx, study.id)[:1]:
        if first.identity.key == who.key:
            return first.exam
    exam = study.exam if keeps_order else replace(study.exam, accession="", indication="")
    if who.birth_date is None:
        return replace(exam, age_years=None)
    day = exam.performed_on or studies.received_at(tx, study.id).astimezone().date()
    if who.birth_date > day:
        raise HrgrError(tr("This patient was born after the study's date, {}.").format(day))
    return replace(exam, age_years=age_on(day, who.birth_date))


def _correctable_study(tx: Transaction, study_id: int) -> Study:
    study = studies.get_study(tx, study_id)
    if study.status is Status.REMOVED:
        raise HrgrError(tr("This study has been removed."))
    return study


def _checked_identity(typed: Identity) -> Identity:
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
    if max(map(len, (patient_id, issuer, name))) > MAX_NAME_LENGTH:
        raise HrgrError(
            tr("An ID or a name can have at most {} characters.").format(MAX_NAME_LENGTH)
        )
    return replace(typed, patient_id=patient_id, issuer=issuer, name=name)


def _has_drafted_text(report: Report) -> bool:
    return any(span.origin.source is not Source.USER for span in report.findings.spans)


def _checked_reason(reason: str) -> str:
    if not (reason := tidy_reason(reason)):
        raise HrgrError(tr("A reason is needed, for the record."))
    return reason


def _later_reports(tx: Transaction, study: Study) -> list[str]:
    day = study.exam.performed_on
    others = (each for each in studies.of_patient(tx, study.patient.id) if each.id != study.id)
    days = (each.exam.performed_on for each in others if each.status.has_report)
    return sorted({str(later) for later in days if day and later and later >= day})


def _shares_id(tx: Transaction, study: Study, who: Identity) -> bool:
    namesakes = studies.patients_with_id(tx, who.patient_id, who.issuer) if who.patient_id else []
    others = (each for each in namesakes if each.identity.key != who.key)
    return any(own.id != study.id for each in others for own in studies.of_patient(tx, each.id))


def _demographics(study: Study) -> dict[str, str]:
    who, exam = study.patient.identity, study.exam
    sexes = {"F": tr("Female"), "M": tr("Male"), "O": tr("Other")}
    return {
        tr("Name"): who.name,
        tr("Patient ID"): who.patient_id,
        tr("ID issued by"): who.issuer,
        tr("Born"): str(who.birth_date or ""),
        tr("Sex"): sexes.get(who.sex, ""),
        tr("Age in years"): "" if exam.age_years is None else str(int(exam.age_years)),
        tr("Accession"): exam.accession,
        tr("Indication"): " ".join(exam.indication.split()),
    }


def _is_of_child(exam: Exam) -> bool:
    return exam.age_years is not None and exam.age_years < MIN_AGE
