import io
from dataclasses import replace
from datetime import UTC, date, datetime

import pydicom
import pytest

from hrgr_app.services import reading
from hrgr_app.services.corrections import find_patients, move_study, plan_move
from hrgr_app.services.export.release import DisplayedReport, IdentityConflictError
from hrgr_app.services.export.research import export_collection
from hrgr_app.services.history import HistoryEventKind, report_history
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.redecoding import redecode_names
from hrgr_app.services.leases import acquire_lease, new_holder
from hrgr_app.services.priors import priors_of
from hrgr_app.services.triage import rate_study
from hrgr_app.services.worklist import all_studies, worklist_page
from hrgr_core.drafts import WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.interop.outgoing_report import DraftExportError
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Communication, Report
from hrgr_db import training_examples
from hrgr_db.errors import StaleReportError
from hrgr_db.records import Identity, Status
from hrgr_db.studies import ConflictKind
from hrgr_db.worklist import WorklistQuery
from tests.support.accounts import reader_named
from tests.support.corrections import CHILD, RIGHT, audit_actions, move, trail_problems
from tests.support.drafts import a_draft
from tests.support.exporting import Clinic
from tests.support.pacs import film

WRONG = {
    "SpecificCharacterSet": "ISO_IR 192",
    "PatientName": "Wröngname^Walter",
    "PatientID": "W555X",
    "PatientBirthDate": "19410203",
    "PatientSex": "M",
    "AccessionNumber": "ACCW77",
    "ReferringPhysicianName": "Referrer^Wrong",
    "ReasonForStudy": "Lymphoma",
    "StudyInstanceUID": "1.2.77777",
}
TRACES = ("ngname", "W555X", "19410203", "1941-02-03", "ACCW77", "Referrer", "Lymphoma", "77777")


@pytest.fixture
def clinic(workspace, tmp_path):
    return Clinic(workspace, tmp_path)


@pytest.fixture
def study(clinic):
    return clinic.add(**WRONG)


def found(workspace, search):
    page = worklist_page(workspace, WorklistQuery(search), 0, 10)
    return [entry.study.id for entry in page.entries]


@pytest.mark.both_databases
def test_the_study_takes_the_new_identity_and_leaves_the_old_order(clinic, workspace, study):
    before = clinic.case(study)
    file = workspace.image_file(before.images[0])
    content = file.read_bytes()
    move(workspace, study)
    now = clinic.case(study).study
    assert (now.patient.identity, now.is_moved, now.status) == (RIGHT, True, Status.UNREAD)
    assert (now.exam.accession, now.exam.indication, int(now.exam.age_years)) == ("", "", 44)
    assert (found(workspace, "rita"), found(workspace, "walter")) == ([study], [])
    assert [each.identity for each in find_patients(workspace, "RIGHT, r900")] == [RIGHT]
    assert file.read_bytes() == content
    assert redecode_names(workspace) == 0

    move(workspace, study, before.study.patient.identity)
    back = clinic.case(study).study
    assert (back.exam, back.is_moved) == (before.study.exam, False)
    assert audit_actions(workspace, study) == ["imported", "moved", "moved"]
    assert trail_problems(workspace) == ()


def test_mending_a_name_can_keep_the_order_and_leaves_no_conflict(clinic, workspace, study):
    mended = replace(clinic.case(study).study.patient.identity, name="Rightname, Walter")
    assert "also in use" not in move(workspace, study, mended, keeps_order=True)
    case = clinic.case(study)
    assert (case.study.exam.accession, case.study.exam.indication) == ("ACCW77", "Lymphoma")
    assert case.conflicts == ()


def test_priors_follow_the_patient(clinic, workspace, study):
    later = WRONG | {"StudyInstanceUID": "1.2.8", "StudyDate": "20250101"}
    of_wrong = clinic.sign(clinic.add(**later))
    of_right = clinic.add(**later | {"StudyInstanceUID": "1.2.9", "PatientID": "R900"})
    said = move(workspace, study, clinic.case(of_right).study.patient)
    assert "may compare with this study: 2025-01-01" in said
    assert priors_of(workspace, of_wrong) == []
    assert [prior.study.id for prior in priors_of(workspace, of_right)] == [study]


@pytest.mark.both_databases
def test_unsigned_findings_stay_and_what_concerned_the_other_patient_goes(clinic, workspace, study):
    told = Communication("Dr Wrong", datetime(2026, 1, 1, tzinfo=UTC))
    clinic.mark_preliminary(study, "A nodule.", indication="Lymphoma", comparison="2020", told=told)
    stale = clinic.case(study)
    assert "no longer preliminary" in move(workspace, study)
    case = clinic.case(study)
    assert case.report == Report(findings=SourcedText.typed("A nodule."), impression="Nodule.")
    assert (case.study.status, case.study.has_late_view) == (Status.IN_PROGRESS, False)
    kept = report_history(workspace, study)[-1]
    assert (kept.kind, kept.parts["comparison"]) == (HistoryEventKind.MOVED, "2020")
    with pytest.raises(DraftExportError):
        clinic.export(study, "hl7")
    with pytest.raises(StaleReportError, match="moved to another patient"):
        reading.sign_report(workspace, stale.study, stale.report, reader_named(workspace, "A"))
    with pytest.raises(HrgrError, match="moved to another patient"):
        clinic.export(
            study, "text", shown=DisplayedReport(stale.report, 0, stale.study.patient.identity)
        )


def test_a_child_gets_no_adults_draft_rating_or_place_in_training(clinic, workspace, study):
    asked = clinic.case(study)
    stored = reading.record_draft(workspace, asked, a_draft())
    drafted = Report(findings=SourcedText.from_draft(stored.draft), draft_id=stored.id)
    reading.save_report(workspace, asked.study, drafted, None)
    assert "unread again" in move(workspace, study, CHILD)
    reading.record_draft(workspace, asked, a_draft())  # It was on its way.
    case = clinic.case(study)
    assert (case.study.status, case.report, case.offer) == (Status.UNREAD, Report(), None)
    assert report_history(workspace, study)[-2].parts["findings"] == drafted.findings.text

    draft = reading.record_draft(workspace, case, a_draft()).draft
    assert draft.declined
    assert [each.kind for each in draft.warnings] == [WarningKind.CHILD]
    rate_study(workspace, case, a_draft())
    assert next(all_studies(workspace)).abnormality is None
    clinic.sign(study)
    with workspace.db.read() as tx:
        assert training_examples.list_examples(tx) == []


def test_typed_findings_take_no_adults_draft_along_to_a_child(clinic, workspace, study):
    stored = reading.record_draft(workspace, clinic.case(study), a_draft())
    move(workspace, clinic.write(study, "A nodule.", draft_id=stored.id), CHILD)
    case = clinic.case(study)
    assert (case.report.findings.text, case.draft) == ("A nodule.", None)


@pytest.mark.parametrize("is_signed_first", [True, False])
def test_no_export_holds_anything_of_the_former_patient(clinic, workspace, study, is_signed_first):
    clinic.annotate(study)
    if is_signed_first:
        before = clinic.dataset(clinic.sign(study, "Clear."))
        assert "exported, printed or copied: 1" in move(workspace, study)
        with pytest.raises(IdentityConflictError, match="moved to another patient"):
            clinic.export(study, "hl7")
    else:
        move(workspace, study)
        clinic.sign(study, "Clear.")
    assert (clinic.case(study).signed_under is not None) == is_signed_first
    for kind in ("text", "sr", "hl7", "fhir"):
        content = clinic.content(study, kind, identity_checked=is_signed_first).decode("latin-1")
        assert "R900" in content
        assert not [trace for trace in TRACES if trace in content]
        assert ("filed under another identity" in content) == is_signed_first
    after = clinic.dataset(study, identity_checked=True)
    assert "CurrentRequestedProcedureEvidenceSequence" not in after
    assert not is_signed_first or after.SOPInstanceUID != before.SOPInstanceUID
    assert clinic.export(study, "gsps", identity_checked=True).contents == ()
    assert "ngname" not in repr(clinic.export(study, "pdf", lambda pages: b"").report)


def test_only_what_was_signed_under_another_identity_says_so(clinic, workspace, study):
    own = clinic.case(clinic.sign(study)).study.patient.identity
    move(workspace, study)
    move(workspace, study, own)
    assert clinic.case(study).signed_under is None
    move(workspace, study)
    clinic.amend(study, "Written for the other.")
    move(workspace, study, own)
    assert clinic.case(study).signed_under == RIGHT


def test_a_research_copy_has_the_right_age_and_sex_and_neither_name(clinic, workspace, study):
    signed_as_anothers = clinic.sign(clinic.add(StudyInstanceUID="1.2.5"))
    for each in (study, signed_as_anothers):
        move(workspace, each)
    clinic.sign(study, "Rita Right, filed as Walter Wröngname W555X. Clear.")
    result = export_collection(workspace, out := clinic.folder / "research")
    assert (result.studies, "another identity" in result.left_out[0]) == (1, True)
    everything = b"".join(file.read_bytes() for file in out.rglob("*.*")).decode("latin-1")
    assert not [trace for trace in (*TRACES, "Rita", "R900") if trace in everything]
    copy = pydicom.dcmread(io.BytesIO(next(out.rglob("*.dcm")).read_bytes()))
    assert (copy.PatientSex, copy.PatientAge) == ("F", "044Y")


@pytest.mark.both_databases
def test_its_own_files_stay_with_it_and_a_new_view_goes_by_its_header(clinic, workspace, tmp_path):
    study = clinic.take_in(first := film(tmp_path))
    move(workspace, study)
    again = import_paths(workspace, [first])
    assert (again.new_studies, again.duplicates, list(again.studies)) == (0, 1, [study])
    assert "moved to another patient" in again.warnings[0]

    late = import_paths(workspace, [first, film(tmp_path, view=2)])
    other = clinic.case(list(late.studies)[-1])
    assert (other.study.patient.identity.name, len(other.images)) == ("Doe, Jane", 1)
    assert [each.kind for each in other.conflicts] == [ConflictKind.STUDY_UID]

    mended = {"PatientID": "R900", "PatientName": "Right^Rita", "PatientBirthDate": "19800506"}
    resent = import_paths(workspace, [film(tmp_path, view=view, **mended) for view in (1, 3)])
    assert (resent.duplicates, list(resent.studies)) == (1, [study])
    assert len(clinic.case(study).images) == 2


def test_a_view_after_the_signature_of_a_moved_study_is_still_late(clinic, workspace, tmp_path):
    study = clinic.take_in(film(tmp_path))
    move(workspace, clinic.write(study))
    own = clinic.case(study).corrections[0].identity
    move(workspace, study, own)
    clinic.sign(study)
    clinic.take_in(film(tmp_path, view=2))
    assert len(clinic.export(study, "sr").report.study.images) == 1


def test_a_study_that_is_open_elsewhere_or_has_changed_is_not_moved(clinic, workspace, study):
    plan, holder = plan_move(workspace, study, RIGHT), replace(new_holder(), reader="Bo")
    acquire_lease(workspace, study, holder)
    with pytest.raises(HrgrError, match=r"open at .*, Bo"):
        move_study(workspace, plan, "Wrong patient")
    with pytest.raises(HrgrError, match="reason is needed"):
        move_study(workspace, plan, " \n", holder.token)
    clinic.sign(study)
    with pytest.raises(HrgrError, match="changed in the meantime"):
        move_study(workspace, plan, "Wrong patient")
    assert (find_patients(workspace, "rita"), "moved" in audit_actions(workspace)) == ([], False)


def test_an_identity_that_cannot_be_right_is_refused(clinic, workspace, study):
    own = clinic.case(study).study.patient.identity
    refusals = {
        "needs an ID or a name": Identity(" "),
        "this patient already": replace(own, name=own.name.upper()),
        "born after": replace(RIGHT, birth_date=date(2024, 6, 2)),
        "Family, Given": replace(RIGHT, name="Right^Rita"),
        "backslash": replace(RIGHT, patient_id="A\\B"),
        "at most 64": replace(RIGHT, name="x" * 65),
        "F, M or O": replace(RIGHT, sex="female"),
    }
    for message, who in refusals.items():
        with pytest.raises(HrgrError, match=message):
            plan_move(workspace, study, who)
