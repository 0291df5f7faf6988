from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS
from hrgr_core.reports.provenance import SourcedText
from tests.support.editing import enter_with_input_method, paste
from tests.support.templates import sign_reports

HUGE = "No effusion. " * 200_000


def notices(panel):
    return [notice.text for notice in panel.notices.notices()]


def test_a_huge_paste_is_refused_in_words_and_the_selection_survives(effusion_gui):
    panel = effusion_gui.panel
    editor, before = panel.form.findings, panel.form.document.report()
    editor.selectAll()
    QApplication.clipboard().setText(HUGE)
    editor.paste()
    QApplication.clipboard().clear()
    assert panel.form.document.report() == before
    assert editor.report.is_untouched(editor.section)
    assert any("Findings would be longer than the limit of 20,000" in t for t in notices(panel))

    paste(editor, "Clear.")
    assert editor.toPlainText() == "Clear."
    assert not any("limit" in text for text in notices(panel))


def test_the_limit_counts_characters_as_they_will_stand(qtbot, typing):
    editor = typing.form.indication
    paste(editor, "𠮷" * (MAX_SECTION_CHARACTERS - 2) + "\r\na")
    assert len(editor.sourced_text().text) == MAX_SECTION_CHARACTERS
    with qtbot.waitSignal(editor.refused):
        paste(editor, "b")
    editor.select(0, 1)
    paste(editor, "c")
    assert editor.sourced_text().text[:2] == "c𠮷"


def test_dictation_and_drops_are_held_to_it(qtbot, typing):
    editor, data = typing.editor, QMimeData()
    data.setText(HUGE)
    move, left = Qt.DropAction.MoveAction, Qt.MouseButton.LeftButton
    drop = QDropEvent(QPointF(5, 5), move, data, left, Qt.KeyboardModifier.NoModifier)
    with qtbot.waitSignal(editor.refused):
        editor.dropEvent(drop)
    with qtbot.waitSignal(editor.refused):
        enter_with_input_method(editor, HUGE)
    assert (typing.text(), drop.isAccepted()) == ("", False)


def test_a_longer_stored_text_opens_whole_and_can_be_edited(qtbot, typing, workspace):
    stored = "The lungs are clear. " * 1500
    (study,) = sign_reports(workspace, [stored])
    typing.form.document.load(open_case(workspace, study).report, None, {})
    editor = typing.editor
    assert editor.sourced_text() == SourcedText.typed(stored)

    editor.select(0, 21)
    editor.textCursor().removeSelectedText()
    editor.moveCursor(QTextCursor.MoveOperation.End)
    paste(editor, stored[:21])
    qtbot.keyClicks(editor, "X")
    assert typing.text() == stored + "X"


def test_a_long_impression_takes_room_that_the_findings_do_not_need(gui):
    gui.window.resize(1600, 950)
    findings, impression = gui.form.findings, gui.form.impression
    gui.wait(lambda: findings.height() > 2 * impression.height())
    paste(impression, "A moderate right pleural effusion is new. " * 8)
    gui.wait(lambda: findings.height() < 1.2 * impression.height())
    impression.undo()
    gui.wait(lambda: findings.height() > 2 * impression.height())
