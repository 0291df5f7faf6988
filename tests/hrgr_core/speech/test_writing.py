"""From what Whisper heard to the report. In these tests, "^" precedes a doubtful word."""

import re

import pytest

from hrgr_core.nlp.languages import language, language_of
from hrgr_core.reports.changes import State
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit, stated_in
from hrgr_core.reports.problems import Place
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report, Section, StoredDraft
from hrgr_core.reports.signing import StudyContext
from hrgr_core.speech.phrases import steps_of
from hrgr_core.speech.writer import DictationWriter
from hrgr_core.templates.library import Template, TemplateLibrary
from tests.support.drafts import a_document, asking_draft, draft_of

FINDINGS = Section.FINDINGS
MACROS = [
    Template("macro-1", "Lungs are clear.\nIMPRESSION: Normal chest.", shortcut="normal chest 2"),
    Template("macro-2", "There is a [small|large] left effusion.", shortcut="left side effusion"),
]
CHINESE_MACROS = [
    Template("macro-1", "左侧[少量|大量]积液。", shortcut="左侧积液"),
    Template("macro-2", "见气胸。", shortcut="气胸"),
    Template("macro-3", "未见气胸。", shortcut="无气胸"),
    Template("macro-4", "心影不大。", shortcut="心影"),
]


class Dictating:
    """A report whose findings have a cursor at "‸", or a selection between "«" and "»"."""

    def __init__(self, findings="‸", document=None):
        macros = {"en": MACROS, "zh": CHINESE_MACROS}
        self.document = document or ReportDocument(lambda at: TemplateLibrary(macros[at.code], at))
        plain, start = re.sub("[‸«»]", "", findings), re.search("[‸«]", findings).start()
        if document is None:
            self.document.load(Report(findings=SourcedText.typed(plain)))
        self.writer = DictationWriter(self.document)
        self.cursor = self.writer.anchor(FINDINGS, start, max(findings.find("»") - 1, start))

    def say(self, *phrases):
        for phrase in phrases:
            marks = [m.span(1) for m in re.finditer(r"\^([a-zA-Z\d]+|.)", phrase)]
            doubtful = [(a - n, b - n) for n, (a, b) in enumerate(marks, 1)]
            steps = steps_of(phrase.replace("^", ""), doubtful, language_of(phrase))
            self.refusal = self.writer.write(steps, self.cursor)
        return self.document.findings.text


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Heart is normal, comma, Lungs are clear. Period.", "Heart is normal, lungs are clear."),
        ("no effusion full stop no mass semicolon stable", "No effusion. No mass; stable"),
        ("A mass, open paren, old, close paren, period.", "A mass (old)."),
        ("Lungs clear, new line, heart normal.", "Lungs clear\nHeart normal."),
        ("Clear. New paragraph. Normal.", "Clear.\n\nNormal."),
        ("There is a new line in the SVC.", "There is a new line in the SVC."),
        ("Gas in the colon over a period of days.", "Gas in the colon over a period of days."),
        ("No. Pneumothorax.", "No pneumothorax."),
        ("A two point five by three centimeter mass.", "A 2.5 x 3 cm mass."),
        ("Twenty-one millimetres, .5cm, 3 to four cm", "21 mm, 0.5 cm, 3 to 4 cm"),
        ("One hundred and five millimeters, one and a half cm", "105 mm, 1.5 cm"),
        ("Fifty percent loss at T twelve on two views.", "50% loss at T12 on two views."),
        ("Ratio zero point five five.", "Ratio 0.55."),
        ("Right PICC, Kerley B lines, plural fluid.", "Right PICC, Kerley B lines, pleural fluid."),
        ("^No ^left-sided mass of 2.^5 centimeters.", "⟦No⟧ ⟦left-sided⟧ mass of ⟦2.5⟧ cm."),
        ("A ^five millimeter nodule^.", "A ⟦5⟧ mm ⟦nodule⟧."),
        ("Wrong words, scratch that, right words.", "Right words."),
        ("Sign the report.", "Sign the report."),
        ("Thanks for watching!", ""),
        ("[BLANK_AUDIO] ...", ""),
        ("(music)", ""),
        ("^左肺见三点五乘两厘米结节逗号边缘清晰,句号。", "⟦左肺见3.5×2cm结节⟧，⟦边缘清晰⟧。"),
        ("两肺清晰。换行。十二毫米。", "⟦两肺清晰⟧。\n⟦12mm⟧。"),
        ("见气胸,右肺、纵隔(陈旧)", "⟦见气胸⟧，⟦右肺、纵隔（陈旧）⟧"),
    ],
)
def test_speech_is_written_as_reports_are(heard, written):
    assert Dictating().say(heard) == written


@pytest.mark.parametrize(
    ("before", "phrases", "after"),
    [
        ("Small «left» effusion.", ["Right."], "Small right effusion."),
        ("«Left» PICC.", ["Right."], "Right PICC."),
        ("Clear. «Normal heart.» No mass.", ["big heart."], "Clear. Big heart. No mass."),
        ("There is a «small» mass.", ["8 millimeter."], "There is an 8 mm mass."),
        ("It is an «old» mass.", ["New."], "It is a new mass."),
        ("Effusion‸.", ["On the left, period."], "Effusion on the left."),
        ("‸", ["There is no.", "Mass.", "Comma, or nodule."], "There is no mass, or nodule."),
        ("‸Clear.", ["Big heart.", "No mass."], "Big heart. No mass. Clear."),
        ("LUNGS: ‸\nHEART: Normal.", ["clear."], "LUNGS: Clear.\nHEART: Normal."),
        ("‸LUNGS: Clear.\nHEART: Big.", ["Rotated."], "Rotated.\nLUNGS: Clear.\nHEART: Big."),
        (
            "‸A [left|right] [# mm] mass.",
            ["Next field, right, next field, six."],
            "A right 6 mm mass.",
        ),
        ("A «[left|right]» mass.", ["Choose ^two."], "A ⟦right⟧ mass."),
        ("A [left|ri‸ght] mass.", ["Leave it out."], "A mass."),
        ("A ⟦left⟧ mass.‸", ["Next field.", "Right."], "A right mass."),
        ("«[左侧|右侧]»胸腔积液。", ["右。"], "⟦右侧⟧胸腔积液。"),
        ("肺清晰。‸", ["插入宏左侧积液。"], "肺清晰。⟦左侧⟧[少量|大量]⟦积液⟧。"),
        ("肺清晰。‸", ["插入宏气胸。"], "肺清晰。⟦见气胸⟧。"),
        ("肺清晰。‸", ["插入宏心影。"], "肺清晰。心影不大。"),
        ("A «left» mass.", ["Light.", "Scratch that.", "Right."], "A right mass."),
        ("Clear.‸", ["One thing.", "Another.", "Scratch that.", "Scratch that."], "Clear."),
        ("‸", ["Macro left side effusions.", "Large."], "There is a large left effusion."),
    ],
)
def test_words_fit_where_they_land(before, phrases, after):
    assert Dictating(before).say(*phrases) == after


def test_a_macro_fills_its_sections_and_no_near_name_stands_for_another_side():
    dictating = Dictating()
    assert dictating.say("Insert macro, normal chest two.") == "Lungs are clear."
    assert dictating.document.report().impression == "Normal chest."
    dictating.say("Scratch that.")
    assert dictating.document.report().is_empty
    assert dictating.say("Macro right side effusion. Large.") == ""
    assert dictating.refusal == "No macro is called “right side effusion”."
    assert dictating.say("Macro ^left side effusion.") == ""
    assert "not heard clearly" in dictating.refusal


def test_a_place_follows_typing_and_a_changed_selection_is_not_replaced():
    dictating = Dictating("Small «left» effusion.")

    def type_(text):
        dictating.document.record_typing(FINDINGS, SourcedText.typed(text))

    type_("Clear. Small left effusion.")
    assert dictating.say("Right.") == "Clear. Small right effusion."
    type_("Clear. Small rigid effusion.")
    assert dictating.say("Scratch that.") == "Clear. Small rigid effusion."
    assert "has been edited" in dictating.refusal
    dictating = Dictating("Small «left» effusion.")
    dictating.document.edit(FINDINGS, [Edit(6, 10, SourcedText.typed("loculated"))])
    assert dictating.say("Right.") == "Small loculated right effusion."


def test_speech_erases_no_open_question_and_enters_no_signed_report():
    document = a_document()
    document.apply_draft(StoredDraft(1, 1, asking_draft()))
    question = next(span for span in document.findings.spans if span.origin.question)
    dictating = Dictating("‸", document)
    dictating.cursor = dictating.writer.anchor(FINDINGS, question.start, question.end)
    asked = document.findings.text[question.start : question.end]
    assert f"{asked} Yes." in dictating.say("Yes.")
    document.set_state(State.SIGNED)
    assert "mass" not in dictating.say("A mass.")
    assert dictating.refusal


def test_awaited_speech_keeps_a_draft_away_and_blocks_signing():
    class Speech:
        def awaited_places(self):
            return [Place(FINDINGS, 0, 0)]

    document = a_document()
    document.inputs.slow = Speech()
    assert not document.apply_draft(StoredDraft(1, 1, draft_of("heart")))
    problems = document.sign(StudyContext(1)).problems
    document.sign(StudyContext(1), problems)
    assert [problem.blocks for problem in problems] == [True]
    assert document.state is State.EDITABLE


def test_chinese_that_was_heard_with_confidence_still_blocks_signing():
    dictating = Dictating("肺清晰。‸")
    dictating.say("见气胸。")  # "未" was lost.
    problems = dictating.document.sign(StudyContext(1)).problems
    assert any(each.blocks and "见气胸" in each.message for each in problems)


def test_a_doubtful_word_is_read_as_it_was_heard():
    for text, code in (
        ("⟦No⟧ pneumothorax. Small ⟦effusion⟧.", "en"),
        ("⟦未⟧见气胸。胸腔积液。", "zh"),
    ):
        assert stated_in(SourcedText.typed(text), language(code)) == {"effusion"}
