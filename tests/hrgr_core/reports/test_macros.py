"""Finding a macro by its name, and writing it into a report's sections."""

import pytest

from hrgr_core.nlp.languages import language
from hrgr_core.reports.completion import Completer
from hrgr_core.reports.editing import stated_in
from hrgr_core.reports.macros import macro_sections, write_other_sections
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report, Section
from hrgr_core.templates.library import Template, TemplateLibrary, stock_templates
from tests.support.drafts import a_document

EN, ZH = language("en"), language("zh")
MACROS = {
    "normal chest": "The heart is normal.\nThe lungs are clear.",
    "normal chest portable": "Portable view.\nThe lungs are clear.",
    "pneumothorax": "A tube is in place.\nNo pneumothorax.",
    "正常胸片": "两肺纹理清晰。\n心影不大。",
}
OWN = [Template(f"macro-{name}", text, shortcut=name) for name, text in MACROS.items()]
COMPLETER = Completer(TemplateLibrary([*stock_templates(EN), *OWN], EN))


def offered(typed):
    return [each.template.shortcut for each in COMPLETER.complete(typed, {})]


def test_a_whole_name_comes_first_and_part_of_one_after_the_templates():
    assert offered("Normal Chest")[0] == "normal chest"
    assert offered("norm") == ["", "", "", "", "normal chest", "normal chest portable"]
    assert offered("macro port") == ["normal chest portable"]
    assert offered("正常胸") == ["正常胸片"]
    assert not any(offered("lungs are clear"))


def test_a_name_is_no_shortcut_and_a_macro_that_denies_it_is_marked():
    assert COMPLETER.expansion("pneumothorax") is None
    first = COMPLETER.complete("pneumothorax", {})[0]
    assert (first.template.shortcut, first.opposes) == ("pneumothorax", True)


@pytest.mark.parametrize(
    ("text", "written_in", "findings", "impression"),
    [
        (
            "FINDINGS:\n\nLungs: clear.\nPlan: none\nImpression\n1. Well.",
            EN,
            "Lungs: clear.\nPlan: none",
            "1. Well.",
        ),
        ("Clear.\nIMPRESSION: Well.", EN, "Clear.", "Well."),
        ("【影像所见】两肺清晰。\n诊断意见：正常。", ZH, "两肺清晰。", "正常。"),
    ],
)
def test_a_whole_report_is_split_at_its_sections(text, written_in, findings, impression):
    parts = macro_sections(text, Section.FINDINGS, written_in)
    assert parts == {Section.FINDINGS: findings, Section.IMPRESSION: impression}
    assert macro_sections(text, Section.ADDENDUM, written_in) == {Section.ADDENDUM: text}


def test_a_macro_adds_to_the_impression_and_leaves_this_studys_comparison():
    report = a_document()
    report.load(Report(comparison="2020-01-02.", impression="Mine."))
    texts = {Section.COMPARISON: "None.", Section.TECHNIQUE: "AP.", Section.IMPRESSION: "A.\nB."}
    for _ in range(2):
        write_other_sections(report, texts)
    assert [report.text(each).text for each in texts] == ["2020-01-02.", "AP.", "Mine.\nA.\nB."]


def test_the_sentences_that_a_field_only_offers_state_nothing():
    text = (
        "[The lungs are clear. No edema.|There is edema. There is a pneumothorax. Call.]\nA nodule."
    )
    assert stated_in(SourcedText.typed(text), EN) == stated_in(SourcedText.typed("A nodule."), EN)
