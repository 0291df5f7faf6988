from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case
from tests.support.window import select


def signature(workspace, study_id=1):
    return open_case(workspace, study_id).signature


def ask_to_sign(desk):
    desk.wait(lambda: desk.reading.signing.is_armed)
    desk.press_sign()


def test_signing_records_who_and_opens_the_next_unread(desk, workspace):
    desk.sign()
    assert signature(workspace).signer == "Reader One"
    assert desk.session.case.study.id == 2
    assert desk.reading.banner.name.text() == "Patient, Number2"


def test_the_last_study_stays_on_screen_signed_and_fixed(add_study, open_desk):
    add_study(1)
    desk = open_desk()
    desk.wait_for_draft()
    desk.sign()
    signed = desk.findings
    desk.type("more")
    assert desk.findings == signed
    assert desk.panel.signature.text().startswith("Signed by Reader One on ")
    assert not desk.window.commands["sign"].isEnabled()


def test_only_a_fresh_key_acknowledges_a_problem(desk, workspace):
    desk.type(" The scar is unchanged.")
    ask_to_sign(desk)
    assert desk.panel.confirmation.isVisible()
    desk.press_sign()
    shift = Qt.KeyboardModifier.ShiftModifier
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, shift, "\r", True)
    QApplication.sendEvent(QApplication.focusWidget(), held)
    desk.press(Qt.Key.Key_Escape)
    assert not desk.session.is_busy
    assert desk.form.findings.hasFocus()
    assert (desk.panel.confirmation.isVisible(), signature(workspace)) == (False, None)


def test_an_edit_withdraws_the_problems(desk, qtbot, workspace):
    desk.type(" The scar is unchanged.")
    ask_to_sign(desk)
    select(desk.form.findings, " The scar is unchanged.")
    qtbot.keyClick(desk.form.findings, Qt.Key.Key_Delete)
    assert not desk.panel.confirmation.isVisible()
    with qtbot.waitSignal(desk.reading.signing.signed):
        desk.press_sign()
    assert signature(workspace) is not None


def test_a_repeated_key_signs_one_study(add_study, open_desk, workspace):
    add_study(1)
    add_study(2)
    desk = open_desk("assess_all")
    desk.wait_for_draft()
    desk.wait(lambda: desk.reading.signing.is_armed)

    def hammer():
        desk.press_sign()
        return "Study 2" in desk.findings and desk.reading.images.is_complete

    desk.wait(hammer)
    desk.press_sign()
    desk.wait_for_database()
    assert signature(workspace, 1) is not None
    assert signature(workspace, 2) is None
    assert not desk.window.commands["sign"].autoRepeat()

    desk.sign()
    assert signature(workspace, 2) is not None


def test_an_empty_report_is_refused(desk, workspace):
    desk.form.findings.selectAll()
    desk.press(Qt.Key.Key_Delete)
    ask_to_sign(desk)
    assert "An empty report cannot be signed" in desk.notices()
    assert signature(workspace) is None


def test_text_that_is_being_composed_is_signed_too(desk, workspace):
    desk.form.impression.setFocus()
    QApplication.sendEvent(desk.form.impression, QInputMethodEvent("Tortuous aorta", []))
    desk.sign()
    assert open_case(workspace, 1).report.impression == "Tortuous aorta"


def test_a_view_that_arrived_unseen_stops_the_signature(desk, add_study, workspace):
    desk.wait(lambda: desk.reading.signing.is_armed)
    add_study(1, seed=1, ViewPosition="LL")
    desk.press_sign()
    desk.wait(lambda: "has 2 views" in desk.findings)
    assert "A new view of this study has arrived" in desk.window.status.message.text()
    assert signature(workspace) is None


def click_where_sign_was(desk):
    button = desk.panel.sign_button
    spot = button.mapTo(desk.window, button.rect().center())
    desk.wait(lambda: desk.reading.signing.is_armed)

    def click():
        desk.qtbot.mouseClick(desk.window.childAt(spot), Qt.MouseButton.LeftButton)
        desk.panel.layout().activate()

    return click


def test_a_double_click_acknowledges_one_problem(desk, qtbot):
    desk.type(" Small left pneumothorax.")
    ask_to_sign(desk)
    button = desk.panel.confirmation.acknowledge_button
    desk.wait(lambda: button.click() or button.text().startswith("Sign anyway"))
    button.click()
    assert not desk.session.is_busy
    desk.wait(lambda: button.click() or desk.session.is_busy)
    desk.wait_for_study(2)


def test_a_second_click_from_habit_goes_to_the_problem(desk):
    desk.type(" Cardiomegaly.")
    click = click_where_sign_was(desk)
    click()
    desk.wait(lambda: click() or desk.panel.confirmation.isHidden())
    assert desk.form.findings.textCursor().selectedText() == "The heart is normal in size."


def test_a_report_that_was_begun_is_not_signed_the_moment_that_it_is_reopened(desk):
    desk.type(" Begun.")
    desk.session.open(2)
    desk.wait(lambda: "Study 2" in desk.findings and desk.reading.signing.is_armed)
    desk.session.open(1)
    desk.wait_for_study(1)
    assert not desk.reading.signing.is_armed
