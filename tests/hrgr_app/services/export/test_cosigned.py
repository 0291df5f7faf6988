import re

import pytest

from hrgr_app.services import reading
from hrgr_app.services.export.research import export_collection
from hrgr_app.ui.export.pdf import write_pdf
from hrgr_core.interop.dicom.structured_report import parse_structured_report
from hrgr_core.reports.report import Report
from hrgr_db.cosignatures import Feedback
from hrgr_db.records import Grade
from tests.hrgr_app.services.export.test_hl7_and_fhir import fhir, hl7
from tests.hrgr_app.services.export.test_structured_report import dumped
from tests.support.accounts import reader_named
from tests.support.exporting import CHINESE, pdf_pages

ATTESTATION = "I have personally reviewed the images"


def preliminary(clinic, findings="The lungs are clear.", resident="Rita Young"):
    reader_named(clinic.workspace, resident, "resident")
    return clinic.sign(clinic.add(), findings, "", by=resident)


def cosign(clinic, study, findings="Mild cardiomegaly.", attending="Ann Reader"):
    signer, feedback = reader_named(clinic.workspace, attending), Feedback(Grade.MINOR, "Careless.")
    report = Report.of_addendum(findings)
    reading.sign_report(
        clinic.workspace, clinic.case(study).study, report, signer, feedback=feedback
    )
    return study


def functions(resource):
    return [
        (each["extension"][0]["valueCodeableConcept"]["coding"][0]["code"], each["display"])
        for each in resource["performer"]
    ]


def test_a_residents_report_is_attested_by_them_and_verified_by_nobody(clinic):
    study = preliminary(clinic)
    sr = clinic.dataset(study)
    assert (sr.VerificationFlag, sr.AuthorObserverSequence[0].PersonName) == (
        "UNVERIFIED",
        "Rita Young",
    )
    (obr,) = hl7(clinic, study)["OBR"]
    assert (obr[25], obr[32], obr[33]) == ("P", "", "&Rita Young")
    assert functions(fhir(clinic, study)[0]) == [("AUT", "Rita Young")]
    text = clinic.content(study, "text").decode()
    assert ("Not yet reviewed by an attending." in text, ATTESTATION in text) == (True, False)


def test_every_format_has_both_names_and_the_attestation_but_not_the_grade(clinic, qapp):
    study = cosign(clinic, preliminary(clinic))
    sr = clinic.dataset(study)
    (verifier,), (attestor,) = sr.VerifyingObserverSequence, sr.ParticipantSequence
    assert (sr.VerificationFlag, verifier.VerifyingObserverName) == ("VERIFIED", "Ann Reader")
    assert (attestor.ParticipationType, attestor.PersonName) == ("ATTEST", "Rita Young")
    assert sr.AuthorObserverSequence[0].PersonName == "Rita Young"
    assert parse_structured_report(sr).section("findings") == "Mild cardiomegaly."
    assert hl7(clinic, study)["OBR"][0][32:] == ["&Ann Reader", "&Rita Young"]
    resource, contained = fhir(clinic, study)
    both = [("AUT", "Rita Young"), ("LA", "Ann Reader")]
    assert functions(resource) == functions(contained["findings-1"]) == both
    wrapped = clinic.dataset(study, "dicom-pdf", write_pdf)
    assert wrapped.VerificationFlag == "VERIFIED"
    texts = [clinic.content(study, kind).decode() for kind in ("text", "hl7", "fhir")]
    texts += [dumped(clinic, study), *pdf_pages(clinic.file(wrapped.EncapsulatedDocument))]
    for text in texts:
        assert re.search(f"Reported by Rita Young.*signed by Ann Reader.*{ATTESTATION}", text, re.S)
        assert not re.search("Careless|[Mm]inor|lungs are clear", text)


def test_the_final_report_replaces_the_preliminary_one_that_another_system_has(clinic):
    study, printed = preliminary(clinic), clinic.add(StudyInstanceUID="1.2.3.2")
    clinic.sign(printed, "The lungs are clear.", "", by="Rita Young")
    first, first_id = clinic.dataset(study), fhir(clinic, study)[0]["id"]
    clinic.content(printed, "text")
    (replaced,) = clinic.dataset(cosign(clinic, study)).PredecessorDocumentsSequence
    (instance,) = replaced.ReferencedSeriesSequence[0].ReferencedSOPSequence
    assert instance.ReferencedSOPInstanceUID == first.SOPInstanceUID
    assert hl7(clinic, study)["NTE"][0][3] == f"Replaces report {first_id}."
    assert fhir(clinic, study)[0]["status"] == "final"
    assert "PredecessorDocumentsSequence" not in clinic.dataset(cosign(clinic, printed))


def test_chinese_names_the_reporting_and_the_reviewing_doctor(clinic):
    study = cosign(clinic, preliminary(clinic, CHINESE, "李雷"), CHINESE, "韩梅")
    for text in (
        *(clinic.content(study, k).decode() for k in ("text", "hl7")),
        dumped(clinic, study),
    ):
        assert re.search("报告医师：李雷.*审核医师：韩梅.*审核声明", text, re.S)


def test_a_cosigned_addendum_names_its_own_resident_and_leaves_the_report_as_it_was(clinic):
    study = cosign(clinic, preliminary(clinic))
    first = clinic.content(study, "sr")
    reading.sign_addendum(
        clinic.workspace, study, "A scar.", reader_named(clinic.workspace, "Raj", "resident")
    )
    promoted = reader_named(clinic.workspace, "Rita Young", "attending")
    version = clinic.case(study).addendum_to_continue(promoted).id
    reading.sign_addendum(clinic.workspace, study, "A scar.", promoted, cosigning=version)
    sr = clinic.dataset(study)
    assert [each.PersonName for each in sr.AuthorObserverSequence] == ["Rita Young", "Raj"]
    assert [each.PersonName for each in sr.ParticipantSequence] == ["Raj"]
    assert hl7(clinic, study)["OBR"][0][33] == "&Rita Young~&Raj"
    assert functions(fhir(clinic, study)[1]["addendum-2"]) == [("AUT", "Raj"), ("LA", "Rita Young")]
    assert clinic.content(study, "sr", version=1) == first


def test_the_research_export_names_neither(clinic, tmp_path):
    study = preliminary(clinic, resident="Rose Small")
    cosign(clinic, study, "Rose Small and Ann Long saw cardiomegaly.", "Ann Long")
    export_collection(clinic.workspace, tmp_path / "out")
    files = b"".join(each.read_bytes() for each in (tmp_path / "out").rglob("*.*"))
    assert b"cardiomegaly" in files
    assert not re.search(rb"Rose|Small|Ann |Long\b|Careless", files)


@pytest.mark.parametrize(
    ("findings", "flag"),
    [
        ("Left pneumothorax.", "AA"),
        ("右侧气胸。", "AA"),
        ("Cardiomegaly.", "A"),
        ("No effusion.", ""),
    ],
)
def test_hl7_and_fhir_carry_the_abnormal_flag(clinic, findings, flag):
    study = clinic.sign(clinic.add(), findings, findings, indication="Pneumothorax?")
    assert [obx[8] for obx in hl7(clinic, study)["OBX"]] == ["", flag, flag, "", ""]
    interpretations = fhir(clinic, study)[1]["findings-2"].get("interpretation", [])
    assert "".join(each["coding"][0]["code"] for each in interpretations) == flag
