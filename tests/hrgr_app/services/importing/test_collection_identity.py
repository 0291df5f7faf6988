"""A collection's report is stored only on the patient whom its row names."""

import pytest
from PIL import Image

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies
from tests.support.corrections import move, remove
from tests.support.images import phantom
from tests.support.pacs import film


@pytest.fixture
def take_in(workspace, tmp_path):
    for seed, name in enumerate("ab"):
        Image.fromarray(phantom(seed=seed)).save(tmp_path / f"{name}.png")

    def take(*rows, **options):
        table = tmp_path / "site.csv"
        table.write_text("\n".join(["study,patient,images,findings", *rows]), encoding="utf-8")
        return import_paths(workspace, [table], **options)

    return take


def causes(result):
    return " ".join(error.cause for error in result.left_out)


@pytest.mark.both_databases
@pytest.mark.parametrize(("correct", "cause"), [(move, "was moved"), (remove, "was removed")])
@pytest.mark.parametrize("row", ["S1,P1,a.png,Effusion.", "S1,P1,a.png;b.png,"])
def test_a_row_adds_nothing_to_a_study_that_has_left_its_patient(
    workspace, take_in, correct, cause, row
):
    correct(workspace, study := take_in("S1,P1,a.png,").first_study)
    assert take_in("S1,P1,a.png,").left_out == []
    result = take_in(row, "S2,P2,b.png,Clear.")
    assert f"study S1 was not imported, because it {cause}" in causes(result)
    case = open_case(workspace, study)
    assert (case.signature, len(case.images), result.new_reports) == (None, 1, 1)


def test_a_row_that_names_the_new_patient_is_stored_on_the_moved_study(workspace, take_in):
    move(workspace, study := take_in("S1,P1,a.png,").first_study)
    result = take_in("S1,R900,a.png,Effusion.")
    assert (result.left_out, result.new_studies) == ([], 0)
    assert open_case(workspace, study).report.findings.text == "Effusion."


def test_a_row_whose_patient_has_changed_makes_no_second_study_of_its_images(workspace, take_in):
    take_in("S1,P1,a.png,")
    assert "under another patient" in causes(take_in("S1,P2,a.png,Effusion."))
    assert [each.study.status for each in all_studies(workspace)] == ["unread"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A1,P002,1-1.dcm,Clear.", "the patient P002, and 1-1.dcm has the patient ID P001"),
        ("A2,P001,1-1.dcm,Clear.", "the study A2, and 1-1.dcm has the accession number A1"),
    ],
)
def test_files_with_other_ids_are_refused_unless_the_ids_are_pseudonyms(
    workspace, take_in, tmp_path, row, cause
):
    film(tmp_path, AccessionNumber="A1")
    refused = take_in(row)
    assert (cause in causes(refused), refused.may_have_pseudonyms) == (True, True)
    assert (list(all_studies(workspace)), list(workspace.images.rglob("*.dcm"))) == ([], [])
    assert take_in(row, has_pseudonyms=True).new_reports == 1


def test_one_wrong_row_among_right_ones_is_no_sign_of_pseudonyms(take_in, tmp_path):
    film(tmp_path, 1, PatientID="0012", AccessionNumber="0007")
    film(tmp_path, 2, AccessionNumber="A2")
    film(tmp_path, 3, PatientID="")
    film(tmp_path, 4)
    rows = ("7,12,1-1.dcm,A.", "1.2.2,P001,2-1.dcm,B.", "S3,P3,3-1.dcm,C.", "S4,P4,4-1.dcm,D.")
    result = take_in(*rows)
    assert (result.new_reports, len(result.left_out), result.may_have_pseudonyms) == (3, 1, False)


@pytest.mark.parametrize("other", [{"PatientID": "P002"}, {"PatientBirthDate": "19510203"}])
def test_two_peoples_files_are_never_one_row(take_in, tmp_path, other):
    film(tmp_path), film(tmp_path, view=2, **other)
    result = take_in("S1,X,1-1.dcm;1-2.dcm,Clear.", has_pseudonyms=True)
    assert ("name different patients" in causes(result), result.new_studies) == (True, 0)


def test_a_row_does_not_take_a_moved_dicom_study_back_to_its_former_patient(
    workspace, take_in, tmp_path
):
    move(workspace, import_paths(workspace, [film(tmp_path)]).first_study)
    result = take_in("S1,P001,1-1.dcm,Effusion.")
    assert ("was moved to another patient" in causes(result), result.new_studies) == (True, 0)
