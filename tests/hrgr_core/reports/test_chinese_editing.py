import pytest

from hrgr_core.drafts import DraftSentence, Source
from hrgr_core.nlp.languages import language
from hrgr_core.reports.completion import Completer
from hrgr_core.reports.editing import sentences_of, swap_edits
from hrgr_core.reports.fields import with_fields
from hrgr_core.reports.provenance import Origin, SourcedText
from hrgr_core.reports.redrafting import TickEditor, Ticks
from hrgr_core.reports.report_terms import ReportIndex
from hrgr_core.reports.template_suggestions import suggest
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.mining import mine_groups
from hrgr_core.templates.wordings import clean_wording, field_expansions, wording_key

ZH = language("zh")
WORDINGS = {
    "effusion": "[左侧|右侧|双侧][少量|中等量|大量]胸腔积液。",
    "no-effusion": "未见胸腔积液。",
    "heart": "心影不大，纵隔不宽。",
    "cardiomegaly": "心影增大。",
    "trachea": "气管居中，胸廓对称。",
}
LIBRARY = TemplateLibrary(
    [Template(i, w, "general", language="zh") for i, w in WORDINGS.items()], ZH
)


def applied(report, edits):
    for edit in edits:
        report = edit.applied_to(report)
    return report.text


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("积液", [WORDINGS["effusion"], "未见胸腔积液。"]),
        ("未见积液", ["未见胸腔积液。"]),
        ("未见 积液", ["未见胸腔积液。"]),
        ("右胸腔积液", ["右侧[少量|中等量|大量]胸腔积液。"]),
        ("少量左侧积液", ["左侧少量胸腔积液。"]),
        ("气胸", []),
    ],
)
def test_completion_looks_inside_wordings(typed, offered):
    assert [each.wording for each in Completer(LIBRARY).complete(typed, {})] == offered


def test_guesses_become_fields_but_the_sides_of_the_heart_do_not():
    text = "右侧少量胸腔积液，左心室增大，约12 mm左右。"
    sentence = DraftSentence(text, Source.GENERATED, guesses=ZH.guesses(text))
    assert (
        with_fields(sentence)
        == "[右侧|左侧|双侧][少量|中等量|大量]胸腔积液，左心室增大，约12 mm左右。"
    )


def test_fields_as_an_input_method_types_them():
    assert clean_wording("【左｜右】肺结节，约【＃mm】【注】") == "[左|右]肺结节，约[#mm]【注】"
    assert field_expansions("[左|右]肺结节。") == ["肺结节。", "左肺结节。", "右肺结节。"]
    assert wording_key("心影不大, 纵隔不宽.") == wording_key(WORDINGS["heart"])


def test_a_tick_replaces_a_whole_template_of_several_clauses():
    pieces = [(WORDINGS[name], Origin(Source.TEMPLATE, name)) for name in ("heart", "no-effusion")]
    report = SourcedText.from_pieces(pieces)
    edits = TickEditor(report, {}, LIBRARY, Ticks({"cardiomegaly": True})).edits()
    assert applied(report, edits) == "心影增大。未见胸腔积液。"


def test_a_moved_sentence_gets_its_full_stop():
    report = SourcedText.typed("心影不大。未见积液")
    assert applied(report, swap_edits(*sentences_of(report, ZH), ZH)) == "未见积液。心影不大。"


def test_mining_finds_the_clauses_that_recur_inside_different_sentences():
    reports = ["胸廓对称，左肺见结节，边缘清。", "右肺见结节，边缘清，胸廓对称。"]
    assert [group.wordings for group in mine_groups(reports, ZH, 2)] == [(("胸廓对称。", 2),)]


def test_a_template_of_two_clauses_is_counted_whole_and_its_halves_are_not_suggested():
    survey = ReportIndex(ZH)
    for study in range(4):
        survey.add(study, SourcedText.typed(WORDINGS["heart"] + "两膈面光整。"), {})
    assert survey.frequency(WORDINGS["heart"]) == 4
    assert [each.text for each in suggest(LIBRARY, survey, 4, set())] == ["两膈面光整。"]
