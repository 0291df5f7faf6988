import shutil
from datetime import UTC, datetime

import pytest
from PIL import Image

from hrgr_app.services.export.release import DisplayedReport, IdentityConflictError, assemble_report
from hrgr_app.services.export.reports import save_export
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.interop.outgoing_report import DraftExportError, ResultStatus, report_captions
from hrgr_core.nlp.languages import all_languages
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Communication, Report
from tests.support.exporting import AWKWARD, CHINESE, Clinic
from tests.support.images import phantom

FOR_MACHINES = ["sr", "hl7", "fhir", "gsps"]


def text_of(clinic, study, **options):
    return clinic.content(study, "text", **options).decode()


@pytest.mark.both_databases
def test_text_has_the_patient_every_section_the_signer_and_the_addenda_in_order(clinic):
    told = Communication("Dr Ward", datetime(2024, 6, 1, 12, tzinfo=UTC))
    study = clinic.sign(clinic.add(), indication="Cough", technique="PA view.", told=told)
    clinic.amend(study, "It is on the right.")
    text = text_of(clinic, study)
    expected = [
        *("Doe, Jane", "P001", "1970-03-15", "ACC77", "version 2", "Cough", "PA view."),
        *(f"FINDINGS:\n{AWKWARD}", "IMPRESSION:\nNodule.", "Told Dr Ward at 2024-06-0"),
        *("Signed by Ann Reader", "ADDENDUM:\nIt is on the right.", "Signed by Bo Second"),
    ]
    places = [text.index(each) for each in expected]
    assert places == sorted(places)
    assert "DRAFT" not in text


def test_headings_follow_the_language_of_the_report(clinic):
    chinese = clinic.sign(clinic.add(), CHINESE, "右肺结节。")
    english = clinic.sign(
        clinic.add(StudyInstanceUID="1.2.9"), "Discussed with Dr 王. Clear lungs."
    )
    assert f"影像所见：\n{CHINESE}" in text_of(clinic, chinese)
    assert "FINDINGS:" in text_of(clinic, english)


def test_every_language_has_every_word():
    assert all(
        report_captions(each.code).keys() == report_captions("en").keys()
        for each in all_languages()
    )


def test_a_draft_is_marked_at_both_ends_and_goes_to_no_other_system(clinic):
    study = clinic.write(clinic.add())
    lines = text_of(clinic, study).splitlines()
    assert lines[0] == lines[-1] == "DRAFT: NOT SIGNED. NOT FOR CLINICAL USE."
    assert not any("Signed by" in line for line in lines)
    for kind in FOR_MACHINES:
        with pytest.raises(DraftExportError):
            clinic.export(study, kind)


def test_a_preliminary_report_is_a_draft_again_once_it_is_edited(clinic):
    study = clinic.mark_preliminary(clinic.add())
    assert text_of(clinic, study).startswith("PRELIMINARY REPORT")
    clinic.write(study, "Something that nobody has checked.")
    assert text_of(clinic, study).startswith("DRAFT")
    with pytest.raises(DraftExportError):
        clinic.export(study, "hl7")


def test_a_study_without_a_report_exports_nothing(clinic):
    with pytest.raises(HrgrError, match="no report"):
        clinic.export(clinic.add(), "text")


def test_what_is_on_screen_is_exported_unless_the_report_was_signed_meanwhile(clinic):
    study = clinic.write(clinic.add(), "Stored.")
    shown = DisplayedReport(Report(findings=SourcedText.typed("On screen.")), version=0)
    assert "On screen." in text_of(clinic, study, shown=shown)
    clinic.sign(study)
    with pytest.raises(HrgrError, match="changed in another window"):
        clinic.export(study, "text", shown=shown)


@pytest.mark.both_databases
def test_a_version_is_the_same_bytes_every_time_even_after_an_addendum(clinic):
    study = clinic.sign(clinic.add())
    first = {kind: clinic.content(study, kind) for kind in ("sr", "hl7", "fhir")}
    clinic.amend(study, "More.")
    assert {kind: clinic.content(study, kind, version=1) for kind in first} == first
    for version in (0, 3):
        with pytest.raises(HrgrError, match="no version"):
            clinic.export(study, "sr", version=version)


def test_identifiers_differ_between_studies_versions_workspaces_and_copies(clinic, tmp_path):
    study, other = clinic.add(), clinic.sign(clinic.add(StudyInstanceUID="1.2.9"))
    reports = [
        assemble_report(clinic.workspace, each) for each in (clinic.mark_preliminary(study), other)
    ]
    reports.append(assemble_report(clinic.workspace, clinic.sign(study)))
    clinic.workspace.close()
    shutil.copytree(clinic.workspace.folder, tmp_path / "restored")
    with Workspace(tmp_path / "restored") as restored, Workspace(tmp_path / "other") as elsewhere:
        assert assemble_report(restored, study).identifier == reports[-1].identifier
        for workspace in (clinic.workspace, restored):
            Clinic(workspace, tmp_path).amend(study, "More.")
            reports.append(assemble_report(workspace, study))
        second = Clinic(elsewhere, tmp_path)
        reports.append(assemble_report(elsewhere, second.sign(second.take_in(tmp_path / "1.dcm"))))
    assert len({each.identifier for each in reports}) == len({r.uid("SR") for r in reports}) == 6


@pytest.mark.parametrize("other", [{"StudyInstanceUID": "1.2.9"}, {"PatientID": "P002"}])
def test_an_identity_conflict_is_printed_and_stops_other_formats_until_checked(clinic, other):
    study = clinic.sign(clinic.add())
    clinic.add(PatientName="Roe^Richard", **other)
    text = text_of(clinic, study)
    assert "Check the patient's identity" in text
    assert "Roe" not in text
    for kind in FOR_MACHINES:
        with pytest.raises(IdentityConflictError):
            clinic.export(study, kind)
    assert clinic.dataset(study, identity_checked=True).PatientName == "Doe^Jane"


def test_two_pictures_under_one_uid_are_not_referred_to(clinic):
    study = clinic.add(SOPInstanceUID="1.2.5")
    clinic.add(SOPInstanceUID="1.2.5")
    report = clinic.export(clinic.sign(study), "sr").report
    assert (report.status, report.study.images) == (ResultStatus.FINAL, ())


def test_a_view_that_came_after_signing_is_mentioned_and_not_claimed_as_read(clinic):
    study = clinic.sign(clinic.add(SOPInstanceUID="1.2.5", ViewPosition="LL"))
    clinic.add(SOPInstanceUID="1.2.6")
    assert "An image was added" in text_of(clinic, study)
    assert [each.sop_uid for each in clinic.export(study, "sr").report.study.images] == ["1.2.5"]


def test_a_collections_report_has_no_signer_and_does_not_tell_its_path(clinic, tmp_path):
    Image.fromarray(phantom()).save(tmp_path / "a.png")
    (tmp_path / "private.csv").write_text("study,patient,images,findings\n1,7,a.png,Clear lungs.\n")
    study = clinic.take_in(tmp_path / "private.csv")
    assert "Signed in another system" in text_of(clinic, study)
    assert not any(b"private" in clinic.content(study, kind) for kind in ("sr", "hl7", "fhir"))
    sr = clinic.dataset(study)
    assert (sr.PatientID, sr.VerificationFlag, sr.PreliminaryFlag) == ("7", "UNVERIFIED", "FINAL")
    assert sr.IssuerOfPatientID.startswith("HRGR-")


def test_a_failed_save_leaves_what_was_there(clinic, tmp_path, monkeypatch):
    exported, out = clinic.export(clinic.sign(clinic.add()), "text"), tmp_path / "out"
    out.mkdir()
    (out / "report.txt").write_text("earlier")
    for path in (out, out / "missing" / "report.txt", clinic.workspace.folder / "hrgr.sqlite"):
        with pytest.raises(FileError) as refusal:
            save_export(clinic.workspace, exported, path)
        assert refusal.value.path == path

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(FileError, match="cannot be written"):
        save_export(clinic.workspace, exported, out / "report.txt")
    assert [each.read_text() for each in out.iterdir()] == ["earlier"]
