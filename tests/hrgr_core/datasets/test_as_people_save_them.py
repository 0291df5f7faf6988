import csv
import zipfile

import openpyxl
import pytest

from hrgr_core.datasets.loading import is_collection, read_collection
from hrgr_core.errors import FileError
from tests.support.deliveries import write_zip

HEADER = ["study", "patient", "images", "findings"]


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def read(*rows, header=HEADER):
        path, rows = tmp_path / f"site.{request.param}", [["Chest reports"], [], header, *rows]
        if request.param == "xlsx":
            write_workbook(path, rows)
        else:
            with path.open("w", encoding="gb18030", newline="") as file:
                csv.writer(file, delimiter=";").writerows(rows)
        assert is_collection(path)
        return read_collection(path)

    return read


def write_workbook(path, rows, formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats:
        book.active[cell].number_format = number_format
    book.create_sheet("Notes").append(["Exported in May"])
    book.save(path)
    return path


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


@pytest.mark.parametrize(
    ("cell", "sections"),
    [
        (
            "INDICATION: Cough\r\nCOMPARISON: None.\r\nFINDINGS: Clear.\r\nIMPRESSION: Normal.",
            ("Cough", "None.", "Clear.", "Normal."),
        ),
        ("Clear. Impression: Normal.", ("", "", "Clear.", "Normal.")),
        ("Lungs: clear.\nHeart: normal.", ("", "", "Lungs: clear.\nHeart: normal.", "")),
        ("检查所见：两肺纹理清晰。诊断意见：未见异常。", ("", "", "两肺纹理清晰。", "未见异常。")),
        ("影像所见:\n心影增大。\n印象:\n心影增大。", ("", "", "心影增大。", "心影增大。")),
    ],
)
def test_a_whole_report_in_one_cell(read, cell, sections):
    collection = read(["a", "p", "", cell])
    (study,) = collection.studies
    assert (study.indication, study.comparison, study.findings, study.impression) == sections
    assert collection.warnings == ()


def test_text_under_a_misspelt_heading_is_set_aside_and_told(read):
    collection = read(["a", "p", "", "FINDINGS: Clear.\nIMPRESION: Mass."])
    (study,) = collection.studies
    assert (study.findings, study.impression, study.other_text) == (
        "Clear.",
        "",
        "IMPRESION: Mass.",
    )
    assert "other headings" in collection.warnings[0]


@pytest.mark.parametrize(
    ("opening", "rest"),
    [
        ("Pneumothorax, phoned to the ward.", "FINDINGS: Clear."),
        ("气胸，已电话通知。", "检查所见：心影不大。"),
    ],
)
def test_text_before_the_findings_heading_is_kept_apart(read, opening, rest):
    (study,) = read(["a", "p", "", f"{opening}\n{rest}"]).studies
    assert study.other_text == opening
    assert study.findings in ("Clear.", "心影不大。")


def test_an_impression_in_both_places_is_neither_lost_nor_doubled(read):
    rows = [[id_, "p", "", "Clear. IMPRESSION: Normal.", own] for id_, own in ("aN", "bX")]
    rows[0][-1] = "Normal."
    studies = read(*rows, header=[*HEADER, "impression"]).studies
    assert [study.impression for study in studies] == ["Normal.", "X\nNormal."]


@pytest.mark.parametrize(
    "header",
    [
        ["检查号", "患者ID", "图像路径", "影像所见", "诊断意见", "报告内容"],
        ["Study_ID", "Patient ID", "Image Path", "Findings", "Conclusion", "Report"],
    ],
)
def test_columns_under_other_names(read, header):
    (study,) = read(["a", "p", "", "Clear.", "Normal.", "ignored"], header, header=header).studies
    assert (study.id, study.patient, study.findings, study.impression) == (
        "a",
        "p",
        "Clear.",
        "Normal.",
    )


@pytest.mark.parametrize(
    ("cells", "ids"),
    [
        ([12, 13], ["12", "13"]),
        (["12.0", "13.0"], ["12", "13"]),
        (["1,001", "1 002", "１００３", "1.004"], ["1001", "1002", "1003", "1.004"]),
        (["1.0", "1.1"], ["1.0", "1.1"]),
        (["'007", '="008"'], ["007", "008"]),
        (["1.20E+02", "12E3"], ["120", "12E3"]),
    ],
)
def test_ids_that_have_been_through_a_spreadsheet(read, cells, ids):
    studies = read(*([cell, cell, "", ""] for cell in cells)).studies
    assert [study.id for study in studies] == [study.patient for study in studies] == ids


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["a", "1.10101E+17", "", ""], "row 4 has the patient 1.10101E.17, which .* rounded"),
        (["a", 1.1010119900307e17, "", ""], "row 4 has the patient .* rounded"),
        (["a", "#N/A", "", ""], "row 4 has the spreadsheet error #N/A under patient"),
        (["a", "p", "", "#NAME?"], "under findings"),
    ],
)
def test_what_a_spreadsheet_has_destroyed_is_refused(read, row, cause):
    with pytest.raises(FileError, match=cause):
        read(row)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    rows = [HEADER, [42, 7.0, None, "Clear._x000D_\nNo mass.", None, "a note in the margin"]]
    (study,) = read_collection(write_workbook(tmp_path / "a.xlsx", rows, [("A2", "00000")])).studies
    assert (study.id, study.patient, study.findings) == ("00042", "7", "Clear.\nNo mass.")


def test_a_workbooks_xml_is_guarded_too(tmp_path):
    with zipfile.ZipFile(write_workbook(tmp_path / "a.xlsx", [HEADER])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    parts["xl/worksheets/sheet1.xml"] = b"<a>" * 1000 + b"</a>" * 1000
    with pytest.raises(FileError, match="nested deeper"):
        read_collection(write_zip(tmp_path / "a.xlsx", parts.items()))


@pytest.mark.parametrize(
    "name",
    [
        "FILMS\\P{}\\im1.PNG",
        ".\\films\\p{}\\IM1.png",
        '"Q:\\Old export\\films\\p{}\\IM1.png"',
        "file:///Q:/Old%20export/films/p{}/IM1.png",
    ],
)
def test_paths_from_windows(read, tmp_path, name):
    films = [touch(tmp_path / "films" / f"p{n}" / "IM1.png") for n in range(2)]
    collection = read(*([n, n, name.format(n), ""] for n in range(2)))
    assert [study.images[0].path for study in collection.studies] == films
    assert len(collection.warnings) == ("Q:" in name)


def test_two_patients_paths_never_lead_to_one_file(read, tmp_path):
    touch(tmp_path / "IM1.png")
    studies = read(*([n, n, f"Q:\\export\\p{n}\\IM1.png", ""] for n in range(2))).studies
    assert [study.images for study in studies] == [(), ()]


def test_several_images_in_a_cell(read, tmp_path):
    films = [touch(tmp_path / f"{n}.png") for n in range(3)]
    (study,) = read(["a", "p", "0.png；1.png\n2.png", ""]).studies
    assert [image.path for image in study.images] == films
