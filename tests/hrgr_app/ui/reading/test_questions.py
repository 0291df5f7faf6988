from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hrgr_app.jobs.model_process import ModelState
from hrgr_app.services.reading import open_case
from hrgr_app.services.settings import READ_FIRST, choose_report_language
from hrgr_app.ui.reading.writing import NORMAL_REPORT
from hrgr_core.drafts import Draft, DraftSentence, Question, Source
from hrgr_core.nlp.languages import language
from hrgr_core.reports.report import NormalReport
from tests.support.drafts import asking_draft
from tests.support.editing import enter_with_input_method, paste
from tests.support.report_desk import ask_to_sign, offer, press, tick, ticked, write
from tests.support.window import select

BEFORE, AFTER = "The heart is normal in size. The lungs are clear.", "No rib fracture."
DRAFTED = f"{BEFORE} [Pneumothorax?] [Pleural effusion?] {AFTER}"


@pytest.fixture
def open_with(add_study, open_desk, workspace):
    def open_(draft):
        add_study(1)
        add_study(2)
        offer(workspace, draft)
        desk = open_desk()
        desk.wait_for_draft()
        return desk

    return open_


@pytest.fixture
def desk(open_with):
    return open_with(asking_draft())


def still_open(desk):
    return [each.finding for each in desk.document.open_questions()]


def reopen(desk):
    for study_id in (2, 1):
        desk.session.open(study_id)
        desk.wait_for_study(study_id)
    desk.wait_for_draft()


def test_one_key_answers_each_question_in_its_place_and_one_undoes_it(desk, workspace):
    assert (desk.findings, ticked(desk)) == (DRAFTED, set())
    assert desk.form.legend.question.title.text() == "Pneumothorax?  (+1)"
    press("F7")
    assert "There is a [right|left] pneumothorax. [Pleural effusion?]" in desk.findings
    assert (
        "2   right   (read off the image)"
        in desk.reading.writing.fields[desk.form.findings].choices.texts()
    )
    press("Ctrl+Z")
    assert (desk.findings, still_open(desk)) == (DRAFTED, ["pneumothorax", "effusion"])

    press("F8", "F7", "1")
    assert desk.findings == f"{BEFORE} No pneumothorax. There is left pleural effusion. {AFTER}"
    assert not desk.form.legend.question.isVisible()
    desk.sign()
    assert open_case(workspace, 1).report.ticks == {"pneumothorax": False, "effusion": True}


def test_the_keys_answer_the_question_at_the_cursor_from_any_pane(desk):
    press("Tab", "Tab", "Ctrl+2", "Alt+N")
    assert desk.findings == f"{BEFORE} [Pneumothorax?] No pleural effusion. {AFTER}"


def test_a_double_click_answers_one_question(desk):
    button = desk.form.legend.question.no
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    QTest.mouseDClick(button, Qt.MouseButton.LeftButton)
    assert still_open(desk) == ["effusion"]


def test_an_open_question_blocks_signing_the_impression_and_the_normal_report(desk):
    normal = NormalReport("No pneumothorax. No effusion.", "Normal.")
    desk.window.jobs.settings.set(NORMAL_REPORT, normal)
    press("Ctrl+I", "Ctrl+Shift+N")
    assert (desk.findings, desk.form.impression.toPlainText()) == (DRAFTED, "")
    assert "Answer the open question first: Pneumothorax?" in desk.window.status.message.text()
    for key in ("Ctrl+Return", "Ctrl+Shift+Return"):
        assert ask_to_sign(desk, key) == ["unfilled_field"] * 2
        press("Shift+Return", "Shift+Return", "Escape")
        assert not desk.session.is_busy
    press("F8", "F8", "Ctrl+I")
    assert desk.form.impression.toPlainText() == "No acute cardiopulmonary abnormality."


def test_a_deleted_question_stays_open_until_it_is_answered_or_left_out(desk, workspace):
    press("Ctrl+A")
    write("The heart is normal. The lungs are clear.")
    press("Ctrl+I")
    assert desk.form.impression.toPlainText() == ""
    reopen(desk)
    assert ask_to_sign(desk) == ["unfilled_field"] * 2
    press("F8", "Shift+F8")
    reopen(desk)
    assert desk.findings == "The heart is normal. The lungs are clear. No pneumothorax."
    desk.sign()


@pytest.mark.parametrize(
    ("select_first", "key"), [("?]", "Delete"), ("thorax", "X"), ("[Pneumothorax?]", "Backspace")]
)
def test_no_part_of_a_question_is_left_behind(desk, select_first, key):
    select(desk.form.findings, select_first)
    press(key)
    assert desk.findings.count("[") == desk.findings.count("?") == 1
    assert "neumo" not in desk.findings
    assert set(still_open(desk)) == {"pneumothorax", "effusion"}
    press("Ctrl+Z")
    assert desk.findings == DRAFTED


def test_backspace_takes_a_question_whole_and_one_undo_brings_it_back(desk):
    press("Tab", "Right", "Backspace")
    assert "neumo" not in desk.findings
    press("Ctrl+Z")
    assert desk.findings == DRAFTED


@pytest.mark.parametrize("prose", ["1 cm nodule.", "yes, 2 ribs.", "no other finding."])
def test_dictation_onto_a_question_is_text_and_answers_nothing(desk, prose):
    press("Tab", "Return")
    write(prose)
    assert desk.findings == DRAFTED.replace("[Pneumothorax?]", prose)
    assert "pneumothorax" in still_open(desk)


@pytest.mark.parametrize(
    ("sentence", "answers"),
    [
        ("Tiny apical pneumothorax.", True),
        ("No pneumothorax.", True),
        ("No right pneumothorax.", True),
        ("No left pneumothorax.", False),
        ("The trachea is midline.", False),
    ],
)
def test_a_finished_sentence_about_the_finding_answers_it(desk, sentence, answers):
    desk.type(f" {sentence[:-1]}")
    assert "[Pneumothorax?]" in desk.findings
    write(".")
    expected = DRAFTED.replace("[Pneumothorax?] ", "") if answers else DRAFTED
    assert desk.findings == f"{expected} {sentence}"
    assert ("pneumothorax" not in still_open(desk)) == answers


def test_pasted_and_unfinished_sentences_answer_too(desk):
    press("Ctrl+End")
    paste(desk.form.findings, " No pneumothorax. No effusion")
    desk.wait(lambda: still_open(desk) == ["effusion"])
    desk.sign()


def test_a_tick_answers_and_a_redraft_asks_nothing_again(desk):
    desk.wait(lambda: desk.window.jobs.model.state is ModelState.READY)
    tick(desk, "cardiomegaly")
    assert still_open(desk) == ["pneumothorax", "effusion"]
    tick(desk, "effusion")
    assert f"[Pneumothorax?] There is [left|right] pleural effusion. {AFTER}" in desk.findings
    press("F8")
    tick(desk, "cardiomegaly")
    tick(desk, "effusion")
    assert desk.findings == f"The lungs are clear. No pneumothorax. {AFTER}"
    assert still_open(desk) == []
    tick(desk, "pneumothorax")
    assert desk.findings == f"The lungs are clear. There is a [right|left] pneumothorax. {AFTER}"


def test_questions_and_answers_survive_a_restart(desk, open_desk):
    press("F8")
    desk.close()
    again = open_desk()
    again.wait_for_draft()
    again.session.open(1)
    again.wait_for_study(1)
    assert again.findings == f"{BEFORE} No pneumothorax. [Pleural effusion?] {AFTER}"
    press("F8")
    assert again.findings == f"{BEFORE} No pneumothorax. No pleural effusion. {AFTER}"


def test_a_newer_draft_asks_only_what_is_new(desk, workspace):
    press("F8", "F8")
    sentences = (DraftSentence(text, Source.GENERATED) for text in ("A mass.", "No mass."))
    first = asking_draft()
    offer(workspace, replace(first, questions=(*first.questions, Question("mass", 1, *sentences))))
    reopen(desk)
    assert still_open(desk) == ["mass"]
    press("F7")
    reopen(desk)
    assert ("A mass." in desk.findings, "lungs are clear" in desk.findings) == (True, False)


def test_who_reads_first_is_asked_before_a_normal_impression(desk):
    desk.window.jobs.settings.set(READ_FIRST, True)
    write("The lungs are clear. No effusion.")
    press("Ctrl+I")
    assert (desk.form.impression.toPlainText(), desk.form.legend.question.isVisible()) == ("", True)


def test_who_reads_first_is_asked_at_signing(desk):
    desk.window.jobs.settings.set(READ_FIRST, True)
    write("No effusion.")
    press("F8")
    assert (desk.findings, desk.form.legend.question.isVisible()) == ("No effusion.", False)
    assert ask_to_sign(desk) == ["unfilled_field"]
    press("F8", "Ctrl+D")
    reopen(desk)
    assert desk.findings == f"No effusion. No pneumothorax.\n{BEFORE} {AFTER}"
    desk.sign()


def test_a_chinese_draft_asks_and_is_answered_in_chinese(open_with, workspace):
    def ask(finding, *texts):
        return Question(finding, 1, *(DraftSentence(text, Source.TEMPLATE) for text in texts))

    with workspace.db.write() as tx:
        choose_report_language(tx, language("zh"))
    questions = (
        ask("pneumothorax", "右侧气胸。", "未见气胸。"),
        ask("effusion", "胸腔积液。", "未见胸腔积液。"),
    )
    sentences = (
        DraftSentence(text, Source.TEMPLATE) for text in ("两肺野清晰。", "心影大小正常。")
    )
    desk = open_with(Draft("1", tuple(sentences), language="zh", questions=questions))
    assert desk.findings == "两肺野清晰。[气胸？][胸腔积液？]心影大小正常。"
    press("F7", "Ctrl+End")
    enter_with_input_method(desk.form.findings, "左侧少量胸腔积液。")
    desk.wait(lambda: not still_open(desk))
    assert desk.findings == "两肺野清晰。右侧气胸。心影大小正常。左侧少量胸腔积液。"


def move_mouse(widget, point):
    none = Qt.MouseButton.NoButton
    at = QPointF(point)
    event = QMouseEvent(QEvent.Type.MouseMove, at, at, none, none, Qt.KeyboardModifier(0))
    QApplication.sendEvent(widget, event)


def test_the_viewer_is_told_of_the_question_and_of_what_the_mouse_is_on(desk):
    editor, checklist, in_focus, hovered = desk.form.findings, desk.panel.checklist, [], []
    desk.panel.findings_in_focus.connect(in_focus.append)
    desk.panel.findings_hovered.connect(hovered.append)
    press("F8", "Ctrl+Z")
    assert in_focus == [("effusion",), ("pneumothorax",)]

    for words in ("heart", "effusion?"):
        move_mouse(editor.viewport(), editor.cursorRect(editor.document().find(words)).center())
    move_mouse(editor.viewport(), editor.viewport().rect().bottomRight() - QPoint(2, 2))
    move_mouse(checklist.viewport(), checklist.visualItemRect(checklist.item(1)).center())
    QApplication.sendEvent(checklist.viewport(), QEvent(QEvent.Type.Leave))
    assert hovered == [("cardiomegaly",), ("effusion",), (), ("pneumothorax",), ()]
