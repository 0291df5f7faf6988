import csv
import sys
from datetime import date, timedelta

import numpy as np
import pydicom
import pytest
from PIL import Image, PngImagePlugin
from pydicom import uid
from pydicom.dataelem import DataElement

from hrgr_app.services import reading
from hrgr_app.services.approved_words import change_approved_words
from hrgr_app.services.export.research import export_collection
from hrgr_app.services.settings import store_settings
from hrgr_app.services.workspace import Workspace
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.display import first_view
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.interop.deidentification.images import ReplacementIdentity, deidentified_dicom
from hrgr_core.interop.deidentification.pseudonyms import TextDeidentifier
from tests.support.drafts import draft_of
from tests.support.exporting import CHINESE, Clinic, dicom_errors
from tests.support.images import item, overlay_plane, phantom, write_dicom


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_no_identifier_is_left_in_any_file_or_name(clinic, tmp_path):
    hidden = {
        "PatientName": "Quixote^Dulcinea",
        "PatientID": "MRN90210",
        "InstitutionName": "Toboso General",
        "SeriesDescription": "Toboso lateral",
        "ViewPosition": None,
        "SOPInstanceUID": "1.2.777.888",
        "private": DataElement((0x0011, 0x1010), "LO", "Quixote"),
        "OtherPatientIDsSequence": [item(PatientID="MRN90210")],
        "SharedFunctionalGroupsSequence": [item(ImageComments="Toboso")],
        **overlay_plane(np.ones((8, 8), bool)),
    }
    study = clinic.add(syntax=uid.JPEGLosslessSV1, **hidden)
    clinic.annotate(study, label="Quixote's nodule")
    clinic.sign(study, "Mrs Quixote (MRN90210), born 1970-03-15, has a nodule.", by="Sancho Panza")
    clinic.amend(study, "Seen with Panza on 2024-06-01.")
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "Quixote")
    Image.fromarray(phantom(seed=9)).save(tmp_path / "Dulcinea.png", pnginfo=notes)
    clinic.sign(clinic.take_in(tmp_path / "Dulcinea.png"))

    out = tmp_path / "out"
    result = export_collection(clinic.workspace, out)
    assert (result.studies, result.images, result.left_out) == (2, 2, [])
    files = [each for each in out.rglob("*") if each.is_file()]
    everything = b"".join(each.name.encode() + each.read_bytes() for each in files)
    secrets = "Quixote Dulcinea MRN90210 Toboso Sancho Panza Reader ACC77 1.2.777.888 1.2.3.1"
    secrets += " 19700315 1970-03-15 20240601 2024-06-01 083000"
    assert [each for each in secrets.split() if each.encode() in everything] == []
    assert "burned into" in (out / "README.txt").read_text(encoding="utf-8")
    (copy,) = out.glob("images/*.dcm")
    dataset = pydicom.dcmread(copy)
    assert (dataset.PatientAge, dataset.PatientIdentityRemoved) == ("054Y", "YES")
    assert (0x6000, 0x3000) not in dataset
    assert read_image(copy).header.view is View.LATERAL


def test_it_is_a_collection_that_reads_back_the_same(clinic, tmp_path):
    first = clinic.add(PhotometricInterpretation="MONOCHROME1", ImagerPixelSpacing=[0.5, 0.5])
    clinic.add(ViewPosition="LL")
    clinic.annotate(first, label="=1+1")
    draft = reading.record_draft(clinic.workspace, clinic.case(first), draft_of("heart"))
    findings = '- Nodule, "small";\n+ effusion.'
    clinic.sign(first, findings, "@none", draft_id=draft.id)
    later = clinic.add(StudyInstanceUID="1.2.9", StudyDate="20240611")
    clinic.sign(later, CHINESE, "结节。", comparison="2024年6月1日胸片")
    clinic.write(clinic.add(StudyInstanceUID="1.2.10"), "Not signed.")
    export_collection(clinic.workspace, tmp_path / "out")

    table = tmp_path / "out" / "reports.csv"
    one, two = sorted(rows_of(table), key=lambda row: row["language"])
    (mark,) = rows_of(tmp_path / "out" / "annotations.csv")
    assert not any(cell[:1] in set("=+-@") for row in (one, two, mark) for cell in row.values())
    assert (one["draft"], one["model"]) == ("The heart is normal in size.", "scripted-1")
    assert one["patient"] == two["patient"]
    days = [date.fromisoformat(row["study_date"].lstrip("'")) for row in (one, two)]
    assert (days[1] - days[0], two["comparison"].lstrip("'")) == (timedelta(10), f"{days[0]}胸片")
    assert (mark["image"], mark["measurement"]) == (one["images"].split(";")[0], "25 mm")
    collection = {each.id: each for each in read_collection(table).studies}
    assert collection[two["study"]].findings == CHINESE
    with Workspace(tmp_path / "elsewhere") as elsewhere:
        other = Clinic(elsewhere, tmp_path)
        other.take_in(table)
        (case,) = [c for c in map(other.case, (1, 2)) if c.study.exam.uid == one["study"]]
    assert (case.report.findings.text, case.report.impression) == (findings, "@none")
    same = [
        [(image.instance.pixel_hash, image.instance.view) for image in each.images]
        for each in (case, clinic.case(first))
    ]
    assert same[0] == same[1]


def test_a_study_with_a_lost_image_is_named_and_the_rest_goes_out(clinic, tmp_path):
    lost = clinic.sign(clinic.add())
    clinic.sign(clinic.add(StudyInstanceUID="1.2.9"))
    clinic.workspace.image_file(clinic.case(lost).images[0]).unlink()
    result = export_collection(clinic.workspace, tmp_path / "out")
    assert [reason.partition(":")[0] for reason in result.left_out] == ["1.2.3.1"]
    assert len(rows_of(tmp_path / "out" / "reports.csv")) == result.studies == 1


def test_a_stopped_or_refused_export_leaves_nothing(clinic, tmp_path):
    parent = tmp_path / "exports"
    parent.mkdir()
    with pytest.raises(HrgrError, match="No report is signed"):
        export_collection(clinic.workspace, parent / "out")
    for number in (1, 2):
        clinic.sign(clinic.add(StudyInstanceUID=f"1.2.{number}"))
    with pytest.raises(HrgrError, match="stopped"):
        export_collection(
            clinic.workspace, parent / "out", should_stop=iter([False, True]).__next__
        )
    assert list(parent.iterdir()) == []
    with pytest.raises(FileError, match="something is there already"):
        export_collection(clinic.workspace, tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Small effusion. No pneumothorax.", "Small effusion. No pneumothorax."),
        ("Mr Small, and SMALL, JOHN; john small.", "Mr XXXX, and XXXX; XXXX."),
        ("John is told by Dr. No; Johnson is not.", "XXXX is told by Dr. XXXX; XXXX is not."),
        ("患者王小东，编号A1234，12 mm。", "患者XXXX，编号XXXX，12 mm。"),
        (
            "Since 2024-03-11, 2024/3/12 and 2024年3月13日.",
            "Since 2024-03-01, 2024-03-02 and 2024-03-03.",
        ),
        ("On 3/11/24, 11.03.2024, 11 March 2024, Mar 11, 2024.", "On XXXX."),
        ("pt john has a small effusion", "pt XXXX has a small effusion"),
        ("PRIOR 11-MAR-2024, MARCH 11, 2024, 11Mar24.", "PRIOR XXXX."),
        ("On March 11, 11th of May, 3/2024, 2024-03.", "On XXXX."),
        ("2024年3月及3月11日，92岁。", "XXXX及XXXX，XXXX岁。"),
        ("CR20931177, 11010519491231002X, 20240311.", "XXXX."),
        ("Call (555) 010-4477: 94-year-old, 89 yo.", "Call (XXXX) XXXX: XXXX-year-old, 89 yo."),
        ("Born 1999-03-11; 1931-03-11; 2024-03-11 14:32.", "Born XXXX; XXXX; 2024-03-01 XXXX."),
        ("Rib 5 may be marked 2 cm, decreased 3.", "Rib 5 may be marked 2 cm, decreased 3."),
        ("A 95 mm mass, 3 marks.", "A 95 mm mass, 3 marks."),
        ("Ribs 5-6-7, 1.5 x 2.0 cm, 3/4.", "Ribs 5-6-7, 1.5 x 2.0 cm, 3/4."),
    ],
)
def test_known_identifiers_leave_free_text_and_findings_stay(text, expected):
    scrub = TextDeidentifier(Allowlist(), timedelta(-10), names=["Small, John (王小东)", "Dr No"])
    assert scrub(text) == expected


def test_a_chinese_name_goes_even_if_its_characters_are_words_of_findings():
    scrub = TextDeidentifier(Allowlist(), timedelta(-10), names=["高大中", "Ann Reader"])
    assert scrub("已告知高大中及Ann，心影增大。") == "已告知XXXX及XXXX，心影增大。"


def is_named(path):
    return pydicom.dcmread(path, force=True).get("BurnedInAnnotation") == "YES"


def test_copies_of_vendors_files_look_measure_and_validate_the_same(shared_data, tmp_path):
    stand_in, compared = (
        ReplacementIdentity("P-1", "1.2.1", "1.2.2", "1.2.3", None, View.UNKNOWN),
        0,
    )
    for path in sorted((shared_data / "dicom").glob("*.dcm")):
        try:
            if path.stat().st_size > 600_000 or (original := read_image(path)).levels.size > 2**21:
                continue
        except FileError:
            continue
        if is_named(path):
            continue
        (tmp_path / "copy.dcm").write_bytes(deidentified_dicom(path, original.header, stand_in))
        assert set(dicom_errors(tmp_path / "copy.dcm")) <= set(dicom_errors(path)), path.name
        copy = read_image(tmp_path / "copy.dcm")
        assert copy.header.pixel_spacing == original.header.pixel_spacing, path.name
        if original.overlaid is original.levels:
            assert np.array_equal(first_view(copy), first_view(original)), path.name
        compared += 1
    assert compared >= 10


def exported_text(clinic, folder):
    export_collection(clinic.workspace, folder)
    return {row["findings"] for row in rows_of(folder / "reports.csv")}


def test_the_text_keeps_only_report_language(clinic, tmp_path):
    store_settings(clinic.workspace, None, {"letterhead": {"name": "Heart and Lung Centre"}})
    utf8 = {"SpecificCharacterSet": "ISO_IR 192", "InstitutionName": "Central General"}
    english = (
        "Mr. Muller, aged 92, born 1931. Heart and lung are normal. Dr. Patel of the central "
        "general, heart and lung centre, on 3/5 at 14:32: a.b@example.org, 123-45-6789."
    )
    clinic.sign(clinic.add(PatientName="Müller^Jörg", **utf8), english)
    chinese = clinic.add(StudyInstanceUID="1.2.9", PatientID="P2", PatientName="王^小明", **utf8)
    clinic.sign(chinese, "王先生心影增大，电话138-0013-8000。")
    assert exported_text(clinic, tmp_path / "out") == {
        "Mr. XXXX, aged XXXX, born XXXX. Heart and lung are normal. Dr. XXXX of the XXXX, XXXX, "
        "on XXXX at XXXX: XXXX.",
        "XXXX先生心影增大，电话XXXX。",
    }


def test_an_approved_word_is_kept_unless_it_is_the_patients_name(clinic, tmp_path):
    clinic.sign(clinic.add(PatientName="Müller^Jörg"), "A galaxy sign, says mueller.")
    assert exported_text(clinic, tmp_path / "before") == {"A XXXX sign, says XXXX."}
    change_approved_words(clinic.workspace, approve=["Galaxy", "Mueller"])
    assert exported_text(clinic, tmp_path / "after") == {"A galaxy sign, says XXXX."}


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [({"BurnedInAnnotation": "YES"}, "burned into"), ({"ConversionType": "DF"}, "scanned film")],
)
def test_a_study_with_a_name_in_its_pixels_is_left_out(clinic, tmp_path, attributes, cause):
    clinic.sign(clinic.add(**attributes))
    clinic.sign(clinic.add(StudyInstanceUID="1.2.9", BurnedInAnnotation="NO", ConversionType="DF"))
    result = export_collection(clinic.workspace, tmp_path / "out")
    (reason,) = result.left_out
    assert reason.startswith("1.2.3.1: ")
    assert cause in reason
    assert len(list((tmp_path / "out" / "images").iterdir())) == result.studies == 1


def copy_of(path):
    stand_in = ReplacementIdentity("P-1", "1.2.1", "1.2.2", "1.2.3", None, View.UNKNOWN)
    copy = path.with_name("copy.dcm")
    copy.write_bytes(deidentified_dicom(path, read_image(path).header, stand_in))
    return copy


def test_a_dx_copy_is_as_valid_as_its_original_and_keeps_its_kind(tmp_path):
    def coded(value, scheme, meaning):
        return item(CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=meaning)

    original = write_dicom(
        tmp_path / "dx.dcm",
        SOPClassUID=uid.DigitalXRayImageStorageForPresentation,
        Modality="DX",
        ImageType=["DERIVED", "PRIMARY", "", "QUIXOTE"],
        SeriesDescription="Bone",
        AcquisitionContextSequence=[item(TextValue="Quixote")],
        AnatomicRegionSequence=[coded("51185008", "SCT", "Quixote's chest")],
        ViewCodeSequence=[coded("Quixote", "99SITE", "PA")],
    )
    copy = copy_of(original)
    assert set(dicom_errors(copy)) <= set(dicom_errors(original))
    assert b"quixote" not in copy.read_bytes().lower()
    assert read_image(copy).header.kind is read_image(original).header.kind is ImageKind.BONE


def test_text_in_a_pixels_unused_bits_is_cleared(tmp_path):
    marked = phantom() | np.uint16(1 << 14)
    depth = DataElement((0x6000, 0x0100), "US", 16)
    copy = copy_of(write_dicom(tmp_path / "old.dcm", marked, BitsStored=12, depth=depth))
    assert pydicom.dcmread(copy).PixelData == phantom().tobytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_the_folder_and_its_files_are_private(clinic, tmp_path):
    clinic.sign(clinic.add())
    export_collection(clinic.workspace, out := tmp_path / "out")
    assert {each.stat().st_mode & 0o077 for each in (out, *out.rglob("*"))} == {0}
