"""Chinese templates come out of every kind of file as they went in."""

import csv
import json
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from hrgr_core.errors import FileError
from hrgr_core.nlp.languages import language
from hrgr_core.templates import editing as op
from hrgr_core.templates.editing import TemplateForm
from hrgr_core.templates.files import from_cell, load_library_file, to_cell, write_library_file
from hrgr_core.templates.importing import plan_import
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary
from tests.support.templates import ENGLISH, STOCK, after

EMPTY = TemplateLibrary((), ENGLISH)
CURATED = after(
    STOCK,
    (op.create, TemplateForm('=HYPERLINK("x"), <b>&</b>; 𠮷 | 5%', "007")),
    (op.create, TemplateForm("- A [left|right] apical cap of [# mm].", "@cap", manual=True)),
    (op.add_wordings, "lungs-clear", ["Clear lungs.", "'Clear' lungs"]),
    (op.merge, ["pleura-clear", "no-large-effusion"], "no-effusion"),
    (op.retire, ["trachea-midline"]),
    (op.revise, "no-consolidation", TemplateForm("No focal consolidation.", manual=True)),
    (op.set_anatomy, ["no-acute-disease"], "lungs"),
    (op.order_anatomy, ANATOMY_ORDER[::-1]),
)
ROWS = [
    ["text", "group", "anatomy", "shortcut", "language"],
    ["The costophrenic angles are sharp, bilaterally.", "cpa", "pleura", "cpa", "en"],
    ["Sharp costophrenic angles.", "cpa", "", "", ""],
    ["两肺纹理清晰。", "", "lungs", "qx", "zh"],
]
EXPECTED = [
    ((ROWS[1][0], ROWS[2][0]), "pleura", "cpa", "en"),
    ((ROWS[3][0],), "lungs", "qx", "zh"),
]


def imported(path, library=EMPTY):
    return plan_import(load_library_file(path), library).edit.patch.applied_to(library)


def summary(library):
    return [(t.wordings, t.anatomy, t.shortcut, t.language) for t in library]


def save(path, rows, encoding="utf-8", separator=","):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


@pytest.mark.parametrize("name", ["all.csv", "all.json"])
@pytest.mark.parametrize("into", [EMPTY, STOCK, CURATED], ids=["empty", "stock", "itself"])
def test_an_export_comes_back_without_loss(tmp_path, name, into):
    write_library_file(CURATED, tmp_path / name)
    library = imported(tmp_path / name, into)
    assert (list(library), library.anatomy_order) == (list(CURATED), CURATED.anatomy_order)


def test_an_export_that_was_sorted_in_a_spreadsheet_keeps_its_leading_wordings(tmp_path):
    write_library_file(CURATED, path := tmp_path / "all.csv")
    header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    library = imported(save(path, [header, *sorted(rows)]))
    assert {t.id: t.wording for t in library} == {t.id: t.wording for t in CURATED}


def test_exported_cells_stay_text_in_a_spreadsheet(tmp_path):
    write_library_file(CURATED, path := tmp_path / "all.csv")
    rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert any("'007" in row for row in rows)


@given(st.text("'=+-@ 01.eamrytu", max_size=6))
def test_any_cell_reads_back_as_it_was(text):
    assert from_cell(to_cell(text)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_as_people_save_it(tmp_path, encoding, separator):
    header = [f" {name.title()} " for name in ROWS[0]]
    rows = [["Chest templates"], [], header, ROWS[1], [""] * 5, *ROWS[2:], []]
    assert summary(imported(save(tmp_path / "A.CSV", rows, encoding, separator))) == EXPECTED


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Chest")
    for row in (["Chest templates"], [], *ROWS, ["=No formula.", None, "general", 12]):
        sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert summary(imported(path)) == [*EXPECTED, (("=No formula.",), "general", "12", "en")]


def test_plain_text_is_a_group_a_line(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes("1. No cyst, bulla or bleb.\r\n\r\n• 1.5 cm azygos vein.\r\n".encode("utf-16"))
    assert [t.wording for t in imported(path)] == ["No cyst, bulla or bleb.", "1.5 cm azygos vein."]


def test_a_word_processors_punctuation_and_full_width_labels_change_nothing(tmp_path):
    rows = [["text", "anatomy", "language"], ["Chilaiditi's sign - mild.", "abdomen", "en"]]
    library = imported(save(tmp_path / "a.csv", rows))
    rows[1] = ["Chilaiditi’s sign – mild.", "Ａｂｄｏｍｅｎ", "ＥＮ"]
    plan = plan_import(load_library_file(save(tmp_path / "a.csv", rows)), library)
    assert (plan.unchanged, plan.edit.warnings) == (1, ())


def test_importing_twice_changes_nothing_more(tmp_path):
    path = save(tmp_path / "a.csv", ROWS)
    plan = plan_import(load_library_file(path), imported(path, STOCK))
    assert (plan.added, plan.changed, plan.unchanged) == (0, 0, 2)


def test_a_known_wording_extends_its_group_and_a_changed_meaning_is_warned_of(tmp_path):
    rows = [["text", "group"], ["The lungs are clear.", "a"], ["The lungs are not clear.", "a"]]
    plan = plan_import(load_library_file(save(tmp_path / "a.csv", rows)), STOCK)
    assert list(plan.edit.patch.templates) == ["lungs-clear"]
    assert plan.edit.warnings[0].startswith("row 2: ")
    assert "differ in" in plan.edit.warnings[0]


@pytest.mark.parametrize(
    ("given", "warned"),
    [
        ({"id": "no-edema", "merged_into": "edema"}, "template 1: .* differ in negation"),
        ({"id": "no-edema", "variants": ["Pulmonary edema."]}, "template 1: .* differ in negation"),
        ({"id": "mass", "retired": True}, "no other template describes"),
        ({"id": "a", "text": "Discussed with Dr. Lee."}, "template 1: .* a name, a date or an ID"),
    ],
)
def test_a_file_is_warned_of_as_the_same_edit_in_the_window_is(tmp_path, given, warned):
    record = given if "text" in given else given | {"text": STOCK.get(given["id"]).wording}
    (path := tmp_path / "a.json").write_text(json.dumps([record]))
    (warning,) = plan_import(load_library_file(path), STOCK).edit.warnings
    assert re.search(warned, warning)


def test_a_category_given_as_a_group_does_not_reword_what_drafts_hold(tmp_path):
    rows = [["text", "group"], ["Small left effusion.", "a"], ["There is no pneumothorax.", "a"]]
    with pytest.raises(FileError, match=r"row 2: .* means something else"):
        imported(save(tmp_path / "a.csv", rows), STOCK)
    rows[1][0] = "No pneumothorax."
    library = imported(save(tmp_path / "a.csv", rows), STOCK)
    assert library.get("no-pneumothorax").wording == "No pneumothorax."


def test_lists_that_each_count_from_one_do_not_overwrite_each_other(tmp_path):
    rows = [["id", "text", "group"], [1, "A cyst.", "a"], [2, "Cyst.", "a"]]
    library = imported(save(tmp_path / "a.csv", rows))
    for text in ("A bleb.", "A bulla."):
        (path := tmp_path / "b.json").write_text(json.dumps([{"id": 1, "text": text}]))
        library = imported(path, library)
    assert [t.wordings for t in library] == [("A cyst.", "Cyst."), ("A bleb.",), ("A bulla.",)]


def test_what_a_file_keeps_out_of_drafts_is_not_added_to_them(tmp_path):
    rows = [["text", "manual", "id"], ["The lungs are clear.", "yes"], ["Cyst. Bleb.", "", "two"]]
    library = imported(save(tmp_path / "a.csv", rows), STOCK)
    assert {"lungs-clear", "two"}.isdisjoint(t.id for t in library.defaults + library.retrievable)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "text,group\n", "holds no templates"),
        ("a.csv", "sentence,group\nA cyst.,a\n", "no header row with the columns text"),
        ("a.csv", "text,group\nA cyst.,a\n,b\n", "row 3 has no text"),
        ("a.csv", 'text,group\nA cyst.,a\n"A bleb.,b\n', "row 3 has a quotation mark"),
        ("a.csv", "text,group\nA cyst, or bleb.,a\n", "row 2 has 3 cells"),
        ("a.csv", "text\nA cyst.\nA [left|right bleb.\n", "row 3 .* field is not complete"),
        ("a.csv", "text,shortcut\nA cyst.,c\nA bleb.,C\n", "row 3: The shortcut"),
        ("a.csv", "text\nA cyst.\n#NAME?\n", "row 3 holds #NAME"),
        ("a.csv", "text,language\nA cyst.,Klingon\n", "row 2: The language"),
        ("a.csv", "text,group,anatomy\nA cyst.,a,lungs\nCyst.,a,heart\n", "row 3 has the anatomy"),
        ("a.csv", "text,id,merged into\nA cyst.,a,b\nA bleb.,b,a\n", "row 2: It is merged into"),
        ("a.json", '{"templates": [\n{"text": }]}', "line 2 is not valid JSON"),
        ("a.json", json.dumps([{"text": "A cyst."}, {"text": ["x"]}]), "template 2 has a value"),
        ("a.json", json.dumps({"format": 2, "templates": []}), "newer version"),
        ("a.txt", "A cyst.\tlungs\n", "line 1 has several columns"),
        ("a.xlsx", "text\nA cyst.\n", "not an xlsx workbook"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_its_row_and_cause(tmp_path, name, content, cause):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(FileError, match=cause) as refusal:
        imported(path)
    assert refusal.value.path == path


def test_an_export_that_fails_names_the_file_and_leaves_nothing(tmp_path):
    for name, cause in (("a.docx", ".csv or .json"), ("missing/a.csv", "cannot be written")):
        with pytest.raises(FileError, match=cause):
            write_library_file(STOCK, tmp_path / name)
    assert list(tmp_path.iterdir()) == []


# Chinese templates must come out of every kind of file as they went in.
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
    (group,) = load_library_file(path).groups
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
    assert load_library_file(path).warnings == ["Row 4 is a total, and is not read."]
