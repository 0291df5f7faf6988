from datetime import date, time

import numpy as np
import pytest
from pydicom import uid

from hrgr_core.errors import HrgrError
from hrgr_core.imaging.header import Orientation, PixelSpacing
from hrgr_core.imaging.reading import read_header
from hrgr_core.imaging.views import ImageKind
from tests.support.images import item, write_dicom


@pytest.fixture
def header(tmp_path):
    return lambda **attributes: read_header(write_dicom(tmp_path / "a.dcm", **attributes))


def with_raw(path, keyword, raw, **attributes):
    """A file with bytes in an element that pydicom would refuse or re-encode."""
    raw += b" " * (len(raw) % 2)
    stand_in = ("98765432" * 20)[: len(raw)]
    write_dicom(path, **{keyword: stand_in}, **attributes)
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), raw))
    return path


def test_reads_the_patient_and_the_request(header):
    request = item(ReasonForTheRequestedProcedure="Cough", RequestedProcedurePriority="STAT")
    read = header(
        IssuerOfPatientID="NORTH",
        AccessionNumber="A17",
        ReasonForStudy="Fever",
        AdmittingDiagnosesDescription="Fever",
        RequestAttributesSequence=[request],
    )
    assert (read.patient_id, read.issuer, read.patient_name) == ("P001", "NORTH", "Doe, Jane")
    assert (read.birth_date, read.sex) == (date(1970, 3, 15), "F")
    assert (read.study_date, read.study_time) == (date(2024, 6, 1), time(8, 30))
    assert (read.accession, read.indication, read.urgent) == ("A17", "Fever; Cough", True)
    assert (read.rows, read.columns) == (96, 80)


@pytest.mark.parametrize(
    ("stated", "born", "age"),
    [
        ("045Y", "19700315", 45),
        ("58", None, 58),
        ("006M", None, 0.5),
        ("000Y", "19740601", 50),
        ("000Y", None, None),
        ("0", None, None),
        ("000D", None, 0),
        ("000Y", "20240601", 0),
        (None, "20060601", 18),
        (None, "20300101", None),
        ("412Y", None, None),
        (None, None, None),
    ],
)
def test_age(header, stated, born, age):
    assert header(PatientAge=stated, PatientBirthDate=born).age_years == age


@pytest.mark.parametrize(
    ("keyword", "raw", "field", "value"),
    [
        ("StudyDate", b"20241345", "study_date", None),
        ("StudyDate", b"2024.06.02", "study_date", date(2024, 6, 2)),
        ("StudyTime", b"25:61:00", "study_time", None),
        ("StudyInstanceUID", b"1.02.not-a-uid", "study_uid", "1.02.not-a-uid"),
        ("ImagerPixelSpacing", b"0,2\\0,10", "pixel_spacing", PixelSpacing(0.2, 0.1, True)),
        ("ImagerPixelSpacing", b"nan\\wide", "pixel_spacing", None),
    ],
)
def test_an_invalid_value_costs_only_itself(tmp_path, keyword, raw, field, value):
    read = read_header(with_raw(tmp_path / "a.dcm", keyword, raw))
    assert (getattr(read, field), read.patient_id) == (value, "P001")


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"ViewPosition": "PA", "SeriesDescription": "LAT"}, ("frontal", "tag", "PA")),
        ({"ViewPosition": "AP (ERECT)"}, ("frontal", "tag", "AP")),
        ({"ViewPosition": "LL"}, ("lateral", "tag", "")),
        ({"ViewPosition": "RL"}, ("lateral", "tag", "")),
        ({"ViewPosition": "LATERAL"}, ("lateral", "tag", "")),
        ({"ViewPosition": "LLD"}, ("frontal", "tag", "")),
        ({"ViewCodeSequence": [item(CodeValue="R-10206")]}, ("frontal", "view_code", "AP")),
        ({"ViewCodeSequence": [item(CodeMeaning="left lateral")]}, ("lateral", "view_code", "")),
        ({"SeriesDescription": "W033 Chest p.a."}, ("frontal", "description", "PA")),
        ({"SeriesDescription": "CHEST_LAT"}, ("lateral", "description", "")),
        ({"SeriesDescription": "胸部侧位"}, ("lateral", "description", "")),
        ({"SeriesDescription": "Left lateral decubitus"}, ("frontal", "description", "")),
        ({"SeriesDescription": "Chest PA and lateral"}, ("unknown", "none", "")),
        ({"SeriesDescription": "胸部正侧位"}, ("unknown", "none", "")),
        ({"SeriesDescription": "Ribs AP oblique"}, ("unknown", "none", "")),
        ({"SeriesDescription": "Bilateral apical pain"}, ("unknown", "none", "")),
        ({"StudyDescription": "CHEST PA"}, ("unknown", "none", "")),
    ],
)
def test_view(header, attributes, expected):
    read = header(**{"ViewPosition": None, "SpecificCharacterSet": "ISO_IR 192"} | attributes)
    assert (read.view, read.view_source, read.projection) == expected


@pytest.mark.parametrize(
    ("description", "portable"),
    [("XR CHEST PORTABLE", True), ("CHEST AP PORT", True), ("Port-a-cath check", False)],
)
def test_portable(header, description, portable):
    assert header(StudyDescription=description).portable is portable


@pytest.mark.parametrize(
    ("stated", "detector", "spacing", "aspect"),
    [
        (None, [0.2, 0.1], PixelSpacing(down=0.2, across=0.1, at_detector=True), 2),
        ([0.2, 0.2], [0.2, 0.2], PixelSpacing(0.2, 0.2, at_detector=True), 1),
        ([0.18, 0.18], [0.2, 0.2], PixelSpacing(0.18, 0.18, at_detector=False), 1),
        ([0, 0], None, None, 1),
    ],
)
def test_spacing(header, stated, detector, spacing, aspect):
    read = header(PixelSpacing=stated, ImagerPixelSpacing=detector)
    assert (read.pixel_spacing, read.pixel_aspect) == (spacing, aspect)


@pytest.mark.parametrize(
    ("declared", "raw", "name"),
    [
        ("GB18030", "Wang^XiaoDong=王^小东=".encode("gb18030"), "Wang, XiaoDong (王小东)"),
        ("GB18030", "王^誠".encode("gb18030"), "王誠"),  # Its last byte is a backslash.
        ("ISO_IR 192", "=测试^甲".encode(), "测试甲"),
        (["", "ISO 2022 IR 58"], b"Li^Si=\x1b$)A\xc0\xee^\x1b$)A\xcb\xc4", "Li, Si (李四)"),
        (["", "ISO 2022 IR 87"], "Sato=佐藤^花子".encode("iso2022_jp"), "Sato (佐藤花子)"),
        (["", "ISO 2022 IR 149"], b"=\x1b$)C\xb1\xe8^\x1b$)C\xc8\xf1\xc1\xdf", "김희중"),
        (None, "佐藤^花子".encode("iso2022_jp"), "佐藤花子"),
        (None, "张^三丰".encode("gbk"), "张三丰"),
        ("ISO_IR 100", "张三丰".encode("gbk"), "张三丰"),
        ("ISO_IR 100", "郑伟".encode("gbk"), "郑伟"),  # Also valid as UTF-8.
        ("ISO_IR 100", "李玥".encode("gbk"), "李玥"),  # Its last byte is a Latin letter.
        ("ISO_IR 192", "张三丰".encode("gbk"), "张三丰"),
        ("ISO_IR 100", "Müller^Jürgen".encode("latin-1"), "Müller, Jürgen"),
        (None, "Conceição^Åsa".encode("latin-1"), "Conceição, Åsa"),
        (None, "Müller^张三".encode(), "Müller, 张三"),
        (None, "Müller^Anna".encode(), "Müller, Anna"),
        ("ISO_IR 144", "Иванов^Иван".encode("iso8859_5"), "Иванов, Иван"),
        ("NO SUCH SET", b"Smith^John^A^Dr^Jr", "Smith, Dr John A Jr"),
    ],
)
def test_names_at_a_site_that_falls_back_to_gbk(tmp_path, declared, raw, name):
    path = with_raw(tmp_path / "a.dcm", "PatientName", raw, SpecificCharacterSet=declared)
    assert read_header(path, fallback_encoding="gbk").patient_name == name


def test_an_unknown_fallback_is_named(tmp_path):
    with pytest.raises(HrgrError, match="'klingon' is not known"):
        read_header(write_dicom(tmp_path / "a.dcm"), fallback_encoding="klingon")


@pytest.mark.parametrize(
    ("stated", "orientation"),
    [
        (["L", "F"], ("L", "F")),
        (["p", "FL"], ("P", "FL")),
        (["L", "R"], None),
        (["LE", "CD"], None),
    ],
)
def test_orientation(header, stated, orientation):
    assert header(PatientOrientation=stated).patient_orientation == orientation


# A patient as a frontal film is read: each edge holds the letter of the side that lies there.
UPRIGHT = np.array([list(".H."), list("R.L"), list(".F.")])


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_frontal_film_is_stood_upright_however_it_is_stored(header, turns, mirrored):
    stored = np.rot90(UPRIGHT.T if mirrored else UPRIGHT, turns)
    letters = [str(stored[1, 2]), str(stored[2, 1])]
    assert (header(PatientOrientation=letters).orientation.apply(stored) == UPRIGHT).all()


@pytest.mark.parametrize(
    ("view", "stated", "orientation"),
    [
        ("LL", ["A", "F"], Orientation()),
        ("LL", ["P", "F"], Orientation()),
        ("LL", ["R", "F"], Orientation()),
        ("RL", ["A", "H"], Orientation(2)),
        ("LL", ["F", "P"], Orientation(1)),
        ("", ["R", "FP"], Orientation(0, mirrored=True)),
        ("PA", ["A", "F"], None),
        ("PA", ["R", "P"], None),
        ("PA", None, None),
    ],
)
def test_only_a_frontal_film_is_mirrored(header, view, stated, orientation):
    assert header(ViewPosition=view, PatientOrientation=stated).orientation == orientation


@pytest.mark.parametrize(
    ("attributes", "kind"),
    [
        ({}, "ordinary"),
        ({"PresentationIntentType": "FOR PRESENTATION"}, "ordinary"),
        ({"PresentationIntentType": "FOR PROCESSING"}, "for_processing"),
        ({"SOPClassUID": uid.DigitalXRayImageStorageForProcessing}, "for_processing"),
        ({"ImageType": ["DERIVED", "PRIMARY", "", "BONE"]}, "bone"),
        ({"ImageType": ["DERIVED", "PRIMARY", "SUBTRACTION", "SOFT_TISSUE"]}, "soft_tissue"),
        ({"ImageType": ["DERIVED", "PRIMARY", "", "SUBTRACTION"]}, "subtraction"),
        ({"SeriesDescription": "Chest PA DE Bone"}, "bone"),
        ({"SeriesDescription": "PA SoftTissue"}, "soft_tissue"),
        ({"SeriesDescription": "胸部正位 软组织像"}, "soft_tissue"),
        ({"DerivationDescription": "Bone Suppression"}, "soft_tissue"),
        ({"SeriesDescription": "Temporal Subtraction"}, "subtraction"),
        ({"DerivationCodeSequence": [item(CodeValue="113062")]}, "subtraction"),
        ({"SeriesDescription": "Dual Energy Subtraction, standard"}, "ordinary"),
        ({"SeriesDescription": "Chest with bone and soft tissue"}, "ordinary"),
        ({"SeriesDescription": "Bone survey: chest"}, "ordinary"),
        ({"SeriesDescription": "Chest and collarbone"}, "ordinary"),
        ({"ProtocolName": "Chest + bone suppression"}, "ordinary"),
    ],
)
def test_raw_and_dual_energy_images_are_told_from_ordinary_ones(header, attributes, kind):
    assert header(SpecificCharacterSet="ISO_IR 192", **attributes).kind is ImageKind(kind)


@pytest.mark.parametrize(
    ("attributes", "erect"),
    [
        ({}, None),
        ({"PatientOrientationCodeSequence": [item(CodeValue="102538003")]}, False),
        ({"PatientOrientationCodeSequence": [item(CodeValue="F-10460")]}, False),
        ({"PatientOrientationCodeSequence": [item(CodeValue="C86043")]}, True),
        ({"ViewPosition": "LLD"}, False),
        ({"SeriesDescription": "CHEST AP SUPINE"}, False),
        ({"SeriesDescription": "AP semi-erect"}, False),
        ({"SeriesDescription": "PA erect", "PatientPosition": "HFS"}, True),
        ({"PatientPosition": "HFS"}, False),
        ({"StudyDescription": "Chest erect and supine"}, None),
    ],
)
def test_posture(header, attributes, erect):
    assert header(**attributes).erect is erect
