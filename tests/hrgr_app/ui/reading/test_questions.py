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
from tests.support.report_driver import ask_to_sign, offer, press, tick, ticked, write
from tests.support.window import select

BEFORE, AFTER = "The heart is normal in size. The lungs are clear.", "No rib fracture."
DRAFTED = f"{BEFORE} [Pneumothorax?] [Pleural effusion?] {AFTER}"


@pytest.fixture
def open_with(add_study, open_gui, workspace):
    def open_(draft):
        add_study(1)
        add_study(2)
        offer(workspace, draft)
        gui = open_gui()
        gui.wait_for_draft()
        return gui

    return open_


@pytest.fixture
def gui(open_with):
    return open_with(asking_draft())


def still_open(gui):
    return [each.finding for each in gui.document.open_questions()]


def reopen(gui):
    for study_id in (2, 1):
        gui.session.open(study_id)
        gui.wait_for_study(study_id)
    gui.wait_for_draft()


def test_one_key_answers_each_question_in_its_place_and_one_undoes_it(gui, workspace):
    assert (gui.findings, ticked(gui)) == (DRAFTED, set())
    assert gui.form.legend.question.title.text() == "Pneumothorax?  (+1)"
    press("F7")
    assert "There is a [right|left] pneumothorax. [Pleural effusion?]" in gui.findings
    assert (
        "2   right   (read off the image)"
        in gui.reading.writing.fields[gui.form.findings].choices.texts()
    )
    press("Ctrl+Z")
    assert (gui.findings, still_open(gui)) == (DRAFTED, ["pneumothorax", "effusion"])

    press("F8", "F7", "1")
    assert gui.findings == f"{BEFORE} No pneumothorax. There is left pleural effusion. {AFTER}"
    assert not gui.form.legend.question.isVisible()
    gui.sign()
    assert open_case(workspace, 1).report.ticks == {"pneumothorax": False, "effusion": True}


def test_the_keys_answer_the_question_at_the_cursor_from_any_pane(gui):
    press("Tab", "Tab", "Ctrl+2", "Alt+N")
    assert gui.findings == f"{BEFORE} [Pneumothorax?] No pleural effusion. {AFTER}"


def test_a_double_click_answers_one_question(gui):
    button = gui.form.legend.question.no
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    QTest.mouseDClick(button, Qt.MouseButton.LeftButton)
    assert still_open(gui) == ["effusion"]


def test_an_open_question_blocks_signing_the_impression_and_the_normal_report(gui):
    normal = NormalReport("No pneumothorax. No effusion.", "Normal.")
    gui.window.jobs.settings.set(NORMAL_REPORT, normal)
    press("Ctrl+I", "Ctrl+Shift+N")
    assert (gui.findings, gui.form.impression.toPlainText()) == (DRAFTED, "")
    assert "Answer the open question first: Pneumothorax?" in gui.window.status.message.text()
    for key in ("Ctrl+Return", "Ctrl+Shift+Return"):
        assert ask_to_sign(gui, key) == ["unfilled_field"] * 2
        press("Shift+Return", "Shift+Return", "Escape")
        assert not gui.session.is_busy
    press("F8", "F8", "Ctrl+I")
    assert gui.form.impression.toPlainText() == "No acute cardiopulmonary abnormality."


def test_a_deleted_question_stays_open_until_it_is_answered_or_left_out(gui, workspace):
    press("Ctrl+A")
    write("The heart is normal. The lungs are clear.")
    press("Ctrl+I")
    assert gui.form.impression.toPlainText() == ""
    reopen(gui)
    assert ask_to_sign(gui) == ["unfilled_field"] * 2
    press("F8", "Shift+F8")
    reopen(gui)
    assert gui.findings == "The heart is normal. The lungs are clear. No pneumothorax."
    gui.sign()


@pytest.mark.parametrize(
    ("select_first", "key"), [("?]", "Delete"), ("thorax", "X"), ("[Pneumothorax?]", "Backspace")]
)
def test_no_part_of_a_question_is_left_behind(gui, select_first, key):
    select(gui.form.findings, select_first)
    press(key)
    assert gui.findings.count("[") == gui.findings.count("?") == 1
    assert "neumo" not in gui.findings
    assert set(still_open(gui)) == {"pneumothorax", "effusion"}
    press("Ctrl+Z")
    assert gui.findings == DRAFTED


def test_backspace_takes_a_question_whole_and_one_undo_brings_it_back(gui):
    press("Tab", "Right", "Backspace")
    assert "neumo" not in gui.findings
    press("Ctrl+Z")
    assert gui.findings == DRAFTED


@pytest.mark.parametrize("prose", ["1 cm marker.", "yes, 2 ribs.", "no other finding."])
def test_dictation_onto_a_question_is_text_and_answers_nothing(gui, prose):
    press("Tab", "Return")
    write(prose)
    assert gui.findings == DRAFTED.replace("[Pneumothorax?]", prose)
    assert "pneumothorax" in still_open(gui)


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
def test_a_finished_sentence_about_the_finding_answers_it(gui, sentence, answers):
    gui.type(f" {sentence[:-1]}")
    assert "[Pneumothorax?]" in gui.findings
    write(".")
    expected = DRAFTED.replace("[Pneumothorax?] ", "") if answers else DRAFTED
    assert gui.findings == f"{expected} {sentence}"
    assert ("pneumothorax" not in still_open(gui)) == answers


def test_pasted_and_unfinished_sentences_answer_too(gui):
    press("Ctrl+End")
    paste(gui.form.findings, " No pneumothorax. No effusion")
    gui.wait(lambda: still_open(gui) == ["effusion"])
    gui.sign()


def test_a_tick_answers_and_a_redraft_asks_nothing_again(gui):
    gui.wait(lambda: gui.window.jobs.model.state is ModelState.READY)
    tick(gui, "cardiomegaly")
    assert still_open(gui) == ["pneumothorax", "effusion"]
    tick(gui, "effusion")
    assert f"[Pneumothorax?] There is [left|right] pleural effusion. {AFTER}" in gui.findings
    press("F8")
    tick(gui, "cardiomegaly")
    tick(gui, "effusion")
    assert gui.findings == f"The lungs are clear. No pneumothorax. {AFTER}"
    assert still_open(gui) == []
    tick(gui, "pneumothorax")
    assert gui.findings == f"The lungs are clear. There is a [right|left] pneumothorax. {AFTER}"


def test_questions_and_answers_survive_a_restart(gui, open_gui):
    press("F8")
    gui.close()
    again = open_gui()
    again.wait_for_draft()
    again.session.open(1)
    again.wait_for_study(1)
    assert again.findings == f"{BEFORE} No pneumothorax. [Pleural effusion?] {AFTER}"
    press("F8")
    assert again.findings == f"{BEFORE} No pneumothorax. No pleural effusion. {AFTER}"


def test_a_newer_draft_asks_only_what_is_new(gui, workspace):
    press("F8", "F8")
    sentences = (DraftSentence(text, Source.GENERATED) for text in ("A mass.", "No mass."))
    first = asking_draft()
    offer(workspace, replace(first, questions=(*first.questions, Question("mass", 1, *sentences))))
    reopen(gui)
    assert still_open(gui) == ["mass"]
    press("F7")
    reopen(gui)
    assert ("A mass." in gui.findings, "lungs are clear" in gui.findings) == (True, False)


def test_who_reads_first_is_asked_before_a_normal_impression(gui):
    gui.window.jobs.settings.set(READ_FIRST, True)
    write("The lungs are clear. No effusion.")
    press("Ctrl+I")
    assert (gui.form.impression.toPlainText(), gui.form.legend.question.isVisible()) == ("", True)


def test_who_reads_first_is_asked_at_signing(gui):
    gui.window.jobs.settings.set(READ_FIRST, True)
    write("No effusion.")
    press("F8")
    assert (gui.findings, gui.form.legend.question.isVisible()) == ("No effusion.", False)
    assert ask_to_sign(gui) == ["unfilled_field"]
    press("F8", "Ctrl+D")
    reopen(gui)
    assert gui.findings == f"No effusion. No pneumothorax.\n{BEFORE} {AFTER}"
    gui.sign()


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
    gui = open_with(Draft("1", tuple(sentences), language="zh", questions=questions))
    assert gui.findings == "两肺野清晰。[气胸？][胸腔积液？]心影大小正常。"
    press("F7", "Ctrl+End")
    enter_with_input_method(gui.form.findings, "左侧少量胸腔积液。")
    gui.wait(lambda: not still_open(gui))
    assert gui.findings == "两肺野清晰。右侧气胸。心影大小正常。左侧少量胸腔积液。"


def move_mouse(widget, point):
    none = Qt.MouseButton.NoButton
    at = QPointF(point)
    event = QMouseEvent(QEvent.Type.MouseMove, at, at, none, none, Qt.KeyboardModifier(0))
    QApplication.sendEvent(widget, event)


def test_the_viewer_is_told_of_the_question_and_of_what_the_mouse_is_on(gui):
    editor, checklist, in_focus, hovered = gui.form.findings, gui.panel.checklist, [], []
    gui.panel.findings_in_focus.connect(in_focus.append)
    gui.panel.findings_hovered.connect(hovered.append)
    press("F8", "Ctrl+Z")
    assert in_focus == [("effusion",), ("pneumothorax",)]

    for words in ("heart", "effusion?"):
        move_mouse(editor.viewport(), editor.cursorRect(editor.document().find(words)).center())
    move_mouse(editor.viewport(), editor.viewport().rect().bottomRight() - QPoint(2, 2))
    move_mouse(checklist.viewport(), checklist.visualItemRect(checklist.item(1)).center())
    QApplication.sendEvent(checklist.viewport(), QEvent(QEvent.Type.Leave))
    assert hovered == [("cardiomegaly",), ("effusion",), (), ("pneumothorax",), ()]
