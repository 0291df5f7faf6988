import json

import pytest

from hrgr_core.datasets.loading import is_collection, read_collection
from hrgr_core.errors import FileError
from hrgr_core.io.unpacking import ScratchFolder
from tests.support.deliveries import write_tar
from tests.support.open_i import PICTURE, report_xml

ENTRY = {"id": "CXR7_IM-0001", "report": "Clear.", "image_path": ["CXR7_IM-0001/0.png"]}


def write(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("reports", "named"),
    [
        ("ecgen-radiology/7.xml", ""),
        ("ecgen-radiology/7.xml", "ecgen-radiology"),
        ("ecgen-radiology/7.xml", "ecgen-radiology/7.xml"),
        ("NLMCXR_reports/ecgen-radiology/7.XML", ""),
        ("nlmcxr_reports/7.xml", ""),
        ("NLMCXR_reports.tgz", ""),
        ("NLMCXR_reports.tar", "NLMCXR_reports.tar"),
    ],
)
def test_open_i_however_it_was_unpacked(tmp_path, reports, named):
    if ".t" in reports:
        write_tar(tmp_path / reports, [("ecgen-radiology/7.xml", report_xml().encode())])
    else:
        write(tmp_path / reports, report_xml().encode())
    picture = write(tmp_path / "NLMCXR_png" / PICTURE)
    write(tmp_path / "split.csv", b"uid,split\n7,val\n")
    assert is_collection(tmp_path / named)
    collection = read_collection(tmp_path / named)
    (study,) = collection.studies
    assert (study.id, study.patient, study.split) == ("7", "7", "val")
    assert (study.findings, study.impression) == ("Effusion < 1 cm, 37°.", "Effusion.")
    assert (study.indication, study.coded_findings) == ("Cough", {"effusion"})
    assert [image.path for image in study.images] == [picture]
    assert (collection.path, "CC BY-NC-ND" in collection.credit) == (tmp_path, True)


def test_open_is_two_archives_as_they_are_downloaded(tmp_path):
    write_tar(tmp_path / "NLMCXR_reports.tgz", [("r/7.xml", report_xml().encode())])
    write_tar(tmp_path / "NLMCXR_png.tgz", [(f"./{PICTURE}", b"picture")])
    with ScratchFolder(tmp_path) as scratch:
        (image,) = read_collection(tmp_path, scratch).studies[0].images
        assert image.path.read_bytes() == b"picture"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_xml_that_an_editor_saved_under_its_old_declaration(tmp_path, encoding):
    (study,) = read_collection(write(tmp_path / "7.xml", report_xml().encode(encoding))).studies
    assert (study.findings, study.missing_images[0].name) == ("Effusion < 1 cm, 37°.", PICTURE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "beside.txt">]><a>&b;</a>', "declares entities"),
        ("<a>" * 100_000, "deeper than the limit of 64"),
        (" " * 2**20 + report_xml(), "limit of 1 MB"),
        (report_xml()[:-20], "is damaged or is not XML"),
        ("<a/>", "has no uId"),
        (report_xml().replace("CXR7_IM", "../IM"), "other than its id"),
    ],
    ids=lambda value: value[:20],
)
def test_xml_that_is_refused(tmp_path, text, cause):
    with pytest.raises(FileError, match=f"7.xml: .*{cause}"):
        read_collection(write(tmp_path / "7.xml", text.encode()))


def test_two_reports_under_one_id(tmp_path):
    write(tmp_path / "ecgen-radiology" / "7.xml", report_xml().encode())
    write(tmp_path / "ecgen-radiology" / "7 copy.xml", report_xml().encode())
    assert len(read_collection(tmp_path).studies) == 1
    write(tmp_path / "ecgen-radiology" / "8.xml", report_xml().replace("Cough", "Pain").encode())
    with pytest.raises(FileError, match="same id"):
        read_collection(tmp_path)


@pytest.mark.parametrize(
    "picture", ["images/CXR7_IM-0001/0.png", "CXR7_IM-0001/0.png", "images/7_IM-0001-1001.dcm.png"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_r2gen(tmp_path, picture, encoding):
    write(tmp_path / picture)
    document = {
        "train": [],
        "Validation": [ENTRY | {"report": "FINDINGS: Clear.\xa0IMPRESSION: Ok.\0"}],
    }
    write(tmp_path / "annotation.json", json.dumps(document).encode(encoding))
    (study,) = read_collection(tmp_path).studies
    assert (study.id, study.patient, study.split) == ("CXR7_IM-0001", "7", "val")
    assert (study.findings, study.impression) == ("Clear.", "Ok.")
    assert [image.path for image in study.images] == [tmp_path / picture]


def test_another_collection_in_r2gens_form_keeps_its_patients_and_takes_no_credit(tmp_path):
    document = {"test": [ENTRY | {"id": "a", "subject_id": 12}]}
    collection = read_collection(write(tmp_path / "a.json", json.dumps(document).encode()))
    assert (collection.studies[0].patient, collection.credit) == ("12", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({"train": [ENTRY], "test": [ENTRY]}), "used twice"),
        (json.dumps({"train": [{"id": "a", "image_path": []}]}), "`report`"),
        (json.dumps({"train": [ENTRY]})[:-3], "not JSON, at line 1"),
        (json.dumps({"train": [ENTRY | {"report": "\ud800"}]}), "is damaged"),
        ('{"train": [], "train": []}', "same key twice"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "not R2Gen's"),
    ],
    ids=lambda value: value[:20],
)
def test_json_that_is_refused(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        read_collection(write(tmp_path / "annotation.json", text.encode()))


def test_a_labelling_tools_annotations_make_no_collection(tmp_path):
    write(tmp_path / "annotation.json", b'{"boxes": []}')
    assert not is_collection(tmp_path)


def test_the_real_collection_is_the_same_in_all_three_layouts(shared_data):
    folder = shared_data / "iu-xray"

    def by_patient(path):
        return {study.patient: study for study in read_collection(path).studies}

    def facts(study):
        images = {image.path for image in study.images}
        return study.findings.split(), study.coded_findings, study.split, images

    kaggle, open_i = by_patient(folder), by_patient(folder / "NLMCXR_reports.tgz")
    assert [uid for uid in kaggle if facts(kaggle[uid]) != facts(open_i[uid])] == []
    r2gen = by_patient(folder / "r2gen-annotation.json")
    shared = kaggle.keys() & r2gen.keys()
    assert len(shared) > 2500
    assert [uid for uid in shared if facts(kaggle[uid])[3] != facts(r2gen[uid])[3]] == []
