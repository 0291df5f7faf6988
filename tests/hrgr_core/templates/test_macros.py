"""Macros from spreadsheets, RTF and XML. The files imitate real ones, in our own words."""

import csv
from xml.sax.saxutils import escape

import openpyxl
import pytest

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.nlp.languages import language
from hrgr_core.reports.fields import fields_in
from hrgr_core.templates import editing
from hrgr_core.templates.files import load_library_file, write_library_file
from hrgr_core.templates.importing import plan_import
from hrgr_core.templates.library import TemplateLibrary, stock_templates
from hrgr_core.templates.macros import convert_fields
from hrgr_core.templates.patches import describe_patch

EN = language("en")
STOCK = TemplateLibrary(stock_templates(EN), EN)
FOREIGN = "A [side:left/right] chest tube ends at ***.\n\nThe air gap is [ ] mm."
OURS = "A [left|right] chest tube ends at [ ].\n\nThe air gap is [# mm]."
RTF_HEAD = r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fnil\fcharset0 Arial;}}\uc1\pard\f0 "
SHOWN = "Tube: side:L/R/none\nGap gap, tip. Lungs\nNotes"
FIELDS = (
    '{\\xml}<?xml version="1.0" encoding="utf8"?><autotext version="2"><fields>'
    '<field type="3" start="6" length="13"><name>side</name><defaultvalue>R</defaultvalue>'
    '<choices><choice name="L">Left, at    cm.</choice><choice name="R">Right [site].</choice>'
    '<choice name="none"/></choices></field>'
    '<field type="1" start="24" length="3"><name>gap</name><defaultvalue>4 mm</defaultvalue>'
    "<customproperties><property><name>AllCaps</name></property></customproperties></field>"
    '<field type="4" start="29" length="3"><name>tip</name></field>'
    '<field type="1" start="34" length="5"><name>Lungs</name>'
    "<defaultvalue>The lungs are clear.</defaultvalue></field></fields></autotext>"
)
FILLED = "Tube: [Right ___.|Left, at ___ cm.]\nGap [4 mm], [tip: ]. The lungs are clear.\nNotes"


def rtf(text):
    return RTF_HEAD + text.replace("\n", "\\par\r\n") + "\\par\r\n}"


def autotext(*macros):
    entries = (
        f"<AutoText><Name>{n}</Name><ContentText>{t}</ContentText></AutoText>" for n, t in macros
    )
    return f"<PortalAutoTextExport>{''.join(entries)}</PortalAutoTextExport>"


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def planned(*paths, library=STOCK):
    return plan_import(load_library_file(*paths), library)


def imported(*paths, library=STOCK):
    return planned(*paths, library=library).edit.patch.applied_to(library)


def macros(library):
    return {t.shortcut: t.wording for t in library if t.is_macro}


@pytest.mark.parametrize(
    ("foreign", "ours"),
    [
        ("[] and [  ] and *** and [___]", "[ ] and [ ] and [ ] and [ ]"),
        ("*** x *** cm, [] cmH2O", "[ ] x [# cm], [ ] cmH2O"),
        ("[left/right]", "[left|right]"),
        ("[Side: left / right]", "[left|right]"),
        ("[1/2/3] mm", "[1|2|3] mm"),
        ("[PA/lateral / AP]", "[PA/lateral|AP]"),
        ("[s/p CABG/native]", "[s/p CABG|native]"),
        ("[10:30/11:00]", "[10:30|11:00]"),
        ("[history:]", "[history: ]"),
        ("[<No change and/or gain.>]", "[No change and/or gain.]"),
        ("［部位：左／右］侧，【 】毫米", "[左|右]侧，[# 毫米]"),
    ],
)
def test_other_systems_fields_become_ours(foreign, ours):
    assert convert_fields(foreign) == ours == convert_fields(ours)
    assert len(fields_in(ours)) == ours.count("[")


@pytest.mark.parametrize(
    "text",
    [
        "[sic] [1] and/or",
        "[n/a]",
        "[mm/dd/yyyy]",
        "[a/b|c]",
        "*** CALL NOW ***",
        "*" * 20,
        "【印象】",
    ],
)
def test_what_is_no_list_or_blank_stays(text):
    assert convert_fields(text) == text


def test_a_sheet_and_a_workbook_keep_names_lines_and_fields(tmp_path):
    rows = [["Macro Name", "Content", "Group"], ["Chest tube check", FOREIGN, "ICU"]]
    rows.append(["apex", "An apical cap.", "ICU"])
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for name in ("a.csv", "a.xlsx"):
        assert macros(imported(tmp_path / name)) == {
            "Chest tube check": OURS,
            "apex": "An apical cap.",
        }


def test_each_rtf_file_is_a_macro_with_the_files_name(tmp_path):
    wordpad = saved(tmp_path / "tube_check.rtf", rtf(FOREIGN) + "\r\n\0")
    fonts = r"{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fnil\fcharset134 SimSun;}}\f0 "
    chinese = saved(tmp_path / "肺.RTF", fonts + r"\'b7\'ce\'d1\'d7\par \u-10174?\u-8265?}")
    assert macros(imported(wordpad, chinese)) == {"tube check": OURS, "肺": "肺炎\n𠮷"}


def test_an_rtf_table_is_a_sheet(tmp_path):
    table = (
        r"Our macros\par\trowd\cellx99\cellx999\intbl Name\cell Text\cell\row"
        r"\trowd\intbl two ribs\cell One | rib.\par Another [a/b].\cell\row "
    )
    path = saved(tmp_path / "all.rtf", rtf(table))
    assert macros(imported(path)) == {"two ribs": "One | rib.\nAnother [a|b]."}


@pytest.mark.parametrize("above", ["", "Shifted\n"])
def test_powerscribes_fields_get_their_whole_choices(tmp_path, above):
    source = f"{rtf(above + SHOWN)}\r\n {FIELDS}"
    entry = f"<AutoText><Name>a tube</Name><ContentRTF>{escape(source)}</ContentRTF>"
    files = {
        "a tube.rtf": source,
        "rtf.xml": f"<Export>{entry}</AutoText></Export>",
        "both.xml": f"<Export>{entry}<ContentText>{above}{SHOWN}</ContentText></AutoText></Export>",
    }
    for name, text in files.items():
        assert macros(imported(saved(tmp_path / name, text))) == {"a tube": above + FILLED}


def test_plainer_xml_in_utf16(tmp_path):
    xml = '<macros><macro name="two lines">One ***.<br/>Two.</macro></macros>'
    assert macros(imported(saved(tmp_path / "a.xml", xml, "utf-16"))) == {
        "two lines": "One [ ].\nTwo."
    }


def test_a_departments_export_has_repeats_and_empty_macros(tmp_path):
    entries = [("rib", "A rib."), ("Rib", "Two ribs."), ("rib", "A rib."), ("none", " ")]
    path = saved(tmp_path / "a.xml", autotext(*entries, ("same", "A rib.")))
    library = imported(path)
    assert macros(library) == {"rib": "A rib.", "Rib 2": "Two ribs.", "same": "A rib."}
    assert planned(path).edit.warnings == (
        "The macro “none” is left out. A wording needs at least one word.",
        "macro “Rib”: The name “Rib” is taken, so this macro is named “Rib 2”.",
    )
    assert planned(path, library=library).unchanged == 3


def test_importing_a_name_again_updates_it_and_a_reversal_needs_confirming(tmp_path):
    library = imported(
        saved(tmp_path / "a.xml", autotext(("my apex", "A tube.\nNo pneumothorax.")))
    )
    newer = saved(tmp_path / "b.xml", autotext(("my apex", "A tube.\nA pneumothorax.")))
    plan = planned(newer, library=library)
    assert (plan.added, plan.changed, len(plan.reversals)) == (0, 1, 1)
    assert describe_patch(plan.edit.patch.reverse(library), plan.edit.patch) == [
        "Changed: my apex",
        "    − No pneumothorax.",
        "    + A pneumothorax.",
    ]


def test_a_macro_never_reaches_the_model_or_disturbs_a_template_with_its_text(tmp_path):
    stock = STOCK.get("no-pneumothorax")
    library = imported(saved(tmp_path / "a.xml", autotext(("no air", stock.wording))))
    (macro,) = (t for t in library if t.is_macro)
    form = editing.TemplateForm(macro.wording, "no air", manual=False)
    library = editing.revise(library, macro.id, form).patch.applied_to(library)
    library = editing.create(library, editing.TemplateForm("A\nB")).patch.applied_to(library)
    assert all(t.manual for t in library if t.is_macro)
    assert (library.retrievable, library.match(stock.wording)) == (STOCK.retrievable, stock)
    with pytest.raises(HrgrError, match="cannot be joined"):
        editing.merge(library, [stock.id], macro.id)


@pytest.mark.parametrize("name", ["all.csv", "all.json"])
def test_macros_come_back_from_an_export(tmp_path, name):
    entries = [("tube check", FOREIGN), ("clear", STOCK.get("lungs-clear").wording)]
    library = imported(
        saved(tmp_path / "a.xml", autotext(*entries, ("肺 结节", "见结节。\n- 随访")))
    )
    write_library_file(library, tmp_path / name)
    assert list(imported(tmp_path / name)) == list(library)
    assert not planned(tmp_path / name, library=library).edit.patch.changes_library


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.rtf", rtf("No effusion.")[:-12], "cut short"),
        ("a.rtf", rtf(r"{\deleted No }effusion."), "tracked changes"),
        ("a.rtf", rtf("Other text.") + FIELDS, "lacks the field 'side'"),
        ("a.rtf", "No effusion.", "is not RTF"),
        ("a.rtf", rtf(""), "holds no templates"),
        ("a.xml", autotext(("a", "b"))[:-9], "is not XML"),
        ("a.xml", "<patients/>", "holds no templates"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, text, cause):
    with pytest.raises(FileError, match=f"{name}.*{cause}"):
        load_library_file(saved(tmp_path / name, text))
