from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case
from tests.support.report_driver import give_impression
from tests.support.window import select


def signature(workspace, study_id=1):
    return open_case(workspace, study_id).signature


def ask_to_sign(gui):
    gui.wait(lambda: gui.reading.signing.is_armed)
    gui.press_sign()


def test_signing_records_who_and_opens_the_next_unread(gui, workspace):
    gui.sign()
    assert signature(workspace).signer == "Reader One"
    assert gui.session.case.study.id == 2
    assert gui.reading.banner.name.text() == "Patient, Number2"


def test_the_last_study_stays_on_screen_signed_and_fixed(add_study, open_gui):
    add_study(1)
    gui = open_gui()
    gui.wait_for_draft()
    gui.sign()
    signed = gui.findings
    gui.type("more")
    assert gui.findings == signed
    assert gui.panel.signature.text().startswith("Signed by Reader One on ")
    assert not gui.window.commands["sign"].isEnabled()


def test_only_a_fresh_key_acknowledges_a_problem(gui, workspace):
    gui.type(" The scar is unchanged.")
    ask_to_sign(gui)
    assert gui.panel.confirmation.isVisible()
    gui.press_sign()
    shift = Qt.KeyboardModifier.ShiftModifier
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, shift, "\r", True)
    QApplication.sendEvent(QApplication.focusWidget(), held)
    gui.press(Qt.Key.Key_Escape)
    assert not gui.session.is_busy
    assert gui.form.findings.hasFocus()
    assert (gui.panel.confirmation.isVisible(), signature(workspace)) == (False, None)


def test_an_edit_withdraws_the_problems(gui, qtbot, workspace):
    give_impression(gui)
    gui.type(" The scar is unchanged.")
    ask_to_sign(gui)
    select(gui.form.findings, " The scar is unchanged.")
    qtbot.keyClick(gui.form.findings, Qt.Key.Key_Delete)
    assert not gui.panel.confirmation.isVisible()
    with qtbot.waitSignal(gui.reading.signing.signed):
        gui.press_sign()
    assert signature(workspace) is not None


def test_a_repeated_key_signs_one_study(add_study, open_gui, workspace):
    add_study(1)
    add_study(2)
    gui = open_gui("assess_all")
    gui.wait_for_draft()
    give_impression(gui)
    gui.wait(lambda: gui.reading.signing.is_armed)

    def hammer():
        gui.press_sign()
        return "Study 2" in gui.findings and gui.reading.images.is_complete

    gui.wait(hammer)
    gui.press_sign()
    gui.wait_for_database()
    assert signature(workspace, 1) is not None
    assert signature(workspace, 2) is None
    assert not gui.window.commands["sign"].autoRepeat()

    gui.sign()
    assert signature(workspace, 2) is not None


def test_an_empty_report_is_refused(gui, workspace):
    gui.form.findings.selectAll()
    gui.press(Qt.Key.Key_Delete)
    ask_to_sign(gui)
    assert "An empty report cannot be signed" in gui.notices()
    assert signature(workspace) is None


def test_text_that_is_being_composed_is_signed_too(gui, workspace):
    gui.form.impression.setFocus()
    QApplication.sendEvent(gui.form.impression, QInputMethodEvent("Tortuous aorta", []))
    gui.sign()
    assert open_case(workspace, 1).report.impression == "Tortuous aorta"


def test_a_view_that_arrived_unseen_stops_the_signature(gui, add_study, workspace):
    give_impression(gui)
    gui.wait(lambda: gui.reading.signing.is_armed)
    add_study(1, seed=1, ViewPosition="LL")
    gui.press_sign()
    gui.wait(lambda: "has 2 views" in gui.findings)
    assert "A new view of this study has arrived" in gui.window.status.message.text()
    assert signature(workspace) is None


def click_where_sign_was(gui):
    button = gui.panel.sign_button
    spot = button.mapTo(gui.window, button.rect().center())
    gui.wait(lambda: gui.reading.signing.is_armed)

    def click():
        gui.qtbot.mouseClick(gui.window.childAt(spot), Qt.MouseButton.LeftButton)
        gui.panel.layout().activate()

    return click


def test_a_double_click_acknowledges_one_problem(gui, qtbot):
    gui.type(" Small left pneumothorax.")
    gui.form.findings.undo()  # The drafted denial comes back.
    ask_to_sign(gui)
    button = gui.panel.confirmation.acknowledge_button
    gui.wait(lambda: button.click() or button.text().startswith("Sign anyway"))
    button.click()
    assert not gui.session.is_busy
    gui.wait(lambda: button.click() or gui.session.is_busy)
    gui.wait_for_study(2)


def test_a_second_click_from_habit_goes_to_the_problem(gui):
    gui.type(" Cardiomegaly.")
    gui.form.findings.undo()  # The drafted denial comes back.
    click = click_where_sign_was(gui)
    click()
    gui.wait(lambda: click() or gui.panel.confirmation.isHidden())
    assert gui.form.findings.textCursor().selectedText() == "The heart is normal in size."


def test_a_report_that_was_begun_is_not_signed_the_moment_that_it_is_reopened(gui):
    gui.type(" Begun.")
    gui.session.open(2)
    gui.wait(lambda: "Study 2" in gui.findings and gui.reading.signing.is_armed)
    gui.session.open(1)
    gui.wait_for_study(1)
    assert not gui.reading.signing.is_armed
