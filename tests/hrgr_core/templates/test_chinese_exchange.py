"""Chinese templates come out of every kind of file as they went in."""

import csv

import pytest
from openpyxl import Workbook

from hrgr_core.nlp.languages import language
from hrgr_core.templates.exchange.files import read_library_file, write_library_file
from hrgr_core.templates.library import Template, TemplateLibrary

WORDINGS = ["[左|右|双]肺见直径≥[# mm]结节，边缘呈“毛刺”状；𠮷。", "肺内见结节影，约１．２ｃｍ。"]


@pytest.fixture
def exported(tmp_path):
    template = Template(
        "nodule", WORDINGS[0], "lungs", variants=(WORDINGS[1],), shortcut="结节", language="zh"
    )

    def export(suffix):
        path = tmp_path / f"模板{suffix}"
        write_library_file(TemplateLibrary([template], language("zh")), path)
        return path

    return export


def contents(path):
    (group,) = read_library_file(path).groups
    return list(group.wordings), group.shortcut, group.language


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_an_export_is_legible_and_is_read_back(exported, suffix):
    path = exported(suffix)
    assert WORDINGS[0] in path.read_text(encoding="utf-8-sig")
    assert contents(path) == (WORDINGS, "结节", "zh")


def test_a_csv_file_that_chinese_excel_has_saved_again(exported):
    path = exported(".csv")
    path.write_bytes(path.read_text(encoding="utf-8-sig").encode("gb18030"))
    assert contents(path) == (WORDINGS, "结节", "zh")


def test_a_csv_file_that_was_saved_as_a_workbook(exported, tmp_path):
    book = Workbook()
    with exported(".csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.reader(file):
            book.active.append(row)
    book.save(path := tmp_path / "模板.xlsx")
    assert contents(path) == (WORDINGS, "结节", "zh")


def test_a_label_in_either_width_is_one_group_and_a_total_is_no_template(tmp_path):
    rows = ["text,group,frequency", "心影不大。,ＸＩＮ。,3", "心影正常。,xin,", "合计,,3"]
    (path := tmp_path / "模板.csv").write_text("\n".join(rows), encoding="utf-8")
    assert contents(path)[0] == ["心影不大。", "心影正常。"]
    assert read_library_file(path).warnings == ["Row 4 is a total, and is not read."]
