"""Columns, identifiers, statuses and dates, as RIS exports and spreadsheets write them."""

from datetime import datetime

import pytest

from hrgr_core.errors import FileError
from hrgr_core.ris.cells import parse_status, read_accessions
from hrgr_core.ris.dates import DateOrder, evident_order, parse_moment
from hrgr_core.ris.sheet import Field, read_sheet


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (
            "Accession Number,Patient Status,Patient MRN,Report Text,Exam Completed Date,"
            "Report Created Date,Report Finalized Date,Report Created By,Report Finalized By",
            "accession - patient-id report exam-date - signed - signer",
        ),
        ("ACC_NUM,PAT_ID,LINE,NARRATIVE,RESULT_STATUS", "accession patient-id line report status"),
        (
            "AccessionNumber,PatientName,DOB,Findings,Conclusion",
            "accession patient-name born findings impression",
        ),
        (
            "检查号,住院号,姓名,性别,影像表现,诊断意见,报告医生,审核医生,报告时间,审核时间,报告状态",
            "accession - patient-name sex findings impression - signer - signed status",
        ),
    ],
)
def test_the_usual_columns_are_recognised(tmp_path, header, expected):
    (path := tmp_path / "ris.csv").write_text(f"Export of March\n\n{header}\n", encoding="utf-8")
    sheet = read_sheet(path)
    fields = {name: field for field, name in sheet.columns.items()}
    assert " ".join(fields.get(name, "-") for name in sheet.table.columns) == expected


def test_other_columns_are_listed_and_can_be_chosen(tmp_path):
    (path := tmp_path / "ris.csv").write_text("Befunde\nAuftrag;Befund;MRN\n7;Clear.;1\n")
    with pytest.raises(FileError, match="accession number; choose one of: auftrag, befund"):
        read_sheet(path).check_is_complete()
    chosen = {Field.ACCESSION: "Auftrag", Field.REPORT: "BEFUND", Field.PATIENT_ID: ""}
    assert read_sheet(path, chosen).columns == {"accession": "auftrag", "report": "befund"}


def test_neither_a_status_nor_half_a_report_is_overlooked_under_an_unusual_name(tmp_path):
    text = "Accession,Geschlecht,Stage,Befund,Impression\n7,F,Preliminary,No effusion.,Normal.\n"
    (path := tmp_path / "ris.csv").write_text(text)
    assert read_sheet(path).columns[Field.STATUS] == "stage"
    with pytest.raises(FileError, match="“befund” may be part of the report"):
        read_sheet(path).check_is_complete()
    for name in ("befund", ""):
        read_sheet(path, {Field.FINDINGS: name}).check_is_complete()


@pytest.mark.parametrize(
    ("cell", "accessions"),
    [
        ("4200.0", ["4200"]),
        ('="0042"', ["0042"]),
        ("'0042", ["0042"]),
        ("1,234,567", ["1234567"]),
        ("1.234567E+06", ["1234567"]),
        ("1.23457E+11", [None]),
        ("A1001; A1002", ["A1001", "A1002"]),
        ("10001,10002", ["10001", "10002"]),
        ("A1001/A1002", ["A1001", "A1002"]),
        ("CR 24/1234", ["CR 24/1234"]),
    ],
)
def test_accession_numbers(cell, accessions):
    assert read_accessions(cell) == accessions


def test_only_a_certain_word_is_a_status():
    words = ("Final Report", "Auth (Verified)", "已审核", "Unverified", "未审核", "Canceled")
    assert list(map(parse_status, words)) == [*["final"] * 3, *["preliminary"] * 2, "cancelled"]
    assert not any(map(parse_status, ("C", "Completed", "Not final", "2", "")))


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-04 14:05:00", "2024/3/4 14:05", "20240304140500", "04/03/2024 2:05 PM"),
        *("4.3.24 14:05", "04-MAR-24 14:05", "Monday, March 4, 2024 2:05 PM", "45355.586805556"),
        *("2024年3月4日 14:05", "2024/3/4 下午 2:05", "2024-03-04T14:05:00.000"),
    ],
)
def test_dates(cell):
    assert parse_moment(cell, DateOrder.DAY_FIRST) == datetime.fromisoformat("2024-03-04 14:05")


def test_a_date_is_never_guessed():
    assert not any(parse_moment(cell, None) for cell in ("04/03/2024", "1960", "12", "31/02/2024"))
    assert parse_moment("25/03/60", None).year == 1960
    assert evident_order(["04/03/2024", "03/25/2024"]) is DateOrder.MONTH_FIRST
    assert evident_order(["25/03/2024", "03/25/2024"]) is None
