import io
from dataclasses import replace

import pydicom
import pytest
from PIL import Image
from pydicom import uid

from hrgr_app.services.settings import store_settings
from hrgr_core.interop.dicom.structured_report import parse_structured_report, structured_report
from tests.support.exporting import AWKWARD, CHINESE, output_of
from tests.support.images import phantom


def dumped(clinic, study):
    """By dsrdump, which must have no complaint but that it cannot check UTF-8."""
    dump = output_of("dsrdump", "+Pl", "+Pc", "+Pt", clinic.file(clinic.content(study, "sr")))
    assert [n for n in dump.splitlines() if n[:2] in ("W:", "E:") and "ISO_IR 192" not in n] == []
    return dump


def test_it_is_in_the_original_study_in_utf8_and_reads_back_the_same(clinic):
    study = clinic.add(
        SpecificCharacterSet="ISO_IR 100",
        PatientName="Müller^Jörg^^Dr",
        IssuerOfPatientID="North",
        SOPInstanceUID="1.2.5",
    )
    clinic.sign(study, by="张三", indication="Cough")
    sr = clinic.dataset(study)
    assert (sr.SOPClassUID, sr.SpecificCharacterSet) == (uid.BasicTextSRStorage, "ISO_IR 192")
    assert (sr.StudyInstanceUID, sr.AccessionNumber, sr.StudyID) == ("1.2.3.1", "ACC77", "7")
    assert (sr.PatientName, sr.PatientID, sr.IssuerOfPatientID) == (
        "Müller^Jörg^^Dr",
        "P001",
        "North",
    )
    (series,) = sr.CurrentRequestedProcedureEvidenceSequence[0].ReferencedSeriesSequence
    assert series.ReferencedSOPSequence[0].ReferencedSOPInstanceUID == "1.2.5"
    read = parse_structured_report(pydicom.dcmread(io.BytesIO(clinic.content(study, "sr"))))
    assert (read.section("findings"), read.section("impression")) == (AWKWARD, "Nodule.")
    assert read.authors == ("张三",)
    assert read.written_at == clinic.case(study).signature.signed_at.replace(microsecond=0)
    dump = dumped(clinic, study)
    for expected in ("TID 2000", "≥ 5 mm", "张三", ": VERIFIED", ": FINAL", "(59776-5,LN,"):
        assert expected in dump


def test_an_addendum_is_a_new_version_with_the_original_text_and_its_predecessor(clinic):
    study = clinic.sign(clinic.add())
    first = clinic.dataset(study)
    clinic.amend(study, "It is on the right.")
    second = clinic.dataset(study)
    assert second.SOPInstanceUID != first.SOPInstanceUID
    assert (second.SeriesInstanceUID, second.InstanceNumber) == (first.SeriesInstanceUID, 2)
    read = parse_structured_report(second)
    assert read.predecessors == (first.SOPInstanceUID,)
    assert (read.section("findings"), read.section("addendum")) == (AWKWARD, "It is on the right.")
    assert read.authors == ("Ann Reader", "Bo Second")
    assert "Predecessor Docs    : 1" in dumped(clinic, study)


def test_a_preliminary_report_is_neither_final_nor_verified(clinic):
    sr = clinic.dataset(clinic.mark_preliminary(clinic.add()))
    flags = sr.PreliminaryFlag, sr.CompletionFlag, sr.VerificationFlag
    assert flags == ("PRELIMINARY", "PARTIAL", "UNVERIFIED")
    assert "VerifyingObserverSequence" not in sr


@pytest.mark.parametrize(
    "attributes",
    [
        {"SpecificCharacterSet": "GB18030", "PatientName": "=测试^甲"},
        {"SpecificCharacterSet": ["", "ISO 2022 IR 87"], "PatientName": "Yamada^Tarou=山田^太郎"},
        {"PatientName": "测试^甲".encode("gbk")},
    ],
)
def test_an_ideographic_name_keeps_its_groups(clinic, attributes):
    store_settings(clinic.workspace, None, {"fallback_encoding": "gbk"})
    study = clinic.sign(clinic.add(**attributes), CHINESE, "右肺结节。")
    name = attributes["PatientName"]
    assert clinic.dataset(study).PatientName == (name if isinstance(name, str) else "测试^甲")
    assert f'"影像所见")="{CHINESE}"' in dumped(clinic, study)


def test_missing_and_invalid_header_values_make_a_valid_report(clinic):
    study = clinic.add(
        **dict.fromkeys(("PatientName", "PatientID", "PatientSex", "StudyTime")),
        PatientBirthDate="19701345",
        StudyDate="unknown",
        StudyInstanceUID="not a uid",
        AccessionNumber="0123456789abcdef0",
        StudyID="much too long for a study id",
        StudyDescription="胸" * 64,
        SpecificCharacterSet="ISO_IR 192",
        TimezoneOffsetFromUTC="CET",
    )
    clinic.sign(study, "Tab\tand\x1b[0m escape\u2028next.", by="A^B=C\\D " + "é" * 50)
    sr = clinic.dataset(study)
    assert sr.StudyInstanceUID.is_valid
    assert (sr.PatientBirthDate, sr.StudyDate, sr.AccessionNumber) == ("", "", "")
    assert parse_structured_report(sr).section("findings") == "Tab and [0m escape\nnext."
    assert "A B C/D" in dumped(clinic, study)


def test_times_are_in_the_zone_that_the_images_name(clinic):
    study = clinic.sign(clinic.add(TimezoneOffsetFromUTC="-0930"))
    sr = clinic.dataset(study)
    del sr.VerifyingObserverSequence
    assert parse_structured_report(sr).written_at == clinic.case(study).signature.signed_at.replace(
        microsecond=0
    )


def test_pictures_get_a_study_and_a_patient_of_their_own(clinic, tmp_path):
    reports = []
    for seed in (1, 2):
        Image.fromarray(phantom(seed=seed)).save(tmp_path / "chest.png")
        study = clinic.mark_preliminary(clinic.take_in(tmp_path / "chest.png"))
        reports += [clinic.dataset(study), clinic.dataset(clinic.sign(study))]
    assert len({each.StudyInstanceUID for each in reports}) == 2
    assert len({each.PatientID for each in reports}) == 2


def test_the_report_goes_out_when_its_image_is_lost(clinic):
    study = clinic.sign(
        clinic.add(SpecificCharacterSet="ISO_IR 192", PatientName="Wang^Dong=王^东")
    )
    clinic.workspace.image_file(clinic.case(study).images[0]).unlink()
    sr = clinic.dataset(study)
    assert (sr.StudyInstanceUID, sr.PatientName) == ("1.2.3.1", "Wang^Dong=王东")


def test_the_root_contains_only_headings_even_with_a_warning(clinic):
    report = clinic.export(clinic.sign(clinic.add()), "sr").report
    sr = structured_report(replace(report, was_moved_after_signing=True))
    contained = [each for each in sr.ContentSequence if each.RelationshipType == "CONTAINS"]
    assert {each.ValueType for each in contained} == {"CONTAINER"}
    assert "filed under another identity" in parse_structured_report(sr).sections[0].text
