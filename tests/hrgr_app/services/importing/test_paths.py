import os
import shutil

import pytest
from PIL import Image

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.triage import mark_urgent
from hrgr_app.services.users import choose_user
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.views import View
from hrgr_core.reports.report import Report
from hrgr_db.records import Status
from hrgr_db.studies import ConflictKind
from tests.support.images import cut_short, phantom, write_dicom, write_structured_report

STUDY = {"StudyInstanceUID": "1.2.3"}
INSTANCE = STUDY | {"SOPInstanceUID": "1.2.3.4"}


@pytest.fixture
def disc(tmp_path):
    (tmp_path / "disc").mkdir()
    return tmp_path / "disc"


def picture(path, seed):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray((phantom(seed=seed) // 16).astype("uint8")).save(path)
    return path


def cases(workspace):
    return [open_case(workspace, entry.study.id) for entry in all_studies(workspace)]


def conflicts(workspace):
    return [[conflict.kind for conflict in case.conflicts] for case in cases(workspace)]


def test_a_studys_files_are_copied_and_hung_frontal_first(workspace, disc):
    write_dicom(disc / "a", phantom(seed=1), ViewPosition="LL", **STUDY)
    frontal = write_dicom(disc / "deep" / "b.dcm", **STUDY).read_bytes()
    result = import_paths(workspace, [disc])
    shutil.rmtree(disc)

    (case,) = cases(workspace)
    assert (result.new_studies, result.new_images, result.left_out) == (1, 2, [])
    assert [image.instance.view for image in case.images] == [View.FRONTAL, View.LATERAL]
    assert workspace.image_file(case.images[0]).read_bytes() == frontal


def test_a_workspace_is_private_and_can_be_moved(tmp_path, disc):
    with Workspace(tmp_path / "here") as workspace:
        import_paths(workspace, [write_dicom(disc / "a.dcm")])
        if os.name == "posix":
            inside = [workspace.folder, *workspace.folder.rglob("*")]
            assert [path for path in inside if path.stat().st_mode & 0o077] == []
    (tmp_path / "here").rename(tmp_path / "there")
    with Workspace(tmp_path / "there") as workspace:
        assert workspace.image_file(cases(workspace)[0].images[0]).is_file()


def test_a_copy_that_fails_leaves_neither_file_nor_study(workspace, disc, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    file = write_dicom(disc / "a.dcm")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        import_paths(workspace, [file])
    assert cases(workspace) == []
    assert [path for path in workspace.images.rglob("*") if path.is_file()] == []


def test_unreadable_files_are_named_and_the_rest_imported(workspace, disc):
    write_dicom(disc / "good.dcm", **STUDY)
    cut_short(write_dicom(disc / "cut.dcm", ViewPosition="LL", **STUDY))
    write_structured_report(disc / "report.dcm")
    (disc / "empty.dcm").touch()
    (disc / "README.txt").write_text("Insert the disc.")
    result = import_paths(workspace, [disc, disc / "absent.dcm"])

    causes = {error.path.name: error.cause for error in result.left_out}
    assert set(causes) == {"cut.dcm", "report.dcm", "empty.dcm", "absent.dcm"}
    assert all(causes.values())
    assert [error.path.name for error in result.passed_over] == ["README.txt"]
    (case,) = cases(workspace)
    assert (len(case.images), [i.instance.file_name for i in case.missing]) == (1, ["cut.dcm"])
    assert next(all_studies(workspace)).needs_attention


def test_a_dicomdir_means_its_folder(workspace, shared_data):
    result = import_paths(workspace, [shared_data / "dicom" / "dicomdir" / "DICOMDIR"])
    assert (result.new_images, result.left_out) == (31, [])


def test_the_same_instance_twice_is_one_copy(workspace, disc):
    first = write_dicom(disc / "a.dcm", **INSTANCE)
    other_encoding = write_dicom(disc / "b.dcm", bare=True, **INSTANCE)
    import_paths(workspace, [first])
    result = import_paths(workspace, [first, other_encoding])
    assert (result.duplicates, result.new_images, result.left_out) == (2, 0, [])
    assert len(list(workspace.images.rglob("*.dcm"))) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_readable_file_wins_over_an_unreadable_one_with_its_uid(workspace, disc, order):
    files = [cut_short(write_dicom(disc / "bad", **INSTANCE)), write_dicom(disc / "ok", **INSTANCE)]
    import_paths(workspace, files[::order])
    (case,) = cases(workspace)
    assert (len(case.images), case.missing, case.conflicts) == (1, (), ())


def test_one_instance_uid_on_two_pictures_is_a_conflict(workspace, disc):
    for seed in (1, 2):
        write_dicom(disc / f"{seed}.dcm", phantom(seed=seed), **INSTANCE)
    result = import_paths(workspace, [disc])
    assert result.new_images == 2
    assert "2.dcm" in result.warnings[0]
    assert conflicts(workspace) == [[ConflictKind.INSTANCE_UID]]


@pytest.mark.parametrize(
    ("first", "second", "patients", "conflict"),
    [
        ({}, {"PatientName": "DOE^JANE"}, 1, []),
        ({}, {"PatientID": "P002"}, 2, []),
        ({"IssuerOfPatientID": "A"}, {"IssuerOfPatientID": "B"}, 2, []),
        ({"PatientID": ""}, {"PatientID": ""}, 2, []),
        ({}, {"PatientName": "Roe^Joan"}, 2, [ConflictKind.PATIENT_ID]),
        ({}, {"PatientBirthDate": "19710315"}, 2, [ConflictKind.PATIENT_ID]),
        (STUDY, STUDY | {"PatientID": "P002"}, 2, [ConflictKind.STUDY_UID]),
    ],
)
def test_who_is_one_patient(workspace, disc, first, second, patients, conflict):
    write_dicom(disc / "1.dcm", **first)
    write_dicom(disc / "2.dcm", **second)
    result = import_paths(workspace, [disc])
    assert len({case.study.patient.id for case in cases(workspace)}) == patients
    assert conflicts(workspace) == [conflict, conflict]
    assert [entry.needs_attention for entry in all_studies(workspace)] == [bool(conflict)] * 2
    assert len(result.warnings) == len(conflict)


def test_views_without_a_patient_id_still_share_their_study(workspace, disc):
    for name in "ab":
        write_dicom(disc / name, PatientID="", **STUDY)
    import_paths(workspace, [disc])
    assert [len(case.images) for case in cases(workspace)] == [2]


def test_files_without_any_uid_are_not_pooled(workspace, disc):
    for seed in (1, 2):
        bare = {"StudyInstanceUID": None, "SOPInstanceUID": None, "bare": True}
        write_dicom(disc / str(seed), phantom(seed=seed), **bare)
    import_paths(workspace, [disc])
    assert import_paths(workspace, [disc]).duplicates == 2
    assert [len(case.images) for case in cases(workspace)] == [1, 1]


def test_a_view_after_signing_flags_the_study_and_leaves_the_report(workspace, disc):
    import_paths(workspace, [write_dicom(disc / "a.dcm", **STUDY)])
    report = Report(impression="Normal.")
    sign_report(workspace, cases(workspace)[0].study, report, choose_user(workspace, "Reader One"))
    result = import_paths(workspace, [write_dicom(disc / "b.dcm", phantom(seed=1), **STUDY)])
    (case,) = cases(workspace)
    assert (case.study.has_late_view, case.report) == (True, report)
    assert "arrived after" in result.warnings[0]


@pytest.mark.parametrize(
    ("count", "named", "sizes"), [(2, True, [2]), (2, False, [1, 1]), (6, True, [1] * 6)]
)
def test_only_a_few_pictures_that_the_user_joins_are_one_study(
    workspace, disc, count, named, sizes
):
    files = [picture(disc / f"{seed}.png", seed) for seed in range(count)]
    import_paths(workspace, files if named else [disc], pictures_together=True)
    assert [len(case.images) for case in cases(workspace)] == sizes
    assert len({case.study.patient.id for case in cases(workspace)}) == len(sizes)
    assert import_paths(workspace, files, pictures_together=True).duplicates == count
    assert [len(case.images) for case in cases(workspace)] == sizes


def test_a_broken_picture_is_a_missing_view_until_it_is_mended(workspace, disc):
    files = [picture(disc / "pa.png", 1), cut_short(picture(disc / "side.png", 2))]
    assert len(import_paths(workspace, files, pictures_together=True).left_out) == 1
    assert len(cases(workspace)[0].missing) == 1
    picture(files[1], 2)
    import_paths(workspace, files, pictures_together=True)
    assert [(len(case.images), case.missing) for case in cases(workspace)] == [(2, ())]


def test_a_stopped_import_keeps_what_it_has(workspace, disc):
    for name in "abc":
        write_dicom(disc / name)
    result = import_paths(workspace, [disc], should_stop=lambda: bool(cases(workspace)))
    assert (result.stopped, len(cases(workspace))) == (True, 1)


def collection(folder, seed, rows="1,7,1.png,Clear lungs.\n2,8,2.png;gone.png,\n3,9,,No film.\n"):
    picture(folder / "1.png", seed)
    picture(folder / "2.png", seed + 1)
    (folder / "reports.csv").write_text("study,patient,images,findings\n" + rows)
    return folder / "reports.csv"


def test_a_collections_reports_are_signed_by_nobody(workspace, disc):
    table = collection(disc, seed=1)
    result = import_paths(workspace, [table])
    first, second, third = cases(workspace)
    assert [error.path.name for error in result.left_out] == ["gone.png"]
    assert (first.report.findings.text, first.signature.signer) == ("Clear lungs.", None)
    assert (second.study.status, len(second.missing)) == (Status.UNREAD, 1)
    assert (third.study.status, third.images) == (Status.SIGNED, ())

    again = import_paths(workspace, [table])
    assert (again.new_studies, again.new_reports, again.duplicates) == (0, 0, 2)


def test_a_changed_report_in_a_collection_does_not_replace_the_signed_one(workspace, disc):
    import_paths(workspace, [collection(disc, 1)])
    result = import_paths(workspace, [collection(disc, 1, "1,7,1.png,Effusion.\n")])
    assert cases(workspace)[0].report.findings.text == "Clear lungs."
    assert any("already has another report" in warning for warning in result.warnings)


def test_two_collections_that_number_alike_stay_apart(workspace, disc):
    import_paths(workspace, [collection(disc / "a", seed=1), collection(disc / "b", seed=5)])
    assert len({case.study.patient.id for case in cases(workspace)}) == 6


def test_an_urgent_header_marks_its_study_and_a_duplicate_does_not_mark_it_again(workspace, disc):
    write_dicom(disc / "a.dcm")
    write_dicom(disc / "b.dcm", RequestedProcedurePriority="STAT")
    assert import_paths(workspace, [disc]).first_study == 2
    assert [case.study.is_urgent for case in cases(workspace)] == [False, True]
    mark_urgent(workspace, 2, False)
    import_paths(workspace, [disc])
    assert not cases(workspace)[1].study.is_urgent


def test_a_conflict_is_told_once_for_a_study(workspace, disc):
    write_dicom(disc / "a.dcm")
    for name in "bc":
        write_dicom(disc / f"{name}.dcm", PatientName="Roe^Joan", **STUDY)
    assert len(import_paths(workspace, [disc]).warnings) == 1


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_a_file_without_preamble_or_extension_and_with_a_bad_date_and_uid_opens(workspace, disc):
    write_dicom(disc / "IM1", bare=True, StudyDate="20241399", StudyInstanceUID="not a uid")
    assert import_paths(workspace, [disc]).left_out == []
    (case,) = cases(workspace)
    assert (len(case.images), case.study.exam.performed_on) == (1, None)


def test_a_file_without_pixels_is_a_missing_view(workspace, disc):
    write_dicom(disc / "a.dcm", **STUDY)
    write_dicom(disc / "b.dcm", PixelData=None, **STUDY)
    assert [error.path.name for error in import_paths(workspace, [disc]).left_out] == ["b.dcm"]
    assert [(len(case.images), len(case.missing)) for case in cases(workspace)] == [(1, 1)]


@pytest.mark.skipif(os.name != "posix", reason="links need a privilege on Windows")
def test_linked_folders_are_followed_once(workspace, disc, tmp_path):
    write_dicom(tmp_path / "elsewhere" / "a.dcm")
    (disc / "link").symlink_to(tmp_path / "elsewhere")
    (disc / "circle").symlink_to(disc)
    (disc / "workspace").symlink_to(workspace.folder)
    result = import_paths(workspace, [disc])
    assert (result.new_images, result.duplicates, result.passed_over) == (1, 0, [])


def test_importing_a_file_again_mends_its_damaged_copy(workspace, disc):
    file = write_dicom(disc / "a.dcm")
    import_paths(workspace, [file])
    copy = cut_short(workspace.image_file(cases(workspace)[0].images[0]))
    assert import_paths(workspace, [file]).duplicates == 1
    assert copy.read_bytes() == file.read_bytes()
