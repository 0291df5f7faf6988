import base64
import json
import re
from xml.etree import ElementTree

import pytest
from fhir.resources.R4B.diagnosticreport import DiagnosticReport
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message
from PIL import Image

from hrgr_app.services.settings import store_settings
from hrgr_app.services.workspace import Workspace
from hrgr_core.interop.hl7 import UnencodableError
from tests.support.exporting import AWKWARD, CHINESE, Clinic
from tests.support.images import item, phantom

UNESCAPED = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\", ".br": "\n", "X2222": '""'}
IDEOGRAPHIC = {"SpecificCharacterSet": "GB18030", "PatientName": "=测试^甲"}


def hl7(clinic, study, **options):
    """The fields of each segment by its name, once hl7apy has accepted the message."""
    text = clinic.content(study, "hl7", **options).decode()
    assert parse_message(text, validation_level=VALIDATION_LEVEL.STRICT).validate()
    assert "\n" not in text
    segments = {}
    for segment in text.replace("MSH|", "MSH||", 1).rstrip("\r").split("\r"):
        segments.setdefault(segment[:3], []).append(segment.split("|"))
    return segments


def observed(message):
    return {
        obx[3].split("^")[1]: re.sub(r"\\(.+?)\\", lambda m: UNESCAPED[m[1]], obx[5])
        for obx in message["OBX"]
    }


def statuses(message):
    return {message["OBR"][0][25], *(obx[11] for obx in message["OBX"])}


def fhir(clinic, study):
    # R4B's DiagnosticReport is R4's, and the library no longer ships the older edition.
    content = clinic.content(study, "fhir")
    DiagnosticReport.model_validate_json(content)
    resource = json.loads(content)
    contained = {each["id"]: each for each in resource["contained"]}
    assert set(re.findall(r'"reference": "#(.+?)"', content.decode())) == contained.keys()
    return resource, contained


def test_hl7_delimiters_in_any_value_stay_text(clinic):
    store_settings(clinic.workspace, None, {"letterhead": {"name": "A&B|C"}})
    study = clinic.add(
        PatientID="P|1~2", PatientName="O&Neil^Ann^B^Dr^Jr", ReferringPhysicianName="Lee^Kim"
    )
    clinic.sign(study, impression='""', by="Ann ^ Reader")
    message = hl7(clinic, study, receiving_application="R^IS")
    (msh,), (pid,), (obr,) = message["MSH"], message["PID"], message["OBR"]
    assert (msh[4], msh[5], msh[9]) == ("A\\T\\B\\F\\C", "R\\S\\IS", "ORU^R01^ORU_R01")
    assert (msh[12], msh[18]) == ("2.5.1", "UNICODE UTF-8")
    assert pid[3:9] == ["P\\F\\1\\R\\2", "", "O\\T\\Neil^Ann^B^Jr^Dr", "", "19700315", "F"]
    assert (obr[3], obr[7], obr[16]) == ("ACC77", "20240601083000", "^Lee^Kim")
    assert obr[32] == "&Ann \\S\\ Reader"
    assert (observed(message)["Findings"], observed(message)["Impression"]) == (AWKWARD, '""')


def test_hl7_goes_from_preliminary_to_final_to_corrected_under_one_order(clinic):
    study = clinic.mark_preliminary(clinic.add(AccessionNumber=None))
    messages = [hl7(clinic, study), hl7(clinic, clinic.sign(study))]
    clinic.amend(study, "It is on the right.")
    messages.append(hl7(clinic, study))
    assert list(map(statuses, messages)) == [{"P"}, {"F"}, {"C"}]
    assert len({each["OBR"][0][3] for each in messages}) == 1
    assert len({each["MSH"][0][10] for each in messages}) == 3
    assert messages[1]["MSH"][0][10] in messages[2]["NTE"][-1][3]
    assert observed(messages[2]).items() >= {
        ("Findings", AWKWARD),
        ("Addendum", "It is on the right."),
    }


def test_chinese_is_intact_in_hl7_and_fhir(clinic):
    study = clinic.sign(clinic.add(**IDEOGRAPHIC), CHINESE + "𠮷", "右肺结节。", by="张三")
    message = hl7(clinic, study)
    assert message["PID"][0][5] == "测试^甲^^^^^^I"
    assert observed(message)["影像所见"] == CHINESE + "𠮷"
    resource, contained = fhir(clinic, study)
    (name,) = contained["patient"]["name"]
    assert (name["text"], name["family"], name["extension"][0]["valueCode"]) == (
        "测试甲",
        "测试",
        "IDE",
    )
    assert (resource["language"], resource["conclusion"]) == ("zh", "右肺结节。")
    assert contained["findings-1"]["valueString"] == CHINESE + "𠮷"


@pytest.mark.parametrize("is_dicom", [True, False])
def test_patients_without_an_id_are_never_pooled(clinic, tmp_path, is_dicom):
    ids = set()
    for seed in (1, 2):
        Image.fromarray(phantom(seed=seed)).save(tmp_path / "chest.png")
        nobody = dict.fromkeys(("PatientID", "PatientName", "PatientBirthDate", "StudyDate"))
        study = (
            clinic.add(StudyInstanceUID=f"1.2.{seed}", **nobody)
            if is_dicom
            else clinic.take_in(tmp_path / "chest.png")
        )
        patient_id = hl7(clinic, clinic.sign(study))["PID"][0][3].split("^")[0]
        assert fhir(clinic, study)[1]["patient"]["identifier"][0]["value"] == patient_id
        ids.add(patient_id)
    assert len(ids) == 2


def test_fhir_carries_the_report_and_its_narrative_is_text(clinic):
    study = clinic.sign(clinic.add(TimezoneOffsetFromUTC="+0800"))
    resource, contained = fhir(clinic, study)
    assert (resource["status"], resource["conclusion"]) == ("final", "Nodule.")
    assert resource["effectiveDateTime"] == "2024-06-01T08:30:00+08:00"
    assert contained["study"]["identifier"][0]["value"] == "urn:oid:1.2.3.1"
    assert contained["patient"]["birthDate"] == "1970-03-15"
    assert AWKWARD in base64.b64decode(resource["presentedForm"][0]["data"]).decode()
    narrative = ElementTree.fromstring(resource["text"]["div"])
    assert {each.tag.partition("}")[2] for each in narrative} == {"br"}
    assert AWKWARD in "\n".join(narrative.itertext())


def test_fhir_goes_from_preliminary_to_final_to_appended(clinic):
    study = clinic.mark_preliminary(clinic.add())
    preliminary, final = fhir(clinic, study)[0], fhir(clinic, clinic.sign(study))[0]
    clinic.amend(study, "It is on the right.")
    amended, contained = fhir(clinic, study)
    assert [each["status"] for each in (preliminary, final, amended)] == [
        "preliminary",
        "final",
        "appended",
    ]
    assert amended["extension"][0]["valueReference"]["identifier"] == final["identifier"][0]
    assert amended["conclusion"] == "Nodule.\n\nAddendum: It is on the right."
    assert contained["findings-1"]["valueString"] == AWKWARD


def test_hl7_is_in_the_character_set_that_it_declares_or_is_refused(clinic):
    study = clinic.sign(clinic.add(**IDEOGRAPHIC), CHINESE + "𠮷", "右肺结节。")
    in_utf8 = clinic.content(study, "hl7").decode()
    in_gb18030 = clinic.content(study, "hl7", character_set="gb18030").decode("gb18030")
    assert in_gb18030 == in_utf8.replace("|UNICODE UTF-8|", "|GB 18030-2000|") != in_utf8
    with pytest.raises(UnencodableError, match="cannot be sent in latin-1"):
        clinic.content(study, "hl7", character_set="latin-1")


def id_system(clinic, number, **attributes):
    study = clinic.add(
        StudyInstanceUID=f"1.2.{number}",
        PatientID=f"P{number}",
        AccessionNumber=f"A{number}",
        **attributes,
    )
    return fhir(clinic, clinic.sign(study))[1]["patient"]["identifier"][0]["system"]


def test_a_patients_id_is_in_its_issuers_own_fhir_system(clinic):
    issuer = item(UniversalEntityID="2.16.840.1.5", UniversalEntityIDType="ISO")
    named = {"IssuerOfPatientID": "North", "IssuerOfPatientIDQualifiersSequence": [issuer]}
    assert id_system(clinic, 1, **named) == "urn:oid:2.16.840.1.5"
    assert id_system(clinic, 2, IssuerOfPatientID="1.2.36.1") == "urn:oid:1.2.36.1"


def test_other_fhir_systems_hold_for_one_issuer_in_one_workspace(clinic, tmp_path):
    own, again, other = (
        id_system(clinic, number, IssuerOfPatientID=issuer)
        for number, issuer in enumerate(["MRN", "MRN", "North"])
    )
    with Workspace(tmp_path / "elsewhere") as elsewhere:
        foreign = id_system(Clinic(elsewhere, tmp_path), 0, IssuerOfPatientID="MRN")
    assert own == again
    assert len({own, other, foreign}) == 3
