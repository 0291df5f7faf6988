from dataclasses import replace

import pytest

from hrgr_app.services.annotations import annotations_of, save_annotation
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.priors import priors_of
from hrgr_app.services.reading import open_case, save_report, sign_report
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.reports.report import Report
from hrgr_db.annotations import AnnotationRefusedError
from tests.support.accounts import reader_named
from tests.support.images import write_dicom


@pytest.fixture
def add(workspace, tmp_path):
    def add_study(day, **attributes):
        file = write_dicom(tmp_path / "view.dcm", StudyDate=day, **attributes)
        return import_paths(workspace, [file]).first_study

    return add_study


def earlier(workspace, study_id):
    return [prior.study.id for prior in priors_of(workspace, study_id)]


def sign(workspace, study_id, impression="Clear."):
    signer = reader_named(workspace, "Signer")
    sign_report(
        workspace, open_case(workspace, study_id).study, Report(impression=impression), signer
    )


def a_line(workspace, study_id):
    image = open_case(workspace, study_id).images[0]
    return Annotation(image.id, AnnotationKind.LENGTH, ((1.25, 2), (30, 40.5)), "<b>结节'")


def test_priors_are_the_earlier_ones_newest_first(workspace, add):
    last_year, current, oldest = add("20230101"), add("20240601"), add("20100101")
    that_morning = add("20240601", StudyTime="060000")
    undated = add(None)
    add("20240601", StudyTime=None)
    add("20240601", StudyTime="230000")
    add("20200101", PatientID="P002")
    assert earlier(workspace, current) == [that_morning, last_year, oldest]
    assert earlier(workspace, undated) == []


@pytest.mark.parametrize("other", [{"PatientName": "Roe^Jane"}, {"PatientBirthDate": "19800101"}])
def test_one_id_on_two_people_shares_no_priors(workspace, add, other):
    add("20200101", **other)
    own = add("20210101")
    assert earlier(workspace, add("20240601")) == [own]


def test_patients_without_an_id_have_no_priors(workspace, add):
    add("20200101", PatientID=None)
    assert earlier(workspace, add("20240601", PatientID=None)) == []


def test_a_study_that_is_also_filed_under_someone_else_is_no_prior_and_has_none(workspace, add):
    oldest, disputed = add("20190101"), add("20200101", StudyInstanceUID="1.2.3")
    add("20200101", StudyInstanceUID="1.2.3", PatientID="P002")
    assert earlier(workspace, add("20240601")) == [oldest]
    assert earlier(workspace, disputed) == []


def test_only_a_signed_report_is_passed_on(workspace, add):
    signed, unsigned = add("20200101"), add("20210101")
    sign(workspace, signed, "Old effusion.")
    save_report(workspace, open_case(workspace, unsigned).study, Report(impression="Maybe"), None)
    newer, older = priors_of(workspace, add("20240601"))
    assert (newer.report, older.report.impression) == (None, "Old effusion.")


def test_an_annotation_keeps_its_author_through_a_deletion_and_anothers_change(workspace, add):
    study = add("20240601")
    line = a_line(workspace, study)
    first = save_annotation(workspace, study, line, reader_named(workspace, "One"))
    other = reader_named(workspace, "Two")
    save_annotation(workspace, study, line, other, is_deleted=True)
    assert annotations_of(workspace, study) == []
    save_annotation(workspace, study, line, other)
    (stored,) = annotations_of(workspace, study)
    assert (stored.annotation, stored.author, stored.editor) == (line, "One", "Two")
    assert stored.made_at == first.made_at <= stored.changed_at


def test_an_annotation_cannot_reach_another_patients_image(workspace, add):
    one, other = add("20240601"), add("20240601", PatientID="P002")
    line = a_line(workspace, one)
    save_annotation(workspace, one, line, None)
    for stray in (line, replace(a_line(workspace, other), uid=line.uid)):
        with pytest.raises(AnnotationRefusedError, match="not on an image of this study"):
            save_annotation(workspace, other, stray, None)
    assert annotations_of(workspace, other) == []


def test_signing_fixes_the_annotations(workspace, add):
    study = add("20240601")
    line = a_line(workspace, study)
    save_annotation(workspace, study, line, None)
    sign(workspace, study)
    for each, is_deleted in ((line, True), (a_line(workspace, study), False)):
        with pytest.raises(AnnotationRefusedError, match="signed"):
            save_annotation(workspace, study, each, None, is_deleted=is_deleted)
    assert [stored.annotation for stored in annotations_of(workspace, study)] == [line]
